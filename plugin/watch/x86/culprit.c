#include "plugin/watch/x86/culprit.h"

#include "plugin/runtime/threads.h"
#include "plugin/stack/rule_cache.h"
#include "plugin/watch/x86/lanes.h"

/* Decoding from a wrong byte falls into step within a few instructions, so RUN_UP serves where no
 * function starts nearby. A processor may finish a stretch of a `rep` before it traps. */
enum { FUNCTION_REACH = 16384, RUN_UP = 128, STRING_REACH = 4096 };

static uintptr_t boundary_before(uintptr_t ip)
{
    struct frame_rule rule;
    rule_cache_find(ip - 1, &rule);
    return ip - rule.function <= FUNCTION_REACH ? rule.function : ip - RUN_UP;
}

static bool changes_own_address(const struct instruction *instruction, const struct operand *memory)
{
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        if (operand->is_written &&
            (operand->type == OPERAND_GENERAL || operand->type == OPERAND_HIGH_BYTE) &&
            (operand->base == memory->base || operand->base == memory->index))
            return true;
    }
    return false;
}

/* Its pointers have passed the address. Of two, the nearer is the one. */
static bool explain_string(struct machine *machine, const struct instruction *instruction,
                           uintptr_t address, struct access *access)
{
    uintptr_t nearest = STRING_REACH;
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        if (operand->type != OPERAND_MEMORY || machine->flags & DOWNWARDS)
            continue;
        uintptr_t distance = machine_address(machine, operand) - 1 - address;
        if (distance < nearest) {
            nearest = distance;
            access->flags = (uint8_t)operand_directions(operand);
        }
    }
    access->address = address - address % ACCESS_WORD;
    access->size = ACCESS_WORD;
    return nearest < STRING_REACH;
}

static bool overwrites_own_mask(const struct instruction *instruction)
{
    const struct operand *target = instruction->operands;
    return target->base == instruction->lanes.mask &&
           target->type ==
               (instruction->lanes.masking == MASKED_BY_BITS ? OPERAND_MASK : OPERAND_VECTOR);
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    while (size && !bytes[size - 1])
        size--;
    return !size;
}

/* A load that has replaced its mask left zeros in the lanes that were off. So a lane that holds
 * anything was on, and an empty one was off unless the memory is empty too. */
static bool recover_mask(struct machine *machine, const struct lanes *lanes,
                         const struct access *whole, uintptr_t address, uint64_t *mask)
{
    const size_t lane = (address - whole->address) / lanes->size, offset = lane * lanes->size;
    uint8_t element[ACCESS_WORD];
    *mask = (uint64_t)!is_zero(machine->vectors[lanes->mask] + offset, lanes->size) << lane;
    return *mask || (shadow_read(machine->memory, whole->address + offset, element, lanes->size) ==
                         SHADOW_KNOWN &&
                     !is_zero(element, lanes->size));
}

/* A gather or scatter has cleared its mask, but touches no element that was masked off. For a
 * masked move, the processor may trap on any lane. */
static bool explain_lanes(struct machine *machine, const struct instruction *instruction,
                          const struct operand *memory, uintptr_t address, struct access *access)
{
    const struct lanes *lanes = &instruction->lanes;
    bool is_off_unless_on = !lanes->index_size;
    uint64_t mask = lanes->index_size ? UINT64_MAX : lanes_mask(machine, lanes);
    if (!lanes->index_size && !access_covers(access, address))
        return false;
    if (!lanes->index_size && overwrites_own_mask(instruction))
        is_off_unless_on = lanes->masking == MASKED_BY_SIGNS &&
                           recover_mask(machine, lanes, access, address, &mask);
    struct piece pieces[PIECE_LIMIT];
    for (size_t i = lanes_split(machine, lanes, memory, mask, pieces); i--;) {
        access->address = pieces[i].address;
        access->size = pieces[i].size;
        if (access_covers(access, address))
            return true;
    }
    access->flags = 0;
    return is_off_unless_on;
}

static bool explain(struct machine *machine, const struct instruction *instruction,
                    uintptr_t address, struct access *access)
{
    if (!instruction || instruction->traits & INSTRUCTION_IS_IRREGULAR)
        return false;
    access->instruction = instruction->address;
    if (instruction->traits & INSTRUCTION_IS_STRING)
        return explain_string(machine, instruction, address, access);
    for (size_t i = 0; i < instruction->operand_count; i++) {
        const struct operand *operand = &instruction->operands[i];
        if (operand->type != OPERAND_MEMORY || !operand->size)
            continue;
        access->flags = (uint8_t)operand_directions(operand);
        access->size = operand->size;
        access->address = changes_own_address(instruction, operand)
                              ? address - address % operand->size
                              : machine_address(machine, operand);
        if (instruction->lanes.count)
            return explain_lanes(machine, instruction, operand, address, access);
        if (access_covers(access, address))
            return true;
    }
    return false;
}

static bool find(struct lookahead *look, const ucontext_t *context, uintptr_t address,
                 struct access *access)
{
    struct machine *machine = &look->machine;
    shadow_clear(&look->memory);
    machine_start(machine, context, &look->memory);
    const uintptr_t ip = machine->ip;
    if (!modules_are_changing() &&
        explain(machine,
                instruction_before(&look->instructions, &look->memory, ip, boundary_before(ip)),
                address, access))
        return true;
    const struct instruction *next = instruction_at(&look->instructions, &look->memory, ip);
    if (!next || !(next->traits & INSTRUCTION_REPEATS) || !explain(machine, next, address, access))
        return false;
    /* It was interrupted, perhaps within the word. */
    struct access unused[ACCESSES_PER_STEP];
    machine->next_access = unused;
    machine_step(machine, next);
    machine->next_access = NULL;
    return true;
}

bool culprit_find(struct lookahead *look, const ucontext_t *context, uintptr_t address,
                  struct access *access)
{
    if (!find(look, context, address, access))
        return false;
    access->library_call = lookahead_open_call(look, access->instruction);
    return true;
}

bool culprit_was_masked_off(struct lookahead *look, const ucontext_t *context, uintptr_t address)
{
    struct access access;
    return find(look, context, address, &access) && !access.flags;
}

bool culprit_is_mpi(const ucontext_t *context)
{
    return current_thread && arch_registers(context).sp < current_thread->call_sp;
}

record_ref culprit_path(struct sampled_thread *thread, const ucontext_t *context,
                        uintptr_t instruction)
{
    if (culprit_is_mpi(context))
        return current_thread->call_path;
    struct walk *walk = &thread->walk;
    struct registers registers = arch_registers(context);
    walk->depth = 0;
    if (!modules_are_changing())
        walk_stack(walk, &registers, WALK_FROM_INTERRUPT);
    if (!walk->depth)
        return 0;
    if (walk->frames[0].module)
        walk->frames[0].address -= registers.ip - instruction;
    return walk_to_path(walk, REGION_SAMPLES);
}
