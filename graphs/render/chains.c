#include "graphs/render/chains.h"

#include "graphs/cstg/names.h"

struct links {
    size_t callers, callees;
    const struct cstg_edge *in, *out; /* any one of them */
};

/* An outermost frame stays apart, so that an edge is left to show the chain's weight. */
static bool is_link(const struct links *nodes, const struct cstg_edge *edge)
{
    const struct links *caller = &nodes[edge->caller->index];
    return caller->callers > 0 && caller->callees == 1 && nodes[edge->callee->index].callers == 1 &&
           node_name_is_unnamed(edge->caller->name) && node_name_is_unnamed(edge->callee->name);
}

struct chain_place *chains_find(const cstg *graph, const GPtrArray *drawn)
{
    g_autofree struct links *nodes = g_new0(struct links, graph->nodes->len + 1);
    for (guint i = 0; i < drawn->len; i++) {
        const struct cstg_edge *edge = drawn->pdata[i];
        nodes[edge->caller->index].callees++;
        nodes[edge->caller->index].out = edge;
        nodes[edge->callee->index].callers++;
        nodes[edge->callee->index].in = edge;
    }
    struct chain_place *places = g_new(struct chain_place, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++)
        places[i] = (struct chain_place){graph->nodes->pdata[i], graph->nodes->pdata[i], 1};
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (!nodes[i].in || is_link(nodes, nodes[i].in))
            continue;
        for (const struct cstg_edge *edge = nodes[i].out; edge && is_link(nodes, edge);
             edge = nodes[edge->callee->index].out) {
            places[edge->callee->index].first = places[i].first;
            places[i].last = edge->callee;
            places[i].length++;
        }
    }
    return places;
}
