/* The wait-for graph. Its nodes are the ranks, and between them a node for each set of ranks that
 * is waited for as a whole, so that the graph grows no faster than the job. */
#ifndef ODDRANK_DIAGNOSIS_WAITS_H
#define ODDRANK_DIAGNOSIS_WAITS_H

#include "graphs/analysis/diagnosis/messages.h"
#include "plugin/record/format_epochs.h"

/* Of a wait for more requests or ranks, the first few tell enough. It keeps all-to-all jobs linear.
 */
enum { WAITS_EDGE_LIMIT = 64 };

enum node_kind {
    NODE_RANK,       /* these come first, in the order of the states */
    NODE_COLLECTIVE, /* waits for the members that have not entered it */
    NODE_ANY_MEMBER, /* waits for any one member */
    NODE_UNRECORDED, /* the ranks that have no record */
};

enum edge_kind {
    EDGE_RECEIVE,
    EDGE_SEND,
    EDGE_COLLECTIVE,
    EDGE_ONE_SIDED,
    EDGE_LOCK, /* a guess: see locks.h */
    EDGE_MEMBER,
    EDGE_BUFFER, /* for the receiver of a buffered send */
    EDGE_JOIN,
    /* These have an epoch. */
    EDGE_HOLDER,     /* the holder's lock */
    EDGE_PARTNER,    /* the waiter's access or exposure */
    EDGE_START,      /* the waiter's starts */
    EDGE_PARTITIONS, /* the sender's */
};

struct edge {
    uint32_t to;
    enum edge_kind kind;
    enum supply supply;                       /* for a receive */
    bool is_certain;                          /* the wait cannot end before `to` makes progress */
    const struct record_arguments *arguments; /* NULL for EDGE_MEMBER */
    profile_path_id path;                     /* of the call that has those arguments */
    profile_path_id poll; /* the one that asks for it, in a loop of polls; else PROFILE_ROOT */
    const struct record_epoch *epoch;
};

/* The call in which the rank waits for the edge, which may be NULL. */
static inline profile_path_id waits_call(const struct rank_state *waiter, const struct edge *edge)
{
    return edge && edge->poll ? edge->poll : waiter->call->path;
}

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
