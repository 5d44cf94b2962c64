/* A load or a store of the program's. One that is masked, gathered or scattered counts as several:
 * one for each stretch of bytes that it touches. */
#ifndef ODDRANK_WATCH_X86_ACCESS_H
#define ODDRANK_WATCH_X86_ACCESS_H

#include <stdbool.h>
#include <stdint.h>

enum { ACCESS_VALUE_LIMIT = 64, ACCESS_WORD = 8 };

enum access_flag {
    ACCESS_LOADS = 1U << 0,
    ACCESS_STORES = 1U << 1,
    ACCESS_HAS_VALUE = 1U << 2,
    ACCESS_IS_PLUMBING = 1U << 3, /* of calls, jumps and saved registers: not the user's to fix */
    ACCESS_RETURNS = 1U << 4,     /* reads a return address, so the stack below it is gone */
    ACCESS_REPEATS = 1U << 5,     /* a piece of what an instruction with `rep` touches */
};

struct access {
    uintptr_t address;
    uintptr_t instruction;
    uintptr_t sp;
    uint64_t library_call; /* tells apart the calls of the C library; 0 outside it */
    uint16_t step;         /* of the look ahead; the accesses of one instruction share it */
    uint16_t activation;   /* the look ahead's number for the function call that it is part of */
    uint8_t size;
    uint8_t length;     /* of the instruction */
    uint8_t float_size; /* 4 or 8 if it is taken to hold floats, else 0 */
    uint8_t flags;
    uint8_t value[ACCESS_VALUE_LIMIT];
};

static inline bool access_covers(const struct access *access, uintptr_t address)
{
    return address - access->address < access->size;
}

/* The C library covers a length with vectors that overlap, and to its caller that is one access to
 * each byte. One instruction does not come back to a byte, except in another call. */
static inline bool access_repeats(const struct access *first, const struct access *second)
{
    return first->library_call && first->library_call == second->library_call &&
           first->instruction != second->instruction &&
           first->flags & second->flags & (ACCESS_LOADS | ACCESS_STORES);
}

#endif
