/* Chooses what a picture shows of a graph. */
#ifndef ODDRANK_RENDER_SELECTION_H
#define ODDRANK_RENDER_SELECTION_H

#include "graphs/cstg/odd_ranks.h"

/* What an edge has to tell, from least to most. */
enum edge_interest {
    EDGE_PLAIN,   /* in a diff, equal */
    EDGE_POLLING, /* differs by polling alone */
    EDGE_CHANGED,
    EDGE_STRIKING, /* has odd ranks, or is in only one side of a diff of exact counts */
};

struct chosen_edge {
    const struct cstg_edge *edge;
    odd_ranks *odd; /* may be NULL */
    enum edge_interest interest;
    bool is_shown;
};

typedef struct selection {
    GArray *edges;    /* of struct chosen_edge: all but those of start-up frames, best first */
    bool *shows_node; /* by index */
    size_t shown_count;
    size_t notable_count; /* edges above EDGE_PLAIN */
    size_t shown_notable_count;
    size_t omitted_lone_nodes;
} selection;

/* Hides start-up frames. If more than `most_edges` remain, takes the best ones, each with a path
 * that leads to it and one that leads on; for a diff, only those that differ. */
selection *selection_new(const cstg *graph, size_t most_edges);

void selection_free(selection *chosen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection, selection_free)

#endif
