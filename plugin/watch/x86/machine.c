#include "plugin/watch/x86/machine.h"

#include <Zydis/MetaInfo.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/watch/x86/lanes.h"

uintptr_t machine_address(struct machine *machine, const struct operand *operand)
{
    if (machine->unknown_general & (1U << operand->base | 1U << operand->index))
        *(operand->type == OPERAND_ADDRESS ? &machine->is_tainted : &machine->is_stuck) = true;
    return machine->general[operand->base] + machine->general[operand->index] * operand->scale +
           (uint64_t)operand->value + (operand->is_thread_local ? machine->thread_pointer : 0);
}

static void note_access(struct machine *machine, uintptr_t address, unsigned size, unsigned flags,
                        const uint8_t *value)
{
    const struct instruction *instruction = machine->instruction;
    struct access *access = machine->next_access++;
    access->address = address;
    access->instruction = instruction->address;
    access->sp = machine->general[RSP];
    access->size = (uint8_t)size;
    access->length = instruction->length;
    access->float_size = instruction->float_size ? machine->float_size : 0;
    access->flags = (uint8_t)flags;
    copy_briefly(access->value, value, size);
}

static void load(struct machine *machine, uintptr_t address, unsigned size, uint8_t *value)
{
    enum shadow_answer answer =
        machine->is_stuck ? SHADOW_FAILED : shadow_read(machine->memory, address, value, size);
    machine->is_stuck |= answer == SHADOW_FAILED;
    machine->is_tainted |= answer != SHADOW_KNOWN;
    note_access(machine, address, size,
                ACCESS_LOADS | (answer == SHADOW_KNOWN ? ACCESS_HAS_VALUE : 0), value);
}

static void store(struct machine *machine, uintptr_t address, unsigned size, const uint8_t *value)
{
    if (machine->is_stuck ||
        !shadow_write(machine->memory, address, value, size, !machine->is_tainted))
        machine->is_stuck = true;
    note_access(machine, address, size,
                ACCESS_STORES | (machine->is_tainted ? 0 : ACCESS_HAS_VALUE), value);
}

static uint64_t byte_mask(unsigned size)
{
    return low_bits(UINT64_MAX, size);
}

/* The machine is stuck unless it knows the mask. */
static size_t find_pieces(struct machine *machine, const struct operand *operand,
                          struct piece pieces[PIECE_LIMIT])
{
    const struct lanes *lanes = &machine->instruction->lanes;
    if (!lanes->count) {
        pieces[0] = (struct piece){machine_address(machine, operand), 0, operand->size};
        return 1;
    }
    const bool was_tainted = machine->is_tainted;
    machine->is_tainted = false;
    uint64_t mask = lanes_mask(machine, lanes);
    machine->is_stuck |= machine->is_tainted;
    machine->is_tainted = was_tainted;
    return lanes_split(machine, lanes, operand, mask, pieces);
}

void machine_read(struct machine *machine, const struct operand *operand, union vector *value)
{
    if (operand->type == OPERAND_MEMORY) {
        struct piece pieces[PIECE_LIMIT];
        if (machine->instruction->lanes.count)
            memset(value, 0, VECTOR_SIZE);
        for (size_t i = 0, count = find_pieces(machine, operand, pieces); i < count; i++)
            load(machine, pieces[i].address, pieces[i].size, value->u8 + pieces[i].offset);
    } else if (operand->type == OPERAND_VECTOR) {
        memcpy(value, machine->vectors[operand->base], VECTOR_SIZE);
        machine->is_tainted |=
            (machine->unknown_vectors[operand->base] & byte_mask(operand->size)) != 0;
    } else {
        value->u64[0] = machine_get(machine, operand);
    }
}

void machine_write(struct machine *machine, const struct operand *operand,
                   const union vector *value)
{
    if (operand->type == OPERAND_MEMORY) {
        struct piece pieces[PIECE_LIMIT];
        for (size_t i = 0, count = find_pieces(machine, operand, pieces); i < count; i++)
            store(machine, pieces[i].address, pieces[i].size, value->u8 + pieces[i].offset);
    } else if (operand->type == OPERAND_VECTOR) {
        uint64_t *unknown = &machine->unknown_vectors[operand->base];
        copy_briefly(machine->vectors[operand->base], value, operand->size);
        *unknown = machine->is_tainted ? *unknown | byte_mask(operand->size)
                                       : *unknown & ~byte_mask(operand->size);
    } else {
        machine_set(machine, operand, value->u64[0]);
    }
}

