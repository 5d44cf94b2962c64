/* What a rule has found, as data. Findings are made, then ranked, and only then put into words. */
#ifndef ODDRANK_ANALYSIS_FINDING_H
#define ODDRANK_ANALYSIS_FINDING_H

#include <jansson.h>

#include "graphs/model/profile.h"

enum certainty {
    FINDING_INFERRED, /* the likeliest reading of the records */
    FINDING_PROVEN,   /* the records allow no other */
};

/* What becomes of a finding that a weightier one explains. */
enum finding_role {
    FINDING_CAUSE,    /* it stays */
    FINDING_FALLBACK, /* it goes, as a mere consequence or a guess for want of better */
    FINDING_ODDITY,   /* it becomes a note; unexplained, it comes first */
    /* These explain nothing, and always stay. The last two come after all others. */
    FINDING_EVENT,  /* what happened, whatever the reason */
    FINDING_MISUSE, /* a use of MPI that is wrong, but has done no harm that is known */
    FINDING_NOTE,
};

struct suspect {
    int32_t rank;         /* it may have no record */
    char *reason;         /* "Rank 5 has been outside MPI for 60 s, running in find_cell." */
    profile_path_id path; /* the stack that goes with the reason; PROFILE_ROOT if there is none */
    char **output;        /* the lines that it last printed, if they matter; else NULL */
    json_t *exception;    /* the exception behind the reason, or NULL */
};

struct finding {
    const char *rule; /* a stable id, such as "collective-mismatch"; not owned */
    enum certainty certainty;
    enum finding_role role;
    int weight;
    rankset *ranks;       /* that it is about */
    GArray *suspects;     /* of struct suspect: those of them that it blames, likeliest first */
    profile_path_id path; /* its place, shown if it has no suspect; may be PROFILE_ROOT */
    GArray *paths;        /* of profile_path_id: its places, if it has several in one rank */
    const profile *job;   /* that its paths are of, if that is not the one in question */
    int64_t since_ns;     /* when it began, on the axis of graphs/model/timeline.h; 0 if unknown */
    json_t *values;       /* an object: what bears it out */
    const void *subject;  /* the fact that it is about, for its rule's words; not owned */
    bool explains_rest;   /* lighter causes are only its aftermath */
    void *details;        /* whatever else those need; for g_free() */

    /* The words, with each suspect's reason. Whole sentences, which may hold the user's text. */
    char *summary;
    bool acquits; /* it lies with its suspects or with all, so no later finding makes a suspect */
    bool is_doubtful; /* its suspects may just have been the first */
    char *caveat;     /* what the evidence cannot tell; may be NULL */

    char **output; /* lines that bear on it, or NULL */
    int32_t printed_by;
    json_t *exception; /* as a suspect's, and also where all ranks threw alike */
};

/* Arrays that own their findings, and their suspects' reasons. */
GArray *suspects_new(void);
GPtrArray *findings_new(void);

/* Appends a cause of weight 0 with no ranks, and returns it to be filled in. */
struct finding *findings_add(GPtrArray *findings, const char *rule, enum certainty certainty);

/* Adds the rank to `ranks` and `suspects`. The result is valid until the next is added. */
struct suspect *finding_blame(struct finding *found, int32_t rank, profile_path_id path);

static inline struct suspect *finding_suspect(const struct finding *found, size_t index)
{
    return &g_array_index(found->suspects, struct suspect, index);
}

/* Whether it is told beside the verdict: its suspects are then not the job's. */
static inline bool finding_is_aside(const struct finding *found)
{
    return found->role >= FINDING_MISUSE;
}

/* A whole number among the values; one that was never set is 0. */
void finding_set(struct finding *found, const char *name, int64_t value);
int64_t finding_get(const struct finding *found, const char *name);

/* Puts the weightiest first and notes last, keeping the order of equals, and deals with those that
 * a weightier finding explains as their roles say. */
void findings_rank(GPtrArray *findings);

/* [{"rule", "certainty", "ranks", "summary", "stack" or "stacks", "values"}...], with paths of
 * `job`. Several suspects give "stacks", the likeliest's first, and so do several `paths`. "values"
 * is left out if empty. */
json_t *findings_json(const profile *job, const GPtrArray *findings);

/* Cuts that list, at "findings" in `whole`, to a page's size. Each keeps one "stack". */
void findings_cut_for_page(json_t *whole);

#endif
