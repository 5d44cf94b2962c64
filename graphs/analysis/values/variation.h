/* What differs between two good runs, and so says nothing of a bad one. */
#ifndef ODDRANK_VALUES_VARIATION_H
#define ODDRANK_VALUES_VARIATION_H

#include "graphs/analysis/values/sources.h"

struct variation {
    const profile *job; /* the further good run */
    /* From a rank to a float for each fingerprint of the first good run: 0 for the same data, else
     * as pairs_distance() gives, and NaN if it was not compared. */
    GHashTable *distances;
    bool lasts; /* the runs went different ways */
};

/* Of a comparison whose bad run is a further good one. The caller sets `lasts`. */
struct variation *variation_new(const struct job_pairs *all);
void variation_free(struct variation *variation);

/* Changes LIKE_DIFFERENT to LIKE_VARYING, or else sets the pair's habit. With `is_all_varying`, the
 * good runs count as having gone different ways from the start, even if there is just one. */
void variations_excuse(const GPtrArray *variations, struct job_pairs *all, bool is_all_varying);

#endif
