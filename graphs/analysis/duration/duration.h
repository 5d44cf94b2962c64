/* How long the runs took, and why one took longer. None of it is a finding. */
#ifndef ODDRANK_DURATION_DURATION_H
#define ODDRANK_DURATION_DURATION_H

#include "graphs/analysis/duration/causes.h"

/* The ranks with the most work in the longer run set its pace, and the account is theirs. */
struct pace_setters {
    rankset *ranks;
    bool are_waited_for; /* by the others, for much of the gap */
    double work[SIDES];  /* outside MPI, of the mean one */
    double others_work[SIDES];
    const struct paired_site *waiting_site; /* where the others' time grew most; may be NULL */
};

struct duration {
    struct run_times wall;
    enum side longer;
    bool is_notable; /* the gap is more than healthy runs often show */
    /* These are NULL unless the gap is worth an account. */
    struct pace_setters setters;
    time_tree *tree;
    GArray *causes;
    bool has_same_steps;
};

static inline double duration_gap(const struct duration *found)
{
    return found->wall.ns[BAD] - found->wall.ns[GOOD];
}

extern const struct analysis duration_analysis;

static inline bool duration_is_notable(const comparison *compared)
{
    const struct duration *found = comparison_result(compared, &duration_analysis);
    return found && found->is_notable;
}

/* Whether the bad run is slower by its own work, and not by the machine's whims. */
bool duration_is_of_more_work(const comparison *compared);

/* A struct duration; NULL unless both runs finished. */
void *duration_compare(const comparison *compared);
void duration_free(void *result);

#endif
