/* Finds the edges on which a few ranks differ from their peers. */
#ifndef ODDRANK_GRAPHS_CSTG_ODD_RANKS_H
#define ODDRANK_GRAPHS_CSTG_ODD_RANKS_H

#include "graphs/cstg/cstg.h"

/* Values leave out the waiting part, and a rank that never took the edge has 0. */
typedef struct odd_ranks {
    rankset *ranks;
    int64_t least; /* among those ranks */
    int64_t most;
    int64_t usual; /* the value of all their peers, or the median of samples */
} odd_ranks;

/* For each edge in turn, its odd_ranks or NULL. Ranks whose role explains a difference are left
 * aside; see roles.h. Of the rest, all but a few must agree exactly. A few is one of three or more,
 * or up to a quarter.
 * In a diff, roles cancel out: the rest must not have changed, and one rank of two is also a few.
 * Metrics that depend on timing have no odd ranks, but for those with far more samples or wall
 * time, or in a diff with far more growth in those. */
GPtrArray *odd_ranks_find(const cstg *graph);

#endif
