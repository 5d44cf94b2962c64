/* Divides the difference between two wall times among the functions and loops that make it. */
#ifndef ODDRANK_DURATION_CAUSES_H
#define ODDRANK_DURATION_CAUSES_H

#include "graphs/analysis/duration/time_tree.h"

struct cause {
    const struct time_node *node; /* NULL for time that no path shows */
    enum account_part part;       /* only for that */
    double ns[SIDES];             /* of the time that it stands for */
    double turns; /* how many times as many the bad run took, if they explain it; else 0 */
    const struct time_node *mostly_in; /* a named callee; may be NULL */
};

static inline double cause_gap(const struct cause *cause)
{
    return cause->ns[BAD] - cause->ns[GOOD];
}

/* A GArray of struct cause, which point into the tree. `gap` is BAD's wall time less GOOD's. The
 * causes that go its way come first, the largest first, and then the others likewise. */
GArray *causes_find(const time_tree *tree, double gap);

#endif
