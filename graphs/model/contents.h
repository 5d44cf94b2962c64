/* What a profile holds, for the code that fills one. */
#ifndef ODDRANK_MODEL_CONTENTS_H
#define ODDRANK_MODEL_CONTENTS_H

#include "graphs/model/keeper.h"
#include "graphs/model/tree.h"
#include "graphs/symbols/name_table.h"

struct profile {
    char *folder;
    bool is_merged;
    GPtrArray *notes;
    int32_t world_size;
    GArray *ranks; /* struct profile_rank */
    rank_keeper *keeper;
    rankset *missing;
    rankset *damaged;
    bool timed_out;
    bool was_stopped;
    path_tree *tree;
    GPtrArray *metrics;          /* from metric_new(), in the order of their declaration */
    GHashTable *metrics_by_name; /* the same */
    name_table *names;
    struct binaries *binaries; /* that a merged profile holds */
};

/* Empty, with no folder, tree, names or missing ranks. */
profile *profile_new(void);

/* The metric of that name, which is added if it is new. NULL if it was declared differently. */
struct profile_metric *profile_declare_metric(profile *job, struct profile_metric declaration);

/* Ends the filling: the profile may be read from here on. */
void profile_finish(profile *job);

#endif
