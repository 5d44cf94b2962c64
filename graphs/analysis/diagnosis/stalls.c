#include "graphs/analysis/diagnosis/stalls.h"

#include "graphs/analysis/diagnosis/loops.h"

enum { MOST_STALLS = 16 };

static bool is_cycle(const GArray *graph, const GArray *knot)
{
    return waits_node(graph, g_array_index(knot, uint32_t, 0))->edges->len > 0;
}

static enum stall_kind kind_of(const struct facts *facts, const GArray *knot)
{
    uint32_t index = g_array_index(knot, uint32_t, 0);
    if (is_cycle(facts->graph, knot))
        return STALL_CYCLE;
    if (index >= facts->count)
        return waits_node(facts->graph, index)->kind == NODE_COLLECTIVE ? STALL_COLLECTIVE
                                                                        : STALL_UNRECORDED;
    const struct rank_state *state = &facts->states[index];
    return (state->call || state->unrecorded_call) && state->fate != FATE_STOPPED ? STALL_LIBRARY
                                                                                  : STALL_RANK;
}

/* For each node, the longest wait of a rank for it, directly or through nodes that are no rank. */
static uint64_t *measure_waits(const struct facts *facts)
{
    uint64_t *waited = g_new0(uint64_t, facts->graph->len);
    for (uint32_t i = 0; i < facts->graph->len; i++) {
        const struct node *node = waits_node(facts->graph, i);
        uint64_t ns = i < facts->count ? facts->states[i].idle_ns : waited[i];
        for (guint e = 0; e < node->edges->len; e++)
            waited[waits_edge(node, e)->to] = MAX(waited[waits_edge(node, e)->to], ns);
    }
    return waited;
}

static int compare_stalls(const void *first, const void *second)
{
    const struct stall *a = first, *b = second;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->idle_ns != b->idle_ns)
        return a->idle_ns > b->idle_ns ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

GArray *stalls_find(const struct facts *facts)
{
    g_autofree uint64_t *waited = measure_waits(facts);
    GArray *stalls = g_array_new(false, false, sizeof(struct stall));
    for (guint i = 0; i < facts->knots->len; i++) {
        const GArray *knot = facts->knots->pdata[i];
        struct stall stall = {knot, UINT32_MAX, kind_of(facts, knot), UINT64_MAX, 0};
        for (guint n = 0; n < knot->len; n++) {
            uint32_t node = g_array_index(knot, uint32_t, n);
            stall.node = MIN(stall.node, node);
            stall.waited_ns = MIN(stall.waited_ns, waited[node]);
            if (node < facts->count)
                stall.idle_ns = MAX(stall.idle_ns, facts->states[node].idle_ns);
        }
        /* Ranks that talk to each other seem to form a cycle if they are seen at different times.
         */
        bool is_passing = stall.kind == STALL_CYCLE && stall.idle_ns < STALL_NS;
        if ((stall.waited_ns >= STALL_NS && !is_passing) ||
            (facts->timed_out && (!facts->loop || facts->loop->odds == LOOP_POSSIBLE)))
            g_array_append_val(stalls, stall);
    }
    g_array_sort(stalls, compare_stalls);
    return g_array_set_size(stalls, MIN(stalls->len, MOST_STALLS));
}

bool stalls_is_deadlock(const struct facts *facts, const GArray *knot)
{
    if (!is_cycle(facts->graph, knot))
        return false;
    /* Records are read one by one, so the waits must be known to have overlapped. */
    uint64_t all_waited_from = 0;
    uint64_t all_waited_until = UINT64_MAX;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(facts->graph, index);
        if (node->kind != NODE_RANK)
            continue;
        const struct rank_state *state = &facts->states[index];
        bool needs_all = path_call_class(facts->job, state->call->path) != RECORD_CALL_WAIT_ANY;
        guint certain = 0;
        for (guint e = 0; e < node->edges->len; e++)
            certain += waits_edge(node, e)->is_certain;
        if (certain < (needs_all ? 1 : node->edges->len) || state->idle_ns < STALL_NS)
            return false;
        all_waited_from = MAX(all_waited_from, state->seen_unix_ns - state->idle_ns);
        all_waited_until = MIN(all_waited_until, state->seen_unix_ns);
    }
    return all_waited_from < all_waited_until;
}

GArray *stalls_list_waits(const struct facts *facts, const struct stall *stall, enum edge_kind kind)
{
    g_autofree bool *is_within = g_new0(bool, facts->graph->len);
    for (guint i = 0; i < stall->knot->len; i++)
        is_within[g_array_index(stall->knot, uint32_t, i)] = true;
    GArray *waits = g_array_new(false, false, sizeof(struct wait));
    for (uint32_t i = 0; i < facts->count; i++) {
        const struct node *node = waits_node(facts->graph, i);
        for (guint e = 0; e < node->edges->len; e++) {
            const struct edge *edge = waits_edge(node, e);
            if (edge->kind == kind && edge->to < facts->count && is_within[edge->to])
                g_array_append_vals(
                    waits, &(struct wait){&facts->states[i], &facts->states[edge->to], edge}, 1);
        }
    }
    return waits;
}

bool stalls_has_wrong_message(const struct facts *facts, const struct stall *stall)
{
    for (guint i = 0; i < stall->knot->len; i++) {
        const struct node *node = waits_node(facts->graph, g_array_index(stall->knot, uint32_t, i));
        for (guint e = 0; e < node->edges->len; e++)
            if (waits_edge(node, e)->supply == SUPPLY_OTHER)
                return true;
    }
    return false;
}
