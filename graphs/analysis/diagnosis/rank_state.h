/* What one rank's record says by itself: whether the rank lives, and what it is doing. */
#ifndef ODDRANK_DIAGNOSIS_RANK_STATE_H
#define ODDRANK_DIAGNOSIS_RANK_STATE_H

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/render/words.h"

/* A wait this long is more than the ordinary jitter of a job. */
#define STALL_NS (SECOND_NS * 9 / 10)

/* Traffic outside MPI is looked at once a second, so a shorter silence means nothing. */
#define QUIET_NS (2 * SECOND_NS)

enum fate {
    FATE_ALIVE,
    FATE_STOPPED, /* it exists, but its heartbeat has ceased */
    FATE_FINISHED,
    FATE_CRASHED,
    FATE_ABORTED, /* by MPI_Abort, a fatal MPI error or an exit without MPI_Finalize */
    FATE_GAVE_UP, /* the MPI library ended it, as it does when another rank or the launcher dies */
    FATE_TERMINATED, /* by a signal from outside, or by the timeout */
    FATE_GONE,       /* without notice */
};

struct rank_state {
    const struct profile_rank *record;
    int32_t rank;
    enum fate fate;
    bool is_within_mpi;    /* it has started MPI, and not finalized it */
    uint64_t seen_unix_ns; /* the last sign of life */
    uint64_t idle_ns;      /* for how long it had then made no progress */
    uint64_t progress;     /* of all its threads */

    const struct profile_thread *thread;    /* the one that speaks for the rank; may be NULL */
    const struct record_call *call;         /* what that waits in, or a copy; NULL outside MPI */
    const struct record_sighting *sighting; /* where it is outside MPI; may be NULL */
    profile_path_id unrecorded_call;        /* the MPI function that that lies deep in, if any */
    bool ends_in_call; /* within MPI, for a rank whose calls were not recorded */
    const struct record_sighting *held_up; /* a thread that waits for that of `sighting`, or NULL */
    bool is_deadlocked;                    /* its main thread can never go on, whatever MPI does */
    size_t waiting_threads;
    size_t live_threads;
    size_t held_threads; /* those of them that cannot go on until another's MPI call returns */
    const struct record_sighting *silent_thread; /* has made no call, but may; NULL if none */
};

void rank_state_read(struct rank_state *state, const profile *job,
                     const struct profile_rank *record, uint64_t now_unix_ns);

/* The open call of any thread, or its latest failed poll if it still polls; else NULL. */
const struct record_call *rank_state_wait_of(const struct rank_state *state,
                                             const struct profile_thread *thread);

/* Whether one of its thread's recent calls is the one that it waits in. */
static inline bool rank_state_waits_in(const struct rank_state *state,
                                       const struct record_call *call)
{
    return state->call && call + 1 == state->thread->recent + state->thread->recent_count;
}

/* A sighting holds until the rank next makes progress. */
static inline bool rank_state_is_current(const struct rank_state *state,
                                         const struct record_sighting *sighting)
{
    return sighting->progress == state->progress;
}

/* The last call that it returned from; may be NULL. */
const struct record_call *rank_state_last_call(const struct rank_state *state);

struct place rank_state_place(const struct rank_state *state);

/* Whether another thread may call MPI while the one that speaks for the rank waits. */
static inline bool rank_state_is_threaded(const struct rank_state *state)
{
    return state->live_threads - state->held_threads > 1 || state->silent_thread;
}

static inline bool rank_state_uses_mpi(const struct rank_state *state)
{
    return !state->record->header.is_without_mpi;
}

/* Whether it ended by its own doing. */
static inline bool rank_state_has_failed(const struct rank_state *state)
{
    return state->fate == FATE_CRASHED || state->fate == FATE_ABORTED;
}

/* The class of the MPI function that a path ends in, with its flags. */
static inline uint32_t path_call_flags(const profile *job, profile_path_id path)
{
    return path == PROFILE_ROOT ? 0 : profile_path_at(job, path)->frame->call_class;
}

static inline enum record_call_class path_call_class(const profile *job, profile_path_id path)
{
    return path_call_flags(job, path) & RECORD_CALL_CLASS_MASK;
}

/* Whether the rank is in a call that another rank may have to end, unlike a write to a file. */
static inline bool rank_state_needs_peer(const profile *job, const struct rank_state *state)
{
    enum record_call_class class =
        state->call ? path_call_class(job, state->call->path) : RECORD_CALL_OTHER;
    return state->unrecorded_call || (class >= RECORD_CALL_SEND && class <= RECORD_CALL_ONE_SIDED);
}

static inline bool path_sends(const profile *job, profile_path_id path)
{
    enum record_call_class class = path_call_class(job, path);
    return class == RECORD_CALL_SEND || class == RECORD_CALL_SEND_RECEIVE;
}

static inline bool path_is_needed_by_others(const profile *job, profile_path_id path)
{
    return path_sends(job, path) || path_call_class(job, path) == RECORD_CALL_COLLECTIVE;
}

#endif
