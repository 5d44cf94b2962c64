/* Tells a rank's role from a fault. A fault shows in one place. A rank that does the I/O, leads a
 * group, lies at a boundary or has more of the work differs in many, or is rank 0 or like it. */
#ifndef ODDRANK_GRAPHS_CSTG_ROLES_H
#define ODDRANK_GRAPHS_CSTG_ROLES_H

#include "graphs/cstg/cstg.h"

/* How the ranks differ on an edge. */
struct deviation {
    int64_t usual;   /* the median */
    rankset *ranks;  /* that do not have it; of samples, that have clearly more */
    rankset *far;    /* those of them that are not even near */
    rankset *absent; /* of samples: the ranks that have none, where chance would give them some */
    double gap;      /* from the usual value to the farthest */
};

/* Leaves in each edge's `ranks` only a few whose role does not explain that they differ there. */
void roles_excuse(const cstg *graph, struct deviation *by_edge);

#endif
