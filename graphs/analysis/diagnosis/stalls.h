/* The knots of the wait-for graph that hold a job up. */
#ifndef ODDRANK_DIAGNOSIS_STALLS_H
#define ODDRANK_DIAGNOSIS_STALLS_H

#include "graphs/analysis/diagnosis/waits.h"

/* In the order in which they are likely to be the cause. */
enum stall_kind {
    STALL_RANK, /* one that is outside MPI, stopped or finished */
    STALL_CYCLE,
    STALL_UNRECORDED,
    STALL_COLLECTIVE, /* one that all have entered */
    STALL_LIBRARY,    /* a rank in an MPI call that names no peer */
};

struct stall {
    const GArray *knot; /* of node indices */
    uint32_t node;      /* the lowest of them */
    enum stall_kind kind;
    uint64_t waited_ns; /* the longest that a rank has waited for it directly */
    uint64_t idle_ns;   /* of the rank itself */
};

/* An array of struct stall: the likeliest few of the knots that have been waited for longer than
 * STALL_NS, or of all after a timeout that no endless loop explains. */
GArray *stalls_find(const struct facts *facts);

static inline const struct stall *stall_at(const struct facts *facts, size_t index)
{
    return &g_array_index(facts->stalls, struct stall, index);
}

/* Whether the records prove that the ranks of the knot can never go on. Those of ranks that poll,
 * or have other threads that may call MPI, never do. */
bool stalls_is_deadlock(const struct facts *facts, const GArray *knot);

struct wait {
    const struct rank_state *waiter, *awaited;
    const struct edge *edge;
};

/* An array of struct wait: those of one kind, by any rank, for a rank of the stall. */
GArray *stalls_list_waits(const struct facts *facts, const struct stall *stall,
                          enum edge_kind kind);

/* Whether one of its ranks was sent something else than it waits for, which explains any cycle. */
bool stalls_has_wrong_message(const struct facts *facts, const struct stall *stall);

#endif
