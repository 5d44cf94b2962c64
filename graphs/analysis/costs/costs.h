/* What MPI cost at each call site, and how evenly. Time is that of calls which have returned. */
#ifndef ODDRANK_COSTS_COSTS_H
#define ODDRANK_COSTS_COSTS_H

#include "graphs/analysis/analysis.h"

/* Nanoseconds, over some ranks. */
struct time_spread {
    int64_t total;
    int64_t mean;
    int64_t least;
    int64_t most;
    int32_t least_rank;
    int32_t most_rank;
};

struct site_cost {
    const struct report_site *site;
    size_t rank_count; /* of those that called it; `time` is over these */
    int64_t calls;
    int64_t bytes;
    struct time_spread time;
    rankset *late; /* the ranks that the others seem to have waited for; often none */
};

typedef struct mpi_costs {
    GArray *sites;           /* of struct site_cost, the longest first */
    struct time_spread time; /* at all of these */
    rankset *late;           /* the ranks that spent far less of it than the rest */
    int64_t run_ns;          /* the mean rank's life, without MPI_Init and MPI_Finalize */
} mpi_costs;

/* Leaves MPI_Init and MPI_Finalize out. Late ranks are sought among all ranks, and the figures are
 * those of the shown ones. */
void *mpi_costs_new(const report *found);
void mpi_costs_free(mpi_costs *costs);

/* Its result is an mpi_costs. */
extern const struct analysis costs_analysis;

#endif
