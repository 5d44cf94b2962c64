/* Where the data of a bad run began to differ from a good one's, and how that spread.
 * docs/values.md has the rules. */
#ifndef ODDRANK_VALUES_TRACE_H
#define ODDRANK_VALUES_TRACE_H

#include "graphs/analysis/values/checkpoints.h"
#include "graphs/analysis/values/variation.h"

enum cause {
    CAUSE_COMPUTED,    /* the rank gave other data, having received the same */
    CAUSE_OVERWRITTEN, /* it gave the same, but changed the buffer while MPI had it */
    CAUSE_TRANSIT,     /* the same data was sent, and other data arrived */
    CAUSE_REDUCTION,   /* the same numbers went in, and another came out */
    CAUSE_WILDCARD,
    CAUSE_UNKNOWN, /* what led to it is not in the logs */
    CAUSE_SPREAD,
};

/* What weakens "everything it had received was the same". */
enum doubt {
    DOUBT_ROUNDING = 1U << 0,
    DOUBT_EXCUSED = 1U << 1,
    DOUBT_UNSEEN = 1U << 2,
    DOUBT_REORDERED = 1U << 3, /* its receives had completed in another order */
};

/* A rank's first difference. */
struct difference {
    int32_t rank;
    enum cause cause;
    unsigned doubts;
    const struct profile_rank *records[SIDES];
    const struct record_fingerprint *prints[SIDES];
    int32_t from; /* for CAUSE_SPREAD; for CAUSE_OVERWRITTEN, the receiver */
    int32_t hops; /* from an origin; below 0 if none is known */
};

/* A call whose differences did not last. */
struct passing_site {
    struct difference first;
    rankset *ranks;
    uint64_t count;
};

typedef struct value_trace {
    const profile *jobs[SIDES];
    const char
        *obstacle; /* why the data cannot be compared, which leaves the rest empty; or NULL */
    double tolerance;
    bool differs;
    uint64_t compared;
    GArray *origins; /* of struct difference, earliest first */
    GArray *spread;  /* likewise, nearest to an origin first */
    GArray *passing; /* of struct passing_site: single flipped bits, then the earliest */
    rankset *same;
    rankset *parted;   /* made other calls before any data differed, or heard from one that did */
    rankset *unlogged; /* differ by their checkpoints only */
    struct call_range range;            /* for a second run, if that is needed */
    uint64_t passed_over[LIKE_UNKNOWN]; /* by enum likeness */
    uint64_t passed_by_sums;
    struct difference first_reading;        /* of those put down to the clock */
    size_t good_runs;                       /* whose data was compared */
    size_t unusable_runs;                   /* further good runs whose data could not be */
    const struct value_trace *unrepeatable; /* a control that has a finding, or NULL */
    struct variation *variation;            /* for when this is a control */
} value_trace;

/* `controls` has the trace of each further good run against the first, and may be NULL. If it
 * `expects_rounding`, all the data is taken to vary so among them. The profiles come from
 * profile_load_whole(); they and the controls must outlive the result. */
value_trace *value_trace_new(const struct paired_sites *sites, const struct value_options *options,
                             const GPtrArray *controls, bool expects_rounding);
void value_trace_free(value_trace *trace);

static inline const struct difference *difference_at(const GArray *differences, size_t index)
{
    return &g_array_index(differences, struct difference, index);
}

/* NULL if nothing differs, or if the logs lack the first difference. */
const struct difference *trace_first(const value_trace *trace);

/* Whether it began alike on every rank, so that none is to blame. */
bool trace_is_common(const value_trace *trace);

/* Those of `passing` in which one of these ranks differed. The caller frees the array. */
GPtrArray *trace_passing(const value_trace *trace, const rankset *shown);

/* Whether two ranks' differences are in one collective, or at one place in like messages. */
bool differences_are_alike(const struct difference *a, const struct difference *b);

#endif
