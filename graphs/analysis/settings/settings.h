/* What the ranks of two runs were started with, where that differs. */
#ifndef ODDRANK_SETTINGS_SETTINGS_H
#define ODDRANK_SETTINGS_SETTINGS_H

#include "graphs/analysis/comparison.h"

struct setting_change {
    char *name;          /* a variable's, or "cores per rank", or "MPI library" */
    char *values[SIDES]; /* NULL if it was not set */
    rankset *ranks;
};

/* A GPtrArray of struct setting_change, by name. Each rank of BAD is compared with the same rank of
 * GOOD, or else with GOOD's first. */
void *settings_compare(const comparison *compared);

#endif
