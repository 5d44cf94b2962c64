/* One thread's watch on a cache line that another thread has stored to. For the thread's signal
 * handler, on its side stack. */
#ifndef ODDRANK_WATCH_SHARING_LINE_WATCH_H
#define ODDRANK_WATCH_SHARING_LINE_WATCH_H

#include "plugin/watch/sharing/touch.h"
#include "plugin/watch/watchpoints.h"
#include "plugin/watch/x86/lookahead.h"

/* A zeroed one is idle. The first watchpoint is on the stored bytes, the rest on other words. */
struct line_watch {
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
bool line_watch_begin(struct line_watch *watch, const struct touch *store, double weight,
                      uint64_t *random);

bool line_watch_has_sent(const struct line_watch *watch, const siginfo_t *info);

/* After a trap. `look` serves to decode it. */
void line_watch_attend(struct line_watch *watch, struct sharer self, struct sampled_thread *thread,
                       struct lookahead *look, const ucontext_t *context);

/* Makes it idle. It was false sharing if only other words were touched. */
void line_watch_end(struct line_watch *watch);

/* Also for another thread's once that has ended, and in a forked child. */
void line_watch_close(struct line_watch *watch);

#endif
