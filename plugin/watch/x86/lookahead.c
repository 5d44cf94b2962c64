#include "plugin/watch/x86/lookahead.h"

#include <errno.h>
#include <gnu/libc-version.h>

#include "plugin/record/paths.h"
#include "plugin/stack/modules.h"
#include "plugin/stack/rule_cache.h"

/* The thread control block holds the stack canary. */
enum { CONTROL_BLOCK_SIZE = 64, NO_CALLER = UINT16_MAX };

/* NULL if it cannot be told. */
static const struct module *module_with(uintptr_t function, const struct module **known)
{
    const struct module *found = LOAD(*known);
    if (!found && modules_find(function, &found) != CODE_IN_MODULE)
        return NULL;
    if (!*known)
        STORE(*known, found);
    return found;
}

static bool is_own(uintptr_t address)
{
    static const struct module *known;
    const struct module *own = module_with((uintptr_t)is_own, &known);
    return !own || (address >= own->start && address < own->end);
}

static bool is_in_c_library(uintptr_t address)
{
    static const struct module *known;
    const struct module *library = module_with((uintptr_t)gnu_get_libc_version, &known);
    return library && address >= library->start && address < library->end;
}

/* Functions that fill or copy have no frame, and hold on to the target that they will return. */
uint64_t lookahead_open_call(struct lookahead *look, uintptr_t instruction)
{
    const uint64_t *general = look->machine.general;
    uint64_t return_address = 0;
    if (!is_in_c_library(instruction))
        return 0;
    shadow_read(&look->memory, general[RSP], &return_address, sizeof return_address);
    return hash_add(hash_add(hash_add(0, general[RSP]), return_address), general[RAX]);
}

static void begin(struct lookahead *look, const struct sample *sample)
{
    const struct walk *walk = &sample->thread->walk;
    record_ref path = sample->path;
    for (size_t i = 0; i < walk->depth; i++) {
        bool has_caller = i + 1 < walk->depth && walk->frames[i + 1].kind == RECORD_FRAME_RETURN;
        path = walk_callers(walk, &walk->frames[i], path);
        look->activations[i] = (struct activation){
            .return_slot = has_caller ? walk->frames[i + 1].sp - ARCH_CALL_PUSHES : 0,
            .callers = path,
            .caller = has_caller ? (uint16_t)(i + 1) : NO_CALLER};
    }
    look->activation_count = walk->depth;
    look->has_python = walk->has_python;
    look->stack_start = walk->stack.start;
    look->stack_end = walk->stack.end;
    look->count = look->sampled_count = look->sampled_steps = 0;
    look->has_happened = look->has_masks = false;
    shadow_clear(&look->memory);
    machine_start(&look->machine, sample->context, &look->memory);
    look->machine.next_access = look->accesses;
}

/* The activation that the next instruction belongs to. */
static uint16_t follow(struct lookahead *look, const struct instruction *done, uint16_t current)
{
    if (done->mnemonic == ZYDIS_MNEMONIC_RET)
        return look->activations[current].return_slot + ARCH_CALL_PUSHES ==
                       look->machine.general[RSP]
                   ? look->activations[current].caller
                   : NO_CALLER;
    if (done->mnemonic != ZYDIS_MNEMONIC_CALL)
        return current;
    look->activations[look->activation_count] =
        (struct activation){.return_slot = look->machine.general[RSP],
                            .return_address = done->address + done->length,
                            .caller = current};
    return (uint16_t)look->activation_count++;
}

/* The last call may go on past the look ahead, so it gets a number that a trap can work out too. */
static void number_library_calls(struct lookahead *look, uint16_t last)
{
    const uint64_t open = lookahead_open_call(look, look->machine.ip);
    for (struct access *access = look->accesses; access < look->accesses + look->count; access++)
        access->library_call = !is_in_c_library(access->instruction) ? 0
                               : open && access->activation == last  ? open
                                                                     : access->activation + 1U;
}

bool lookahead_may_repeat_past(const struct access *access)
{
    return access->library_call == 1; /* the first activation's, which has ended */
}