uint64_t machine_get(struct machine *machine, const struct operand *operand)
{
    union vector value;
    switch (operand->type) {
    case OPERAND_GENERAL:
    case OPERAND_HIGH_BYTE:
        machine->is_tainted |= machine->unknown_general >> operand->base & 1;
        return low_bytes(machine->general[operand->base] >>
                             (operand->type == OPERAND_GENERAL ? 0 : 8),
                         operand->size);
    case OPERAND_MASK:
        machine->is_tainted |= machine->unknown_masks >> operand->base & 1;
        return machine->masks[operand->base];
    case OPERAND_IMMEDIATE:
        return (uint64_t)operand->value;
    case OPERAND_ADDRESS:
        return machine_address(machine, operand);
    case OPERAND_OTHER:
        machine->is_tainted = true;
        return 0;
    default:
        value.u64[0] = 0;
        machine_read(machine, operand, &value);
        return low_bytes(value.u64[0], operand->size);
    }
}

void machine_set(struct machine *machine, const struct operand *operand, uint64_t value)
{
    if (operand->type == OPERAND_MEMORY || operand->type == OPERAND_VECTOR) {
        machine_write(machine, operand, &(union vector){.u64 = {value}});
    } else if (operand->type == OPERAND_MASK) {
        machine->masks[operand->base] = value;
        machine->unknown_masks &= (uint8_t) ~(1U << operand->base);
        machine->unknown_masks |= (uint8_t)(machine->is_tainted << operand->base);
    } else if (operand->type == OPERAND_GENERAL || operand->type == OPERAND_HIGH_BYTE) {
        uint64_t *place = &machine->general[operand->base];
        unsigned shift = operand->type == OPERAND_HIGH_BYTE ? 8 : 0;
        machine->written_general |= 1U << operand->base;
        /* A write of 32 bits clears the upper half, and a narrower one keeps it. */
        if (operand->size >= 4) {
            *place = 0;
            machine->unknown_general &= ~(1U << operand->base);
        }
        *place &= ~(low_bytes(UINT64_MAX, operand->size) << shift);
        *place |= low_bytes(value, operand->size) << shift;
        machine->unknown_general |= (unsigned)machine->is_tainted << operand->base;
    }
}

void machine_set_flags(struct machine *machine, uint32_t which, uint32_t flags)
{
    machine->flags = (machine->flags & ~which) | (flags & which);
    machine->unknown_flags =
        machine->is_tainted ? machine->unknown_flags | which : machine->unknown_flags & ~which;
}

/* An odd condition is the opposite of the one before it. */
bool machine_condition(struct machine *machine, unsigned condition)
{
    static const uint32_t any_of[] = {OVERFLOW, CARRY, ZERO, CARRY | ZERO, SIGN, PARITY, 0, ZERO};
    const unsigned first_signed = 12;
    uint32_t needed = any_of[condition / 2];
    bool holds = machine->flags & needed;
    if (condition >= first_signed) {
        needed |= SIGN | OVERFLOW;
        holds |= !(machine->flags & SIGN) != !(machine->flags & OVERFLOW);
    }
    machine->is_tainted |= (machine->unknown_flags & needed) != 0;
    return holds != condition % 2;
}

static const struct operand stack_top = {OPERAND_MEMORY, 8, RSP, NO_REGISTER, 0, 0, 0, 0, 0};

static void push(struct machine *machine, uint64_t value)
{
    machine->general[RSP] -= sizeof value;
    machine_set(machine, &stack_top, value);
}

static uint64_t pop(struct machine *machine)
{
    uint64_t value = machine_get(machine, &stack_top);
    machine->general[RSP] += sizeof value;
    return value;
}

static void jump(struct machine *machine, uintptr_t target)
{
    machine->ip = target;
    machine->is_stuck |= machine->is_tainted;
}

static void run_on_stack(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *operand = instruction->operands;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_CALL) {
        uintptr_t target = machine_get(machine, operand);
        push(machine, machine->ip);
        jump(machine, target);
    } else if (mnemonic == ZYDIS_MNEMONIC_RET && !instruction->operand_count) {
        jump(machine, pop(machine));
        machine->next_access[-1].flags |= ACCESS_RETURNS;
    } else if (mnemonic == ZYDIS_MNEMONIC_PUSH && operand->size != 2) {
        push(machine, machine_get(machine, operand));
    } else if (mnemonic == ZYDIS_MNEMONIC_POP && operand->size != 2) {
        machine_set(machine, operand, pop(machine));
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE && !(machine->unknown_general & 1U << RBP)) {
        machine->general[RSP] = machine->general[RBP];
        machine_set(machine, &(struct operand){OPERAND_GENERAL, 8, .base = RBP}, pop(machine));
    } else {
        machine->is_stuck = true;
    }
}

