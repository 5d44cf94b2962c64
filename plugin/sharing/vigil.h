/* One thread's watch on a cache line that another thread has stored to. For the thread's signal
 * handler, on its side stack. */
#ifndef ODDRANK_SHARING_VIGIL_H
#define ODDRANK_SHARING_VIGIL_H

#include "plugin/sharing/touch.h"
#include "plugin/watch/lookahead.h"
#include "plugin/watch/watchpoints.h"

/* A zeroed one is idle. The first watchpoint is on the stored bytes, the rest on other words. */
struct vigil {
    struct touch store;
    double weight; /* 0 while it is idle */
    struct watchpoint points[WATCHPOINT_LIMIT];
    uintptr_t addresses[WATCHPOINT_LIMIT];
    unsigned other_words; /* those of the line that hold no stored byte, */
    unsigned watched_words;
    unsigned touched_words;
    struct touch first_touch; /* of one of those */
    unsigned quiet_count;     /* how many in a row have had no trap */
};

/* For an idle one. False if there is no watchpoint to be had. A set watchpoint slows its thread, so
 * after many without a trap it often stays idle, and otherwise counts for more. */
bool vigil_begin(struct vigil *vigil, const struct touch *store, double weight, uint64_t *random);

bool vigil_has_sent(const struct vigil *vigil, const siginfo_t *info);

/* After a trap. `look` serves to decode it. */
void vigil_attend(struct vigil *vigil, struct sharer self, struct sampled_thread *thread,
                  struct lookahead *look, const ucontext_t *context);

/* Makes it idle. It was false sharing if only other words were touched. */
void vigil_end(struct vigil *vigil);

/* Also for another thread's once that has ended, and in a forked child. */
void vigil_close(struct vigil *vigil);

#endif
