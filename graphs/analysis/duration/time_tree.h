/* One tree of functions for all the runs of a comparison, with their times and their calls. Lines
 * make no difference here. */
#ifndef ODDRANK_DURATION_TIME_TREE_H
#define ODDRANK_DURATION_TIME_TREE_H

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/analysis/comparison.h"
#include "graphs/base/statistics.h"

/* Nanoseconds of the mean rank. The good side is the mean of the good runs. */
struct run_times {
    double ns[SIDES];
    double least_good, most_good;
};

struct time_node {
    const char *name; /* interned; NULL for the root */
    const struct profile_frame *frame;
    bool is_library; /* the system's code or one without names, which counts for its caller */
    bool is_named;   /* it or a caller is a function of the program that has a name */
    size_t depth;
    struct time_node *parent;
    GPtrArray *children;

    struct run_times times;       /* with its callees */
    profile_path_id paths[SIDES]; /* those that end here with the most time; may be the root */
    double path_ns[SIDES];
    double run_ns; /* while the tree is built */

    /* Of the MPI calls below it whose counts do not depend on timing, and that both runs made. */
    double calls[SIDES], bytes[SIDES];
    distribution call_ratios; /* BAD's count over GOOD's, for each node of a call */
};

typedef struct time_tree {
    GPtrArray *nodes; /* the root first, and a caller before its callees */
    struct run_times pathless[ACCOUNT_PARTS];
    double sample_ns[SIDES];
} time_tree;

/* `ranks` are those to take of each side. */
time_tree *time_tree_new(const comparison *compared, const rankset *const ranks[SIDES]);
void time_tree_free(time_tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(time_tree, time_tree_free)

#endif
