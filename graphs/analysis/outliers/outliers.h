/* Ranks that stand out from their class at some site, on any metric. What counts as standing out
 * follows from the metric's declaration alone. */
#ifndef ODDRANK_OUTLIERS_OUTLIERS_H
#define ODDRANK_OUTLIERS_OUTLIERS_H

#include "graphs/analysis/classes/classes.h"
#include "graphs/model/sites.h"

struct outlier {
    const struct profile_metric *metric;
    const struct report_site *site;
    rankset *ranks; /* all above `usual`, or all below */
    int64_t least;
    int64_t most;
    int64_t usual; /* the class's median */
    double weight;
};

/* Of struct outlier, the weightiest first, for the `shown` ranks. `run_ns` is a rank's life. */
GArray *outliers_find(const profile *job, const GArray *sites, const GPtrArray *classes,
                      const rankset *shown, int64_t run_ns);

#endif
