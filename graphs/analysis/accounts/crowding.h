/* Ranks whose threads had to wait for a core, and why. */
#ifndef ODDRANK_ACCOUNTS_CROWDING_H
#define ODDRANK_ACCOUNTS_CROWDING_H

#include "graphs/analysis/analysis.h"

enum crowding_cause {
    CROWDED_BY_THREADS,   /* a rank's own threads want more cores than they may use */
    CROWDED_BY_RANKS,     /* those of a host's ranks together do */
    CROWDED_BY_OUTSIDERS, /* neither does */
    CROWDING_CAUSES,
};

struct crowding {
    rankset *ranks; /* may be empty; the rest is about the one that waited most */
    const struct profile_rank *worst;
    double waiting; /* its share of the time in which its threads wanted a core; 0 if unknown */
    double switches_per_second; /* involuntary, of CPU time */
    size_t threads;             /* that share the cores */
    size_t cores;
    const struct record_task *task; /* one that may use just those cores */
};

/* A struct crowding for each cause, with the shown ranks. */
void *crowding_find(const report *found);
void crowding_free(void *all);

/* How many processors the rank's threads may use between them; 0 if unknown. */
size_t crowding_rank_cores(const struct profile_rank *rank);

/* Sentences that say what happened to `ranks`, and what to change. */
char *crowding_describe(const struct crowding *crowd, enum crowding_cause cause, const char *ranks);

#endif
