/* What a job's records say, worked out once for all rules, and never changed. */
#ifndef ODDRANK_DIAGNOSIS_FACTS_H
#define ODDRANK_DIAGNOSIS_FACTS_H

#include "graphs/analysis/diagnosis/members.h"

/* How the job stands. Each is a bit, since a rule names those that it applies to. */
enum situation {
    JOB_SUCCEEDED = 1 << 0,
    JOB_BAD_STATUS = 1 << 1, /* all ranks finished, some with a status other than 0 */
    JOB_RUNNING = 1 << 2,
    JOB_DEADLOCKED = 1 << 3, /* it hangs, and the likeliest stall is a cycle of waits */
    JOB_STUCK = 1 << 4,      /* it hangs otherwise, or was killed */
    JOB_IN_ERROR = 1 << 5,   /* a fatal MPI error came first, or several ranks aborted */
    JOB_FAILED = 1 << 6,     /* a rank crashed, aborted or exited by itself */
    JOB_LOST_RANKS = 1 << 7, /* none failed, but some vanished */
    JOB_CUT_OFF = 1 << 8,    /* ranks failed only in their talk with others, outside MPI */
};

struct facts {
    const profile *job;
    struct timeline *course; /* see graphs/model/timeline.h; NULL without windows */
    size_t count;
    const struct rank_state *states; /* for each profile_rank_at() */
    struct record_call *calls;       /* theirs, which every rule reads, apart from the others */
    GHashTable *communicators;       /* see members.h */
    struct call_order *call_order;
    struct epochs *epochs;
    struct joins *joins;
    struct loop *loop;           /* see loops.h; may be NULL */
    struct positions *positions; /* NULL unless the job talks outside MPI */
    GArray *mismatches;          /* see mismatches.h */
    GArray *graph;               /* see waits.h */
    GPtrArray *knots;            /* see knots.h */
    GArray *stalls;              /* see stalls.h */
    struct spins *spins;         /* see spins.h; may be NULL */
    GPtrArray *failures;         /* see failures.h */
    GPtrArray *vanished;
    bool has_vanished_early; /* those went while the others still ran */
    rankset *bad_status;     /* of a job that finished */

    uint64_t idle_ns;     /* for how long no rank has made progress */
    uint64_t patience_ns; /* after which the job is called hung */
    uint64_t quiet_ns;    /* after which a rank that talks outside MPI has stalled */
    bool has_live_ranks;
    bool timed_out;
    bool is_all_stopped;
    bool is_hang_proven;
    bool awaits_unseen; /* a live rank is connected to a job whose progress it cannot see */
    enum outcome outcome;
    enum situation situation;
};

/* The arguments are those of verdict_new(). */
struct facts *facts_new(const profile *job, uint64_t now_unix_ns, uint64_t patience_ns);
void facts_free(struct facts *facts);

/* NULL for a rank that has no record. */
const struct rank_state *facts_find(const struct facts *facts, int32_t rank);

/* A rank's moment, as a finding's `since_ns`. */
int64_t facts_on_axis(const struct facts *facts, const struct rank_state *state, record_ticks when);

/* Whether every rank of the job has a record here. */
static inline bool facts_are_whole(const struct facts *facts)
{
    return facts->count >= (size_t)profile_world_size(facts->job);
}

#endif
