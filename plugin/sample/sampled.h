/* The threads of the process, as the watchdog finds them, with what it takes to sample them. */
#ifndef ODDRANK_SAMPLE_SAMPLED_H
#define ODDRANK_SAMPLE_SAMPLED_H

#include "plugin/sample/source.h"
#include "plugin/stack/walk.h"

enum { SAMPLED_LIMIT = 1024 };

/* What the kernel has counted for a thread. */
struct thread_times {
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t ticked_ns; /* CPU time by the kernel's tick, which also tells user time apart */
    uint64_t ticked_user_ns;
    uint64_t runnable_ns;
    uint64_t involuntary_switches;
};

/* Never freed: a new thread takes over the state of one that has exited. */
struct sampled_thread {
    int tid;        /* 0 while the state is free */
    unsigned index; /* below SAMPLED_LIMIT */
    bool is_present;
    struct record_task *entry;
    struct sample_source source;
    uint64_t sampled_at_ns; /* these two are of its CPU time */
    uint64_t rests_until_ns;
    uint64_t sampled_wall_ns;
    uint64_t period;       /* of the source */
    uint64_t owed;         /* what has passed of the event, and no sample stands for yet */
    uint64_t stage;        /* of the schedule, for which the period was drawn */
    uint64_t drawn_cpu_ns; /* the thread's CPU time by then; 0 in the first stage */
    struct thread_times at_first;
    uint64_t looked_cpu_ns; /* at the latest look, if that found it blocked outside MPI; else 0 */
    enum record_activity blocked_in;
    struct trail trail;
    struct walk walk;
};

/* For the watchdog. Brings the list up to date, and tells of each thread that has come or gone. */
void sampled_refresh(void (*has_come)(struct sampled_thread *),
                     void (*has_gone)(struct sampled_thread *));

/* The state at `index`, which may be free; NULL past the last. Safe in signal handlers. */
struct sampled_thread *sampled_at(size_t index);

/* NULL if the watchdog has not found this thread. Safe in signal handlers. */
struct sampled_thread *sampled_self(void);

#endif
