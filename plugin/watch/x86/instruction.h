/* x86_64 instructions, decoded by Zydis and kept in a short form. Safe in signal handlers, but for
 * instructions_start. */
#ifndef ODDRANK_WATCH_X86_INSTRUCTION_H
#define ODDRANK_WATCH_X86_INSTRUCTION_H

#include <Zydis/Mnemonic.h>

#include "plugin/watch/x86/shadow.h"

enum { INSTRUCTION_LENGTH_LIMIT = 15, OPERAND_LIMIT = 5, OPERAND_SIZE_LIMIT = 64 };

/* The general registers, by their numbers in the encoding. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, REGISTER_COUNT = 16, NO_REGISTER = REGISTER_COUNT };

enum operand_type {
    OPERAND_OTHER, /* a register that is not followed */
    OPERAND_GENERAL,
    OPERAND_HIGH_BYTE,
    OPERAND_VECTOR,
    OPERAND_MASK,
    OPERAND_IMMEDIATE,
    OPERAND_MEMORY,
    OPERAND_ADDRESS, /* computed, and not accessed */
};

struct operand {
    uint8_t type;
    uint8_t size;
    uint8_t base; /* or the register's number */
    uint8_t index;
    uint8_t scale;
    bool is_read;
    bool is_written;
    bool is_thread_local;
    int64_t value; /* an immediate, a jump's target or a displacement */
};

enum instruction_trait {
    INSTRUCTION_IS_OPAQUE = 1U << 0,    /* its effects cannot be foreseen */
    INSTRUCTION_IS_IRREGULAR = 1U << 1, /* the bytes that it touches are unknown */
    INSTRUCTION_REPEATS = 1U << 2,
    INSTRUCTION_IS_VEX = 1U << 3,
    INSTRUCTION_IS_EVEX = 1U << 4,
    INSTRUCTION_SETS_FLAGS = 1U << 5,
    INSTRUCTION_USES_STACK = 1U << 6, /* its access at the stack pointer is not an operand */
    INSTRUCTION_IS_STRING = 1U << 7,
};

enum masking { UNMASKED, MASKED_BY_BITS, MASKED_BY_SIGNS };

/* How a vector instruction picks among its elements. */
struct lanes {
    uint8_t masking;
    uint8_t mask;       /* the number of a mask register, or of the vector with the signs */
    uint8_t count;      /* of those that decide what memory is touched; 0 if all of it is */
    uint8_t size;       /* of an element in memory */
    uint8_t index_size; /* not 0 for a gather or scatter */
    uint8_t indices;    /* the number of its vector */
    bool is_packed;     /* the chosen elements lie side by side in memory */
    bool clears;        /* lanes of the result that are masked off become 0, and are not kept */
    bool broadcasts;    /* its one element in memory stands for a whole vector */
    bool rounds;        /* in a way of its own */
};

struct instruction {
    uintptr_t address;
    uint64_t generation; /* of the memory in which it was last seen */
    uint8_t bytes[INSTRUCTION_LENGTH_LIMIT];
    uint8_t length;
    uint16_t mnemonic;
    uint16_t category;
    uint8_t traits;
    uint8_t condition;  /* of a conditional jump, move or set */
    uint8_t float_size; /* of its elements, if they are floats */
    struct lanes lanes;
    uint8_t operand_count;
    struct operand operands[OPERAND_LIMIT]; /* without flags, instruction pointer and write mask */
};

/* One thread's cache. Large: keep it off the stack. Zero it once. */
struct instructions {
    struct instruction decoded[1024];
    struct boundary {
        uintptr_t end;
        uintptr_t start;
    } boundaries[1024];
    struct waymark { /* so that a long function is decoded from its start only once */
        uintptr_t boundary;
        uintptr_t start;
    } waymarks[512];
};

/* Loads Zydis. NULL, or why that failed. */
const char *instructions_start(void);

/* NULL if there is none. The result lasts until the next call. */
const struct instruction *instruction_at(struct instructions *cache, struct shadow *memory,
                                         uintptr_t address);

/* The one that ends at `end`, found by decoding from `boundary`, the start of an earlier one. */
const struct instruction *instruction_before(struct instructions *cache, struct shadow *memory,
                                             uintptr_t end, uintptr_t boundary);

/* Whether the memory is of a type that its instruction does not tell: compilers move anything with
 * movups and its like. */
bool instruction_moves_anything(const struct instruction *instruction);

#endif
