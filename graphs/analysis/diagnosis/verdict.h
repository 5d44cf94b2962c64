/* What became of a job, which ranks are to blame, and who waits for whom.
 * Texts are whole sentences or clauses in plain words, and may hold the user's text. */
#ifndef ODDRANK_DIAGNOSIS_VERDICT_H
#define ODDRANK_DIAGNOSIS_VERDICT_H

#include "graphs/analysis/finding.h"

enum outcome {
    OUTCOME_FINISHED,
    OUTCOME_RUNNING,
    OUTCOME_HUNG,
    OUTCOME_CRASHED,
    OUTCOME_ABORTED,
    OUTCOME_KILLED,
};

/* "finished", "running" and so on. */
const char *outcome_name(enum outcome outcome);

/* Ranks that wait in the same way at the same place. */
struct wait_group {
    rankset *ranks;
    rankset *targets;     /* whom they wait for; empty if that is not known */
    bool is_for_any;      /* one of the targets would do */
    char *call;           /* "MPI_Waitall (receive, tag 7, 80 bytes)" */
    profile_path_id path; /* ends in that call */
    uint32_t distance;    /* in waits from the first suspect; UINT32_MAX if none leads there */
    GArray *pairs;        /* of int32_t: a rank and a target in turn, where known; may be NULL */
};

/* Where a rank is, or was when it ended. */
struct place {
    profile_path_id path; /* PROFILE_ROOT if that is not known */
    const char *state;    /* "in MPI", "running", "blocked", "crashed", "finished", ... */
    bool is_last_call;    /* `path` is only the last call that it returned from */
};

/* "blocked", or "outside MPI, after this call". */
char *place_describe(const struct place *place);

struct verdict {
    enum outcome outcome;
    GPtrArray *findings;        /* ranked; summary, notes and suspects come from them */
    const struct finding *loop; /* the first, if it tells of a loop that makes calls for ever */
    char *headline;             /* "no progress for 60 s" */
    char *summary;              /* names the first suspect, if there is one */
    GPtrArray *misuses;         /* of char *: the summaries of those findings */
    GPtrArray *notes; /* of char *: what the evidence cannot tell, and oddities that did no harm */
    GArray *suspects; /* of struct suspect, likeliest first; empty if nothing points at a rank */
    GArray *waits;    /* of struct wait_group, nearest to the cause first */
    GArray *cycle; /* of int32_t: ranks that each wait for the next, and the last for the first */
    struct place *places; /* for each profile_rank_at() */
    uint64_t idle_ns;     /* for how long no rank has made progress */
    bool has_live_ranks;
    bool timed_out; /* ODDRANK_TIMEOUT ended it */
};

/* How long a job may make no progress before it is called hung, if the user names no time. */
#define VERDICT_PATIENCE_NS (UINT64_C(60) * 1000000000)

/* `job` should hold all ranks that can be read. `now_unix_ns` is when it was loaded. */
struct verdict *verdict_new(const profile *job, uint64_t now_unix_ns, uint64_t patience_ns);

void verdict_free(struct verdict *judged);
typedef struct verdict job_verdict;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_verdict, verdict_free)

#endif
