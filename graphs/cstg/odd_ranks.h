/* Finds the edges on which a few ranks differ from the rest. */
#ifndef ODDRANK_GRAPHS_CSTG_ODD_RANKS_H
#define ODDRANK_GRAPHS_CSTG_ODD_RANKS_H

#include "graphs/cstg/cstg.h"

/* Values leave out polling, and a rank that never took the edge has 0. */
typedef struct odd_ranks {
    rankset *ranks;
    int64_t least; /* among those ranks */
    int64_t most;
    int64_t usual; /* the value of every other rank, or the median of samples */
} odd_ranks;

/* NULL unless all ranks but a few agree exactly. A few is one of three or more, or up to a quarter.
 * In a diff, the rest must not have changed, and one rank of two is also a few.
 * Metrics that depend on timing have no odd ranks, but for those with far more samples or wall
 * time. */
odd_ranks *odd_ranks_find(const cstg *graph, const struct cstg_edge *edge);

void odd_ranks_free(odd_ranks *odd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(odd_ranks, odd_ranks_free)

#endif