/* A step moves as much as an AVX instruction would, so that a long `rep` gets its due. */
static void run_string(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *target = &instruction->operands[0], *source = &instruction->operands[1];
    bool repeats = instruction->traits & INSTRUCTION_REPEATS;
    uint64_t *count = &machine->general[RCX];
    if (target->type != OPERAND_MEMORY || !target->is_written || machine->flags & DOWNWARDS ||
        (repeats && machine->unknown_general & 1U << RCX)) {
        machine->is_stuck = true;
        return;
    }
    machine->written_general |= 1U << RCX | 1U << RSI | 1U << RDI;
    unsigned items = repeats ? (unsigned)MINIMUM(*count, VECTOR_SIZE / 2 / target->size) : 1;
    unsigned size = items * target->size;
    if (!size)
        return;
    union vector value;
    uintptr_t address = machine_address(machine, target);
    if (source->type == OPERAND_MEMORY) {
        /* Such a copy reads what it has just written. */
        machine->is_stuck |= address - machine->general[RSI] < size;
        load(machine, machine_address(machine, source), size, value.u8);
        machine->general[RSI] += size;
    } else {
        uint64_t item = machine_get(machine, source);
        for (unsigned i = 0; i < size; i++)
            value.u8[i] = (uint8_t)(item >> 8 * (i % target->size));
    }
    store(machine, address, size, value.u8);
    machine->general[RDI] += size;
    if (repeats && (*count -= items))
        machine->ip = instruction->address;
}

static void run_branch(struct machine *machine, const struct instruction *instruction)
{
    /* Loops and transactions count as conditional jumps too. */
    if (instruction->operand_count != 1 || instruction->mnemonic == ZYDIS_MNEMONIC_XABORT)
        machine->is_stuck = true;
    else if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP ||
             machine_condition(machine, instruction->condition))
        jump(machine, machine_get(machine, instruction->operands));
    else
        jump(machine, machine->ip);
}

/* Its accesses are known, and its results are not. */
static void run_unknown(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *end = instruction->operands + instruction->operand_count;
    union vector value = {0};
    machine->is_tainted = true;
    for (const struct operand *operand = instruction->operands; operand < end; operand++)
        if (operand->type == OPERAND_MEMORY && operand->is_read)
            machine_read(machine, operand, &value);
    for (const struct operand *operand = instruction->operands; operand < end; operand++) {
        if (operand->is_written && operand->type == OPERAND_VECTOR)
            machine->unknown_vectors[operand->base] = UINT64_MAX;
        else if (operand->is_written)
            machine_write(machine, operand, &value);
    }
    if (instruction->traits & INSTRUCTION_SETS_FLAGS)
        machine_set_flags(machine, ALL_FLAGS, 0);
    machine->is_stuck |= instruction->mnemonic == ZYDIS_MNEMONIC_STD;
}

static void clear_upper_halves(struct machine *machine)
{
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        memset(machine->vectors[i] + LANE_SIZE, 0, VECTOR_SIZE - LANE_SIZE);
        machine->unknown_vectors[i] &= byte_mask(LANE_SIZE);
    }
}

bool machine_step(struct machine *machine, const struct instruction *instruction)
{
    if (instruction->traits & (INSTRUCTION_IS_OPAQUE | INSTRUCTION_IS_IRREGULAR))
        return false;
    struct access *first = machine->next_access;
    unsigned flags = instruction->traits & INSTRUCTION_REPEATS ? ACCESS_REPEATS : 0;
    machine->instruction = instruction;
    machine->is_tainted = false;
    machine->ip = instruction->address + instruction->length;
    if (instruction->float_size && !instruction_moves_anything(instruction))
        machine->float_size = instruction->float_size;
    if (instruction->traits & INSTRUCTION_USES_STACK) {
        run_on_stack(machine, instruction);
        flags = ACCESS_IS_PLUMBING;
    } else if (instruction->category == ZYDIS_CATEGORY_COND_BR ||
               instruction->category == ZYDIS_CATEGORY_UNCOND_BR) {
        run_branch(machine, instruction);
        flags = ACCESS_IS_PLUMBING;
    } else if (instruction->traits & INSTRUCTION_IS_STRING) {
        run_string(machine, instruction);
    } else if (instruction->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER) {
        clear_upper_halves(machine);
    } else if (!integers_run(machine, instruction) && !vectors_run(machine, instruction) &&
               !masks_run(machine, instruction)) {
        run_unknown(machine, instruction);
    }
    if (machine->is_stuck)
        machine->next_access = first;
    for (struct access *access = first; access < machine->next_access; access++)
        access->flags |= flags;
    return !machine->is_stuck;
}
