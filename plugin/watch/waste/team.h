/* The debug registers of all threads of the process, so that one watch can stand in each of them.
 *
 * A thread is signalled only while it is known to listen. In any other the watchpoint is silent,
 * and tells only that the address was touched. For signal handlers; may change errno. */
#ifndef ODDRANK_WATCH_WASTE_TEAM_H
#define ODDRANK_WATCH_WASTE_TEAM_H

#include <stddef.h>

#include "plugin/watch/watchpoints.h"

struct member {
    int tid;
    int listener; /* the same, once it has taken a signal and until it misses one */
    struct watchpoint points[WATCHPOINT_LIMIT];
};

/* The watchpoint of one number: in the thread that set it, and perhaps in the others. */
struct team_point {
    size_t number;
    struct member *owner;
    bool is_spread;
};

/* The calling thread, which has just taken a signal; NULL if it has no side stack, or is ending. */
struct member *team_self(void);

/* Where points are spread, all below is for the one thread that has entered. Nobody waits: the
 * result is false while another is inside. */
bool team_enter(void);
void team_leave(void);

/* Closes the watchpoints of the member's last thread. */
void team_join(struct member *self);

/* Whether a thread has started or ended since the last call. No spread point has seen all then. */
bool team_refresh(void);

/* Watches one byte in all threads but the owner. False if one of them has
 * no register or no descriptor. */
bool team_spread(struct team_point *point, uintptr_t address, bool sees_loads);

/* To be asked each time that a point might be spread: how often that is affordable, up to 1. */
double team_chance(uint64_t period_ns);

/* Disarms it everywhere. False if it had triggered in a thread that has not attended to it. */
bool team_disarm(struct team_point *point);

/* In a forked child. */
void team_close(void);

#endif
