/* The threads that have made a recorded call. */
#ifndef ODDRANK_RUNTIME_THREADS_H
#define ODDRANK_RUNTIME_THREADS_H

#include "plugin/stack/memo.h"
#include "plugin/support/map.h"

enum { THREAD_SPARE_VALUES = 8 };

/* Never freed: a new thread takes over the state of one that has exited. */
struct thread {
    struct thread *next;
    record_ticks poll_noted_at;
    uint64_t polls_before_wait, polls_at_heartbeat;
    uint64_t sampled_outside_ns; /* processor time between calls, as the samples tell it */

    void *scratch; /* for the call in progress */
    size_t scratch_size;

    struct map values_by_path;
    struct map texts_by_tag;
    int64_t spare_values[THREAD_SPARE_VALUES]; /* take what must not be counted */
    struct memo_result found;                  /* the latest site that was walked to */

    /* What every call needs fills two lines of the caches, from here to the memo's epoch. */
    _Alignas(CACHE_LINE) struct record_thread *entry;
    int *errno_place;
    uint64_t call_ticks; /* the time in all calls that have returned */

    /* The outermost call in progress. */
    uintptr_t call_sp; /* its caller's stack pointer; 0 outside a call */
    uintptr_t call_ip;
    const void *call_witness; /* a word on its stack, which points to it */
    const void *forwarded_function;
    record_ref call_path;
    int hidden_error; /* it has failed, though MPI returns success */
    bool is_querying; /* the call is the recorder's own */

    uint32_t quiet_polls;      /* since the last poll that was noted */
    uint32_t quiet_poll_limit; /* the watchdog zeroes it, so that a slow loop is noted too */
    struct posts {             /* see pmpi/posts.h */
        record_ticks row_start;
        record_ticks stamp;       /* of the row's latest post; 0 outside a row */
        record_ticks timed_until; /* no row begins before then */
        uint32_t gap, until_sample, until_sample_at_start; /* in quiet posts */
    } posts;

    struct memo memo;
    struct walk walk;
};

extern THREAD_LOCAL struct thread *current_thread;

/* Set once a second thread has made a call. */
extern bool threads_are_several;

bool threads_start(void);

/* Starts the runtime if need be. NULL if this thread cannot be recorded. Keeps errno. */
struct thread *thread_attach(void);

static inline struct thread *thread_get(void)
{
    return LIKELY(current_thread) ? current_thread : thread_attach();
}

void thread_grow_scratch(struct thread *thread, size_t size);

/* At least `size` bytes, valid until the next request; NULL if there is no memory. Keeps errno. */
static inline void *thread_scratch(struct thread *thread, size_t size)
{
    if (UNLIKELY(size > thread->scratch_size))
        thread_grow_scratch(thread, size);
    return thread->scratch;
}

/* These two are safe in signal handlers. */
struct thread *threads_first(void);
uint64_t threads_progress(void);

/* For the watchdog. The first is 0 between calls, and the second includes it. */
uint64_t thread_open_call_ticks(const struct thread *thread);
uint64_t thread_time_in_calls_ns(const struct thread *thread);

/* The thread's call number `count`, counted from 1. */
static inline struct record_call *thread_call(const struct thread *thread, uint64_t count)
{
    return &thread->entry->recent[(count - 1) % RECORD_RECENT_CALLS];
}

#endif
