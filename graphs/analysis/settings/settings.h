/* What the ranks of two runs were started with, where that differs. */
#ifndef ODDRANK_SETTINGS_SETTINGS_H
#define ODDRANK_SETTINGS_SETTINGS_H

#include "graphs/compare/sites.h"

struct setting_change {
    char *name;          /* a variable's, or "cores per rank", or "MPI library" */
    char *values[SIDES]; /* NULL if it was not set */
    rankset *ranks;
};

/* Of struct setting_change, by name. Each of BAD's `ranks` is compared with the same rank of GOOD,
 * or else with GOOD's first. */
GPtrArray *settings_compare(const profile *const jobs[SIDES], const rankset *ranks);

#endif
