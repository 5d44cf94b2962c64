#include "plugin/watch/x86/effort.h"

#include <Zydis/MetaInfo.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/watch/x86/vector_models.h"

/* Latencies, on a processor that runs four plain instructions in a cycle. */
enum { CYCLE = 4, MULTIPLICATION = 3 * CYCLE, LOADING = 4 * CYCLE, DIVISION = 15 * CYCLE };

/* These were fitted to the instruction counts of the tuned programs in bench/exact. A surprise
 * costs more than a real misprediction, since it comes with some that go unnoticed. */
enum { SURPRISE = 160, COLD_LINE = 48, DIVIDER = 12, BYTES_IN_A_STEP = 12, HISTORY = 6 };

enum { LINE_SIZE = 64, NOT_FOLLOWED = NO_REGISTER };

void effort_begin(struct effort *effort)
{
    memset(effort, 0, offsetof(struct effort, lines));
}

static unsigned latency_of(const struct instruction *instruction)
{
    const enum operation operation = vector_models[instruction->mnemonic].operation;
    const ZydisMnemonic mnemonic = instruction->mnemonic;
    if (operation == DIVIDE || operation == ROOT || mnemonic == ZYDIS_MNEMONIC_DIV ||
        mnemonic == ZYDIS_MNEMONIC_IDIV)
        return DIVISION;
    if (operation >= ADD || mnemonic == ZYDIS_MNEMONIC_MUL || mnemonic == ZYDIS_MNEMONIC_IMUL)
        return MULTIPLICATION;
    return instruction->category == ZYDIS_CATEGORY_DATAXFER ? 0 : CYCLE;
}

static size_t register_of(const struct operand *operand)
{
    return operand->type == OPERAND_VECTOR    ? REGISTER_COUNT + 1U + operand->base
           : operand->type == OPERAND_GENERAL ? operand->base
                                              : NOT_FOLLOWED;
}

/* An exclusive or of a register with itself waits for nothing. */
static bool clears(const struct instruction *instruction)
{
    const struct operand *end = instruction->operands + instruction->operand_count;
    return (instruction->mnemonic == ZYDIS_MNEMONIC_XOR ||
            vector_models[instruction->mnemonic].operation == XOR) &&
           register_of(end - 1) == register_of(end - 2);
}

static void extend_chains(struct effort *effort, const struct instruction *instruction,
                          unsigned latency)
{
    const struct operand *first = instruction->operands, *end = first + instruction->operand_count;
    uint32_t *ready = effort->ready, start = 0;
    for (const struct operand *operand = clears(instruction) ? end : first; operand < end;
         operand++) {
        uint32_t when = operand->is_read ? ready[register_of(operand)] : 0;
        if (operand->type == OPERAND_MEMORY || operand->type == OPERAND_ADDRESS)
            when = MAXIMUM(ready[operand->base], ready[operand->index]) +
                   (operand->type == OPERAND_MEMORY ? LOADING : 0);
        start = MAXIMUM(start, when);
    }
    for (const struct operand *operand = first; operand < end; operand++)
        if (operand->is_written && register_of(operand) != NOT_FOLLOWED)
            ready[register_of(operand)] = start + latency;
    effort->longest_chain = MAXIMUM(effort->longest_chain, start + latency);
}

/* A line that takes another's place is likely to be outside the nearest caches. An empty place
 * tells nothing: a short run has too few samples to meet even a small array whole. */
static bool is_cold(struct effort *effort, uintptr_t address)
{
    const uintptr_t line = address / LINE_SIZE, count = COUNT_OF(effort->lines);
    const uint64_t region = hash_add(0, line / count) >> 32;
    const uint16_t tag = (uint16_t)(region >> 16 | 1);
    uint16_t *kept = &effort->lines[(line + region) % count];
    const bool displaces = *kept && *kept != tag;
    *kept = tag;
    return displaces;
}

/* Whether the branch went the other way when it last followed the same branches. */
static bool surprises(struct effort *effort, uintptr_t branch, bool is_taken)
{
    const uint64_t key = hash_add(hash_add(0, branch), effort->branch_history % (1U << HISTORY));
    effort->branch_history = effort->branch_history << 1 | is_taken;
    if (effort->branch_count++ < HISTORY)
        return false;
    int8_t *outcome = &effort->outcomes[(key >> 32) % COUNT_OF(effort->outcomes)];
    const int8_t before = *outcome;
    *outcome = is_taken ? 1 : -1;
    return before == -*outcome;
}

void effort_add(struct effort *effort, const struct machine *machine, const struct access *first)
{
    const struct instruction *instruction = machine->instruction;
    const unsigned latency = latency_of(instruction);
    effort->issued += latency == DIVISION ? DIVIDER : 1;
    extend_chains(effort, instruction, latency);
    for (const struct access *access = first; access < machine->next_access; access++) {
        effort->issued += access->size / BYTES_IN_A_STEP;
        effort->stalled += is_cold(effort, access->address) ? COLD_LINE : 0;
    }
    if (instruction->category == ZYDIS_CATEGORY_COND_BR &&
        surprises(effort, instruction->address,
                  machine->ip != instruction->address + instruction->length))
        effort->stalled += SURPRISE;
}

uint32_t effort_total(const struct effort *effort)
{
    return MAXIMUM(effort->issued, effort->longest_chain) + effort->stalled;
}
