/* The threads of one rank: which of them matter, what each waits for, and for which other. */
#ifndef ODDRANK_DIAGNOSIS_THREAD_WAITS_H
#define ODDRANK_DIAGNOSIS_THREAD_WAITS_H

#include "graphs/analysis/diagnosis/rank_state.h"
#include "plugin/record/format_blockers.h"

enum thread_wait_kind {
    THREAD_AT_WORK, /* it runs, or waits for something that is no thread, as its blocker may say */
    THREAD_IN_CALL,

    /* The record may name the other thread. */
    THREAD_MUTEX,
    THREAD_FORTRAN_UNIT,
    THREAD_RWLOCK,
    THREAD_GIL,
    THREAD_JOIN,

    /* It can only be inferred. */
    THREAD_OPENMP_LOCK,
    THREAD_OPENMP_CRITICAL,
    THREAD_OPENMP_BARRIER,
    THREAD_CONDITION,
    THREAD_SEMAPHORE,
    THREAD_BARRIER,
    THREAD_FUTURE,
    THREAD_PYTHON_LOCK,
    THREAD_PYTHON_WAKING, /* in Queue.get, Event.wait, Thread.join and the like */
    THREAD_WAIT_KINDS
};

struct thread_wait {
    int32_t tid;
    enum thread_wait_kind kind;
    profile_path_id path;
    const struct record_call *call;         /* for THREAD_IN_CALL, */
    const struct record_sighting *sighting; /* and for all others */
    const struct record_blocker *blocker;   /* never NULL, but its kind may be 0 */
    const struct thread_wait *next;         /* whom it waits for; may be NULL, or itself */
    bool is_helper; /* of MPI or in a library's pool, or an OpenMP worker with nothing to do */
};

/* Of struct thread_wait: the threads in a call or currently sighted. `state` needs only its record
 * and progress. */
GArray *thread_waits_new(const profile *job, const struct rank_state *state);

static inline const struct thread_wait *thread_waits_at(const GArray *waits, size_t index)
{
    return &g_array_index(waits, struct thread_wait, index);
}

/* NULL if that thread is not among them. */
const struct thread_wait *thread_waits_find(const GArray *waits, int32_t tid);

/* The last thread on the way from `start`. If that has a `next`, it closes a cycle. */
const struct thread_wait *thread_waits_follow(const GArray *waits, const struct thread_wait *start);

/* The MPI call that has to return before this thread can go on, for certain; else NULL. */
const struct thread_wait *thread_waits_held_by_call(const GArray *waits,
                                                    const struct thread_wait *wait);

/* The threads that can never go on, and that `start` is or waits for; NULL if there are none. */
GPtrArray *thread_waits_deadlock(const GArray *waits, const struct thread_wait *start,
                                 enum certainty *certainty);

static inline bool thread_wait_is_openmp_lock(const struct thread_wait *wait)
{
    return wait->kind == THREAD_OPENMP_LOCK || wait->kind == THREAD_OPENMP_CRITICAL;
}

/* MPI's helpers, a library's pool and a thread in the OpenMP runtime do not. An unknown stack may.
 */
bool path_runs_own_code(const profile *job, profile_path_id path);

bool path_passes_through_mpi(const profile *job, profile_path_id path);

#endif
