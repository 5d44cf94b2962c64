/* Chains of unnamed frames, each of which a picture draws as one box. In a chain, a frame is drawn
 * with no callee but the next, and the next with no other caller. */
#ifndef ODDRANK_RENDER_CHAINS_H
#define ODDRANK_RENDER_CHAINS_H

#include "graphs/cstg/cstg.h"

struct chain_place {
    const struct cstg_node *first; /* of the node's chain, which may be the node alone */
    const struct cstg_node *last;  /* these two are only set for the first */
    size_t length;
};

/* A place for each node by its index, for g_free(). `drawn` holds edges of the graph. */
struct chain_place *chains_find(const cstg *graph, const GPtrArray *drawn);

/* Whether the edge lies within a box. */
static inline bool chains_hide(const struct chain_place *places, const struct cstg_edge *edge)
{
    return places[edge->callee->index].first != edge->callee;
}

#endif
