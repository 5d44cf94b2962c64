/* A thread's use of a cache line. */
#ifndef ODDRANK_WATCH_SHARING_TOUCH_H
#define ODDRANK_WATCH_SHARING_TOUCH_H

#include "plugin/record/format.h"
#include "plugin/support/basics.h"

enum { LINE_SIZE = 64 };

/* A thread's number in the record, and what tells whether it still lives. */
struct sharer {
    int tid;
    uint16_t index; /* for sampled_at() */
    uint16_t number;
    uint8_t batch; /* of its latest samples */
};

/* The bytes that a thread stores in and near a line, counted from the line's start. */
struct part {
    int16_t start;
    int16_t end;
    uint32_t code; /* the low bits of the instruction that stores the first */
    bool is_whole; /* both ends were stored again, so a loop has gone round all of it */
};

struct touch {
    struct sharer by;
    uintptr_t address;
    uint64_t bytes; /* a bit for each of the line's; for a store, with those of its fellow stores */
    record_ref path;
    bool is_store;
    struct part part; /* empty if unknown */
    float loop_scale; /* of a store that is offered: its loop's time, for each unit of its weight */
};

static inline uintptr_t line_of(uintptr_t address)
{
    return address - address % LINE_SIZE;
}

/* The bits of the part that lies in the line of `address`. */
static inline uint64_t line_bytes(uintptr_t address, unsigned size)
{
    return (size >= LINE_SIZE ? UINT64_MAX : (UINT64_C(1) << size) - 1) << address % LINE_SIZE;
}

/* From 0 up to 1. */
static inline double random_next(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    return (double)(hash_add(hash_add(0, *state), 0) >> 11) * 0x1p-53;
}

/* Picks one of a stream of things by weight: true if this one replaces the choice so far. */
static inline bool random_prefers(uint64_t *state, double weight, double *total)
{
    *total += weight;
    return random_next(state) * *total < weight;
}

#endif
