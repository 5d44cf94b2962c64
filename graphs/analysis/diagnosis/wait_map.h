/* The wait-for graph at the size of a picture. No rank is in two nodes. */
#ifndef ODDRANK_DIAGNOSIS_WAIT_MAP_H
#define ODDRANK_DIAGNOSIS_WAIT_MAP_H

#include "graphs/analysis/diagnosis/verdict.h"

struct wait_node {
    rankset *ranks;
    const struct wait_group *wait; /* NULL if they do not wait, or not all alike */
    const struct place *place;     /* of ranks that do not wait; NULL if they have no record */
    bool is_in_cycle;              /* these come first, and each waits for the next */
};

/* Of struct wait_node: the cycle, the first `most` wait groups, and the ranks they wait for. */
GArray *wait_map_new(const profile *job, const struct verdict *verdict, size_t most);

/* Whether some of `from` wait for some of `to`, leaving out the waits of the cycle. */
bool wait_map_leads(const struct wait_node *from, const struct wait_node *to);

#endif
