/* Where the wall time of some ranks of one run went: nanoseconds of the mean one's main thread. */
#ifndef ODDRANK_DURATION_PATH_TIMES_H
#define ODDRANK_DURATION_PATH_TIMES_H

#include "graphs/analysis/accounts/accounts.h"

struct path_times {
    double *own;                    /* by path, without its callees */
    double pathless[ACCOUNT_PARTS]; /* what no path shows */
    double wall;                    /* the sum of all that; 0 for records without accounts */
    double sample_ns;               /* what one sample of one of the ranks adds */
};

/* How long those ranks waited for a core, for each second that they had one. */
double path_times_core_wait(const profile *job, const rankset *ranks);

/* Where ranks share cores, more work also waits longer for one. So `core_wait` goes with the work,
 * and only the rest is ACCOUNT_NO_CORE. `own` is for g_free(). */
struct path_times path_times_of(const profile *job, const rankset *ranks, double core_wait);

#endif
