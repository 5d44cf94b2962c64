/* Chooses what a picture shows of a graph. */
#ifndef ODDRANK_RENDER_SELECTION_H
#define ODDRANK_RENDER_SELECTION_H

#include "graphs/cstg/odd_ranks.h"
#include "graphs/render/chains.h"

/* What an edge has to tell, from least to most. */
enum edge_interest {
    EDGE_PLAIN,   /* in a diff, equal or within noise */
    EDGE_POLLING, /* differs by polling alone */
    EDGE_CHANGED,
};

struct chosen_edge {
    const struct cstg_edge *edge;
    const odd_ranks *odd; /* may be NULL */
    enum edge_interest interest;
    bool is_shown;
};

typedef struct selection {
    GArray *edges;    /* of struct chosen_edge: all but those of start-up frames, best first */
    bool *shows_node; /* by index */
    size_t shown_count;
    size_t notable_count; /* edges that have odd ranks, or are above EDGE_PLAIN */
    size_t shown_notable_count;
    size_t omitted_lone_nodes;
    struct chain_place *chains; /* by node */
    GPtrArray *odd;             /* owns the edges' odd ranks */
} selection;

/* Hides start-up frames. If more than `most_edges` remain, takes the largest and the most telling
 * ones, each with a path that leads to it and one that leads on; for a diff, only those that
 * differ. An edge within a chain of unnamed frames is not counted; see chains.h. */
selection *selection_new(const cstg *graph, size_t most_edges);

void selection_free(selection *chosen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection, selection_free)

static inline struct chosen_edge *selection_edge(const selection *chosen, guint index)
{
    return &g_array_index(chosen->edges, struct chosen_edge, index);
}

#endif
