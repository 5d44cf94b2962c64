/* Where a NaN, or else an infinity, first came into a job's small reductions. */
#ifndef ODDRANK_DIAGNOSIS_FIRST_NAN_H
#define ODDRANK_DIAGNOSIS_FIRST_NAN_H

#include "graphs/analysis/diagnosis/facts.h"
#include "plugin/record/format_reductions.h"

struct first_nan {
    const struct rank_state *state;           /* the first that gave it, or else one that got it */
    const struct record_reduction *reduction; /* that rank's */
    rankset *givers;                          /* all that gave one in that call; may be empty */
    int64_t since_ns;
};

/* NULL if there is none. An infinity counts only in a sum or a product, since a minimum often
 * starts from one. */
struct first_nan *first_nan_find(const struct facts *facts);
void first_nan_free(struct first_nan *first);

#endif
