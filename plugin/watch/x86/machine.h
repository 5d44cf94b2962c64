/* A model of an x86_64 thread, which steps through the program's instructions on copies of its
 * registers and memory. The program is never touched. What the model cannot compute is unknown,
 * and it stops where an address or a jump depends on that. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_X86_MACHINE_H
#define ODDRANK_WATCH_X86_MACHINE_H

#include <ucontext.h>

#include "plugin/watch/x86/access.h"
#include "plugin/watch/x86/instruction.h"

enum { RED_ZONE = 128, VECTOR_COUNT = 32, VECTOR_SIZE = 64, LANE_SIZE = 16, MASK_COUNT = 8 };

/* A mask may pick every other byte of a vector. */
enum { PIECE_LIMIT = VECTOR_SIZE / 2, ACCESSES_PER_STEP = PIECE_LIMIT };

enum { CARRY = 1, PARITY = 1 << 2, ZERO = 1 << 6, SIGN = 1 << 7, DOWNWARDS = 1 << 10 };
enum { OVERFLOW = 1 << 11, ALL_FLAGS = CARRY | PARITY | ZERO | SIGN | OVERFLOW };

union vector {
    uint8_t u8[OPERAND_SIZE_LIMIT + sizeof(uint64_t)]; /* elements are moved as words */
    uint32_t u32[OPERAND_SIZE_LIMIT / 4];
    int32_t i32[OPERAND_SIZE_LIMIT / 4];
    uint64_t u64[OPERAND_SIZE_LIMIT / 8];
    float f32[OPERAND_SIZE_LIMIT / 4];
    double f64[OPERAND_SIZE_LIMIT / 8];
};

struct machine {
    uintptr_t ip;
    uintptr_t thread_pointer;
    uint64_t general[REGISTER_COUNT + 1]; /* NO_REGISTER is always 0 */
    uint32_t unknown_general;             /* a bit for each register */
    uint32_t written_general;             /* likewise, since the start */
    uint32_t flags;
    uint32_t unknown_flags;
    uint64_t masks[MASK_COUNT];
    uint8_t unknown_masks;
    uint64_t unknown_vectors[VECTOR_COUNT]; /* a bit for each byte */
    bool has_usual_rounding;
    bool flushes_to_zero; /* as with -ffast-math */
    uint8_t float_size;   /* of the latest instruction that told */
    struct shadow *memory;

    /* The step in progress. */
    const struct instruction *instruction;
    bool is_tainted; /* it has read something unknown, so all that it writes is unknown */
    bool is_stuck;
    struct access *next_access;

    uint8_t vectors[VECTOR_COUNT][VECTOR_SIZE]; /* last, since it need not be cleared */
};

/* For the calling thread, as a signal found it. */
void machine_start(struct machine *machine, const ucontext_t *context, struct shadow *memory);

/* Runs the instruction at `ip`, or a piece of it if it repeats, and appends what it accesses at
 * `next_access`. After false, the machine is of no more use. */
bool machine_step(struct machine *machine, const struct instruction *instruction);

uintptr_t machine_address(struct machine *machine, const struct operand *operand);

static inline unsigned operand_directions(const struct operand *operand)
{
    return (operand->is_read ? ACCESS_LOADS : 0) | (operand->is_written ? ACCESS_STORES : 0);
}

/* ---- For the instructions' models ---- */

/* These move the operand's size in bytes. A write to a vector register keeps the rest of it.
 * Of memory they move only the lanes that the instruction picks, and the others read as 0. */
void machine_read(struct machine *machine, const struct operand *operand, union vector *value);
void machine_write(struct machine *machine, const struct operand *operand,
                   const union vector *value);

/* The same for up to 8 bytes. */
uint64_t machine_get(struct machine *machine, const struct operand *operand);
void machine_set(struct machine *machine, const struct operand *operand, uint64_t value);

void machine_set_flags(struct machine *machine, uint32_t which, uint32_t flags);
bool machine_condition(struct machine *machine, unsigned condition);

/* False, with nothing done, if the instruction is not theirs. */
bool integers_run(struct machine *machine, const struct instruction *instruction);
bool masks_run(struct machine *machine, const struct instruction *instruction);
bool vectors_run(struct machine *machine, const struct instruction *instruction);

static inline uint64_t low_bits(uint64_t value, unsigned count)
{
    return count >= 64 ? value : value & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t low_bytes(uint64_t value, unsigned size)
{
    return low_bits(value, 8 * size);
}

static inline int64_t sign_extended(uint64_t value, unsigned size)
{
    return (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size);
}

#endif
