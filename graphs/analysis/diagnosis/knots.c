#include "graphs/analysis/diagnosis/knots.h"

static GArray *indices_new(void)
{
    return g_array_new(false, false, sizeof(uint32_t));
}

static uint32_t index_at(const GArray *indices, guint position)
{
    return g_array_index(indices, uint32_t, position);
}

/* Tarjan's algorithm, with a stack of its own since a chain of waits may be as long as the job. */
struct search {
    const GArray *graph;
    struct mark {
        uint32_t order; /* from 1; 0 until it is visited */
        uint32_t lowest;
        uint32_t next_edge;
        bool is_placed;
        bool leads_out;
        bool is_waited_for;
    } * marks;
    uint32_t visited;
    GArray *trail;
    GArray *unplaced;
    GPtrArray *knots;
};

static void visit(struct search *search, uint32_t node)
{
    search->marks[node].order = search->marks[node].lowest = ++search->visited;
    g_array_append_val(search->trail, node);
    g_array_append_val(search->unplaced, node);
}

static void place_component(struct search *search, uint32_t root)
{
    g_autoptr(GArray) component = indices_new();
    bool leads_out = false;
    uint32_t node;
    do {
        node = index_at(search->unplaced, search->unplaced->len - 1);
        g_array_set_size(search->unplaced, search->unplaced->len - 1);
        g_array_append_val(component, node);
        search->marks[node].is_placed = true;
        leads_out |= search->marks[node].leads_out;
    } while (node != root);
    if (!leads_out && search->marks[root].is_waited_for)
        g_ptr_array_add(search->knots, g_steal_pointer(&component));
}

static void advance(struct search *search)
{
    uint32_t index = index_at(search->trail, search->trail->len - 1);
    const struct node *node = waits_node(search->graph, index);
    struct mark *mark = &search->marks[index];
    for (; mark->next_edge < node->edges->len; mark->next_edge++) {
        uint32_t to = waits_edge(node, mark->next_edge)->to;
        if (!search->marks[to].order) {
            visit(search, to);
            return;
        }
        if (search->marks[to].is_placed)
            mark->leads_out = true;
        else
            mark->lowest = MIN(mark->lowest, search->marks[to].lowest);
    }
    g_array_set_size(search->trail, search->trail->len - 1);
    if (mark->lowest == mark->order)
        place_component(search, index);
}

GPtrArray *knots_find(const GArray *graph)
{
    g_autofree struct mark *marks = g_new0(struct mark, graph->len);
    g_autoptr(GArray) trail = indices_new();
    g_autoptr(GArray) unplaced = indices_new();
    struct search search = {
        graph, marks,    0,
        trail, unplaced, g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (uint32_t i = 0; i < graph->len; i++)
        for (uint32_t e = 0; e < waits_node(graph, i)->edges->len; e++)
            marks[waits_edge(waits_node(graph, i), e)->to].is_waited_for = true;
    for (uint32_t i = 0; i < graph->len; i++) {
        if (!marks[i].order)
            visit(&search, i);
        while (trail->len)
            advance(&search);
    }
    return search.knots;
}

uint32_t *knots_distances(const GArray *graph, const GArray *ends)
{
    g_autoptr(GPtrArray) waiters = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    uint32_t *distances = g_new(uint32_t, graph->len);
    for (uint32_t i = 0; i < graph->len; i++) {
        g_ptr_array_add(waiters, indices_new());
        distances[i] = UINT32_MAX;
    }
    for (uint32_t i = 0; i < graph->len; i++)
        for (uint32_t e = 0; e < waits_node(graph, i)->edges->len; e++)
            g_array_append_val(waiters->pdata[waits_edge(waits_node(graph, i), e)->to], i);

    g_autoptr(GArray) queue = indices_new();
    g_array_append_vals(queue, ends->data, ends->len);
    for (guint i = 0; i < ends->len; i++)
        distances[index_at(ends, i)] = 0;
    for (guint next = 0; next < queue->len; next++) {
        uint32_t node = index_at(queue, next);
        const GArray *of_node = waiters->pdata[node];
        for (guint i = 0; i < of_node->len; i++) {
            uint32_t waiter = index_at(of_node, i);
            if (distances[waiter] == UINT32_MAX) {
                distances[waiter] = distances[node] + 1;
                g_array_append_val(queue, waiter);
            }
        }
    }
    return distances;
}

GArray *knots_cycle(const GArray *graph, uint32_t start)
{
    GArray *cycle = indices_new();
    g_array_append_val(cycle, start);
    g_autofree uint32_t *distances = knots_distances(graph, cycle);
    for (uint32_t at = start;;) {
        const struct node *node = waits_node(graph, at);
        uint32_t nearest = UINT32_MAX;
        for (uint32_t e = 0; e < node->edges->len; e++) {
            uint32_t to = waits_edge(node, e)->to;
            if (distances[to] < nearest) {
                nearest = distances[to];
                at = to;
            }
        }
        if (nearest == UINT32_MAX)
            return g_array_set_size(cycle, 0);
        if (at == start)
            return cycle;
        g_array_append_val(cycle, at);
    }
}
