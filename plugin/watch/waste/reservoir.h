/* Shares the debug registers among the accesses that wait for a verdict.
 *
 * When they run out, two watches become one: each stays with a chance in proportion to its weight,
 * and takes on the other's. So a pair of accesses far apart in time counts as much as a close one.
 * For one signal handler at a time. */
#ifndef ODDRANK_WATCH_WASTE_RESERVOIR_H
#define ODDRANK_WATCH_WASTE_RESERVOIR_H

#include "plugin/watch/waste/team.h"
#include "plugin/watch/waste/verdicts.h"

enum watch_state {
    WATCH_FREE,
    WATCH_EXPECTING, /* the first access, which the look ahead has foreseen */
    WATCH_WAITING,   /* for the second */
    WATCH_GUARDING,  /* the return address of the frame that holds another watch's variable */
    WATCH_TIMING,    /* a loop's way to the address */
};

struct watch {
    enum watch_state state;
    struct team_point point;
    size_t claim;
    struct watch *partner; /* its guard, or the one that it guards */
    uintptr_t address;     /* of one byte */
    uintptr_t return_slot;
    struct access first;
    record_ref path;
    struct element element;
    uint8_t latest[ACCESS_WORD]; /* the element, as the last trap left it */
    unsigned traps_to_ignore;
    struct weight weight;
    uint64_t taken_ns;
};

struct reservoir {
    struct watch watches[WATCHPOINT_LIMIT];
    size_t usable; /* the first so many have a register */
    uint64_t sample_count;
    uint64_t random;
};

/* The one in the thread that set the watch. */
static inline struct watchpoint *watch_point(const struct watch *watch)
{
    return &watch->point.owner->points[watch->point.number];
}

/* From 0 up to 1. */
static inline double random_next(uint64_t *state)
{
    return (double)(hash_add(hash_add(0, (*state)++), 0) >> 11) * 0x1p-53;
}

/* Its watches take the claims from `first_claim` on. */
void reservoir_start(struct reservoir *reservoir, size_t first_claim);

/* A watch that is expecting, with its weight, and a guard if asked for. NULL only where others hold
 * some of the registers. */
struct watch *reservoir_take(struct reservoir *reservoir, struct weight weight, bool needs_guard,
                             struct member *owner);

/* Frees its partner too. */
void reservoir_release(struct watch *watch);

#endif
