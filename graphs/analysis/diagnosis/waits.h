/* The wait-for graph. Its nodes are the ranks, and between them a node for each set of ranks that
 * is waited for as a whole, so that the graph grows no faster than the job. */
#ifndef ODDRANK_DIAGNOSIS_WAITS_H
#define ODDRANK_DIAGNOSIS_WAITS_H

#include "graphs/analysis/diagnosis/messages.h"

enum node_kind {
    NODE_RANK,       /* these come first, in the order of the states */
    NODE_COLLECTIVE, /* waits for the members that have not entered it */
    NODE_ANY_MEMBER, /* waits for any one member */
    NODE_UNRECORDED, /* the ranks that have no record */
};

enum edge_kind { EDGE_RECEIVE, EDGE_SEND, EDGE_COLLECTIVE, EDGE_ONE_SIDED, EDGE_LOCK, EDGE_MEMBER };

struct edge {
    uint32_t to;
    enum edge_kind kind;
    enum supply supply;                       /* for a receive */
    bool is_certain;                          /* the wait cannot end before `to` makes progress */
    const struct record_arguments *arguments; /* NULL for EDGE_MEMBER */
    profile_path_id path;                     /* of the call that has those arguments */
};

struct node {
    enum node_kind kind;
    uint64_t communicator;
    uint64_t position;
    GArray *edges; /* of struct edge */
};

/* An array of struct node. */
GArray *waits_build(const struct facts *facts);

static inline const struct node *waits_node(const GArray *graph, uint32_t index)
{
    return &g_array_index(graph, struct node, index);
}

static inline const struct edge *waits_edge(const struct node *node, uint32_t index)
{
    return &g_array_index(node->edges, struct edge, index);
}

#endif
