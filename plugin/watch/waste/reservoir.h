/* Shares one thread's debug registers among the accesses that wait for a verdict.
 *
 * When they run out, two watches become one: each stays with a chance in proportion to its weight,
 * and takes on the other's. So a pair of accesses far apart in time counts as much as a close one.
 * For the thread's signal handler. */
#ifndef ODDRANK_WATCH_WASTE_RESERVOIR_H
#define ODDRANK_WATCH_WASTE_RESERVOIR_H

#include "plugin/watch/waste/verdicts.h"
#include "plugin/watch/watchpoints.h"

enum watch_state {
    WATCH_FREE,
    WATCH_EXPECTING, /* the first access, which the look ahead has foreseen */
    WATCH_WAITING,   /* for the second */
    WATCH_GUARDING,  /* the return address of the frame that holds another watch's variable */
};

struct watch {
    enum watch_state state;
    struct watchpoint point;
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
};

struct reservoir {
    struct watch watches[WATCHPOINT_LIMIT];
    size_t usable; /* the first so many have a register */
    uint64_t random;
};

/* From 0 up to 1. */
double reservoir_random(struct reservoir *reservoir);

/* A watch that is expecting, with its weight, and a guard if asked for. NULL only where others hold
 * some of the registers. */
struct watch *reservoir_take(struct reservoir *reservoir, struct weight weight, bool needs_guard);

/* Frees its partner too. */
void reservoir_release(struct watch *watch);

#endif