static void run(struct lookahead *look, unsigned steps)
{
    struct machine *machine = &look->machine;
    uint16_t current = look->activation_count ? 0 : NO_CALLER;
    unsigned step = 0;
    effort_begin(&look->effort);
    for (; step < steps && current != NO_CALLER && !is_own(machine->ip) &&
           look->count + ACCESSES_PER_STEP <= COUNT_OF(look->accesses);
         step++) {
        const struct instruction *instruction =
            instruction_at(&look->instructions, &look->memory, machine->ip);
        if (!instruction || !(look->step ? look->step : machine_step)(machine, instruction))
            break;
        effort_add(&look->effort, machine, &look->accesses[look->count]);
        look->has_masks |= instruction->lanes.count != 0;
        for (; &look->accesses[look->count] < machine->next_access; look->count++) {
            look->accesses[look->count].step = (uint16_t)step;
            look->accesses[look->count].activation = current;
        }
        if (step < LOOKAHEAD_SAMPLED_STEPS) {
            look->sampled_count = look->count;
            look->sampled_steps = step + 1;
        }
        current = follow(look, instruction, current);
    }
    look->step_effort = step ? (double)effort_total(&look->effort) / step : 1;
    number_library_calls(look, current);
}

void lookahead_run(struct lookahead *look, const struct sample *sample)
{
    begin(look, sample);
    run(look, LOOKAHEAD_STEPS);
}

static bool are_in_one_function(uintptr_t a, uintptr_t b)
{
    struct frame_rule first, second;
    return rule_cache_find(a, &first) && rule_cache_find(b, &second) &&
           first.function == second.function;
}

/* The thread has gone on for a few instructions. If that took it to another function, the access's
 * callers are unknown. */
static void take_past(struct lookahead *look, const struct sample *sample)
{
    const struct instruction *instruction =
        instruction_at(&look->instructions, &look->memory, sample->access.instruction);
    if (!instruction || !look->activation_count || is_own(instruction->address) ||
        instruction->lanes.count ||
        instruction->traits & ~(INSTRUCTION_IS_VEX | INSTRUCTION_IS_EVEX | INSTRUCTION_SETS_FLAGS |
                                INSTRUCTION_IS_STRING | INSTRUCTION_REPEATS) ||
        !are_in_one_function(instruction->address, look->machine.ip))
        return;
    struct access access = {
        .address = sample->access.address,
        .instruction = instruction->address,
        .sp = look->machine.general[RSP],
        .library_call = lookahead_open_call(look, instruction->address),
        .length = instruction->length,
        .float_size = instruction_moves_anything(instruction) ? 0 : instruction->float_size,
        .flags = instruction->mnemonic == ZYDIS_MNEMONIC_JMP ? ACCESS_IS_PLUMBING : 0};
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        if (operand->type == OPERAND_MEMORY) {
            access.size = operand->size;
            access.flags |= operand_directions(operand);
        }
    }
    look->accesses[0] = access;
    look->count = look->sampled_count = access.size != 0;
    look->has_happened = true;
}

void lookahead_take_reported(struct lookahead *look, const struct sample *sample)
{
    begin(look, sample);
    if (sample->access.is_precise)
        take_past(look, sample);
    else if (sample->access.instruction == look->machine.ip) /* it faulted, and starts again */
        run(look, 1);
}

bool lookahead_may_watch(const struct lookahead *look, const struct access *access)
{
    return !(access->flags & ACCESS_IS_PLUMBING) && !is_own(access->address) &&
           access->address - look->machine.thread_pointer >= CONTROL_BLOCK_SIZE &&
           !access_covers(access, (uintptr_t)&errno);
}

static record_ref extend(const struct lookahead *look, record_ref parent,
                         enum record_frame_kind kind, uintptr_t address)
{
    const struct module *module;
    struct record_frame frame = {.kind = kind, .parent = parent};
    if (modules_find(address - (kind == RECORD_FRAME_RETURN), &module) == CODE_IN_MODULE) {
        if (look->has_python && module->is_only_python)
            return parent;
        if ((frame.object = module->entry))
            frame.address = address - module->bias;
    }
    return paths_extend(frame, REGION_SAMPLES);
}

static bool find_callers(struct lookahead *look, struct activation *activation)
{
    if (activation->callers || !activation->return_address)
        return true;
    struct activation *caller = &look->activations[activation->caller];
    if (find_callers(look, caller))
        activation->callers =
            extend(look, caller->callers, RECORD_FRAME_RETURN, activation->return_address);
    return activation->callers != 0;
}

record_ref lookahead_path(struct lookahead *look, const struct access *access)
{
    struct activation *activation = &look->activations[access->activation];
    return find_callers(look, activation)
               ? extend(look, activation->callers, RECORD_FRAME_INSTRUCTION, access->instruction)
               : 0;
}

uintptr_t lookahead_return_slot(const struct lookahead *look, const struct access *access,
                                uintptr_t address)
{
    if (address < access->sp - RED_ZONE || address >= look->stack_end ||
        access->sp < look->stack_start)
        return 0;
    uint16_t index = access->activation;
    while (index != NO_CALLER && look->activations[index].return_slot < address)
        index = look->activations[index].caller;
    return index == NO_CALLER ? 0 : look->activations[index].return_slot;
}
