/* The ranks whose inputs decide what a reduction gives. */
#ifndef ODDRANK_DIAGNOSIS_HOLDOUTS_H
#define ODDRANK_DIAGNOSIS_HOLDOUTS_H

#include "graphs/analysis/diagnosis/facts.h"
#include "plugin/record/format_reductions.h"

enum holdout_kind {
    HOLDOUT_NONE,
    HOLDOUT_EXTREME, /* its number is by far the largest, or the least */
    HOLDOUT_FLAG,
    HOLDOUT_BAD, /* it first gave a NaN or an infinity */
};

struct holdout {
    const struct rank_state *state;
    const struct record_reduction *reduction;
};

struct holdouts {
    enum holdout_kind kind;
    GArray *list;        /* of struct holdout; empty if of no kind */
    size_t number;       /* which of the reduced numbers it is */
    double others;       /* the nearest that another rank gives */
    uint32_t least_same; /* no rank's input has changed for so many calls */
    int64_t steady_ns;   /* and for so long */
    double round_ns;     /* between two calls while the result stood still; 0 if unknown */
    bool have_changed;   /* some rank's input once did */
    bool have_all_changed;
    bool are_rank_numbers; /* each rank gives its own, as test programs do */
};

/* `reduction` is any one rank's. The caller unrefs `list`. */
struct holdouts holdouts_find(const struct facts *facts, const struct record_reduction *reduction);

/* Those that brought the first NaN or infinity into any reduction on that communicator which still
 * gives one. */
struct holdouts holdouts_find_bad(const struct facts *facts, uint64_t communicator);

static inline const struct holdout *holdouts_at(const struct holdouts *holdouts, size_t index)
{
    return &g_array_index(holdouts->list, struct holdout, index);
}

#endif
