/* What a thread's samples and traps share. For its signal handler, but for watchers_start. */
#ifndef ODDRANK_WATCH_WASTE_WATCHER_H
#define ODDRANK_WATCH_WASTE_WATCHER_H

#include "plugin/support/files.h"
#include "plugin/watch/waste/reservoir.h"
#include "plugin/watch/waste/timing.h"

/* Set once, before the first sample. */
extern struct waste_mode {
    enum watch_kind kind;
    bool is_by_clock;
    bool is_for_team;             /* a watch stands in all threads */
    uint64_t period_ns;           /* a guess, unless the event is a clock */
    unsigned sampled_direction;   /* ACCESS_LOADS or ACCESS_STORES */
    unsigned deciding_directions; /* of the access that ends a pair */
} waste_mode;

/* Never freed: a new thread takes over the state of one that has exited. */
struct watcher {
    int tid;
    uint64_t sample_count;
    double cost_ns;      /* of the latest samples */
    double usual_weight; /* likewise */
    double trap_debt;    /* traps taken beyond their budget */
    uint64_t random;
    struct member *member;
    struct reservoir *reservoir; /* its own, or the team's */
    struct reservoir own;
    struct timing timing;
    struct lookahead look;
};

#define SAY_ONCE(text)                                                                             \
    do {                                                                                           \
        static bool is_said;                                                                       \
        if (!EXCHANGE(is_said, true))                                                              \
            file_write(STDERR_FILENO, "oddrank: " text "\n", sizeof "oddrank: " text);             \
    } while (0)

void watchers_start(enum watch_kind kind, const struct sample_event *event);

/* For the calling thread; NULL if it cannot have one. */
struct watcher *watcher_for(const struct sampled_thread *thread);

/* NULL unless the thread has had a sample. */
struct watcher *watcher_of(const struct sampled_thread *thread);

/* Around any use of the reservoir. False if another thread is at it. Whoever comes next then finds
 * this one's trap unattended, and gives no verdict. */
bool watcher_enter(struct watcher *watcher);
void watcher_leave(void);

#endif
