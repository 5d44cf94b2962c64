#include "plugin/watch/sharing/atomics.h"

enum { LOCK_PREFIX = 0xf0, SIZE_PREFIX = 0x66, SHORTEST_LOCKED = 3 };

static bool is_locked(const struct instruction *instruction)
{
    return instruction->bytes[instruction->bytes[0] == SIZE_PREFIX] == LOCK_PREFIX;
}

static void exchange_and_add(struct machine *machine, const struct operand *target,
                             const struct operand *source)
{
    uint64_t former = machine_get(machine, target);
    machine_set(machine, target, former + machine_get(machine, source));
    machine_set(machine, source, former);
    machine->unknown_flags = ALL_FLAGS;
}

/* The processor takes the line for writing even if the comparison fails. */
static void compare_and_exchange(struct machine *machine, const struct operand *target,
                                 const struct operand *source)
{
    const struct operand expected = {.type = OPERAND_GENERAL, .size = target->size, .base = RAX};
    uint64_t found = machine_get(machine, target);
    bool is_equal = found == machine_get(machine, &expected);
    machine_set(machine, target, is_equal ? machine_get(machine, source) : found);
    if (!is_equal || machine->is_tainted)
        machine_set(machine, &expected, found);
    machine->unknown_flags = ALL_FLAGS;
    machine_set_flags(machine, ZERO, is_equal ? ZERO : 0);
}

bool atomics_step(struct machine *machine, const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (!is_locked(instruction) && mnemonic != ZYDIS_MNEMONIC_XCHG)
        return machine_step(machine, instruction);
    if (mnemonic != ZYDIS_MNEMONIC_XADD && mnemonic != ZYDIS_MNEMONIC_CMPXCHG) {
        struct instruction plain = *instruction;
        plain.traits &= (uint8_t)~INSTRUCTION_IS_OPAQUE;
        return machine_step(machine, &plain);
    }
    if (instruction->traits & INSTRUCTION_IS_IRREGULAR)
        return false;
    machine->instruction = instruction;
    machine->is_tainted = false;
    machine->ip = instruction->address + instruction->length;
    (mnemonic == ZYDIS_MNEMONIC_XADD ? exchange_and_add : compare_and_exchange)(
        machine, &instruction->operands[0], &instruction->operands[1]);
    return !machine->is_stuck;
}

static const struct instruction *locked_before(struct lookahead *look, uintptr_t ip)
{
    for (size_t length = SHORTEST_LOCKED; length <= INSTRUCTION_LENGTH_LIMIT; length++) {
        uint8_t first;
        if (shadow_read(&look->memory, ip - length, &first, 1) != SHADOW_KNOWN)
            return NULL;
        const struct instruction *found =
            first == LOCK_PREFIX ? instruction_at(&look->instructions, &look->memory, ip - length)
                                 : NULL;
        if (found && found->length == length && found->operands[0].type == OPERAND_MEMORY)
            return found;
    }
    return NULL;
}

bool atomics_find_behind(struct lookahead *look, const ucontext_t *context, struct access *access)
{
    const struct instruction *found = locked_before(look, arch_registers(context).ip);
    if (!found || !look->activation_count)
        return false;
    for (size_t i = 0; i < look->sampled_count; i++)
        if (look->accesses[i].instruction == found->address)
            return false;
    machine_start(&look->machine, context, &look->memory);
    *access = (struct access){.address = machine_address(&look->machine, &found->operands[0]),
                              .instruction = found->address,
                              .size = found->operands[0].size,
                              .flags = ACCESS_STORES};
    return true;
}
