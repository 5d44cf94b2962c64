#include "graphs/cstg/cstg.h"

#include "graphs/base/error.h"
#include "graphs/base/text.h"

#include <math.h>
#include <string.h>

const char *const cstg_nodes_words[] = {"", "functions", "sites", NULL};
const char *const cstg_unit_words[] = {"count", "bytes", "duration", "moment", NULL};
const char *const cstg_combine_words[] = {"sum", "minimum", "maximum", "never", NULL};

unsigned cstg_word_index(const char *const *words, const char *word)
{
    for (unsigned i = 0; words[i]; i++)
        if (g_str_equal(words[i], word))
            return i;
    return 0;
}

gboolean cstg_parse_nodes(const char *text, enum cstg_nodes *kind, GError **error)
{
    return !text || (*kind = cstg_word_index(cstg_nodes_words, text)) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "--nodes takes functions or sites, not \"%s\"",
                       text);
}

static void node_free(void *data)
{
    struct cstg_node *node = data;
    g_free(node->name);
    g_free(node);
}

static void edge_free(void *data)
{
    struct cstg_edge *edge = data;
    tally_clear(&edge->weight);
    tally_clear(&edge->waiting);
    g_free(edge);
}

static guint hash_ends(const void *data)
{
    const struct cstg_edge *edge = data;
    return g_direct_hash(edge->caller) * 0x9e3779b1U + g_direct_hash(edge->callee);
}

static gboolean same_ends(const void *a, const void *b)
{
    const struct cstg_edge *left = a, *right = b;
    return left->caller == right->caller && left->callee == right->callee;
}

cstg *cstg_new(void)
{
    cstg *graph = g_new0(cstg, 1);
    graph->nodes = g_ptr_array_new_with_free_func(node_free);
    graph->edges = g_ptr_array_new_with_free_func(edge_free);
    graph->node_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    graph->edge_by_ends = g_hash_table_new(hash_ends, same_ends);
    return graph;
}

void cstg_free(cstg *graph)
{
    if (!graph)
        return;
    g_hash_table_unref(graph->node_by_name);
    g_hash_table_unref(graph->edge_by_ends);
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->edges);
    rankset_free(graph->ranks);
    g_free(graph);
}

struct cstg_node *cstg_find_node(const cstg *graph, const char *name)
{
    return g_hash_table_lookup(graph->node_by_name, name);
}

struct cstg_node *cstg_node(cstg *graph, const char *name)
{
    struct cstg_node *node = cstg_find_node(graph, name);
    if (!node) {
        node = g_new(struct cstg_node, 1);
        *node =
            (struct cstg_node){.name = g_strdup(name), .index = graph->nodes->len, .since = NAN};
        g_ptr_array_add(graph->nodes, node);
        g_hash_table_insert(graph->node_by_name, node->name, node);
    }
    return node;
}

struct cstg_edge *cstg_edge(cstg *graph, struct cstg_node *caller, struct cstg_node *callee)
{
    struct cstg_edge fresh = {.caller = caller, .callee = callee, .since = NAN};
    struct cstg_edge *edge = g_hash_table_lookup(graph->edge_by_ends, &fresh);
    if (!edge) {
        edge = g_memdup2(&fresh, sizeof fresh);
        g_ptr_array_add(graph->edges, edge);
        g_hash_table_add(graph->edge_by_ends, edge);
    }
    return edge;
}

static void forget_runs(struct tally *tally)
{
    g_clear_pointer(&tally->runs, g_array_unref);
    tally->settled = 0;
}

void cstg_forget_ranks(cstg *graph)
{
    g_clear_pointer(&graph->ranks, rankset_free);
    for (guint i = 0; i < graph->edges->len; i++) {
        struct cstg_edge *edge = graph->edges->pdata[i];
        forget_runs(&edge->weight);
        forget_runs(&edge->waiting);
    }
}

static int compare_nodes(const void *a, const void *b)
{
    const struct cstg_node *const *left = a, *const *right = b;
    return strcmp((*left)->name, (*right)->name);
}

static int compare_edges(const void *a, const void *b)
{
    const struct cstg_edge *left = *(struct cstg_edge *const *)a;
    const struct cstg_edge *right = *(struct cstg_edge *const *)b;
    if (left->caller != right->caller)
        return (int)left->caller->index - (int)right->caller->index;
    return (int)left->callee->index - (int)right->callee->index;
}

gboolean cstg_finish(cstg *graph, const char *origin, GError **error)
{
    g_ptr_array_sort(graph->nodes, compare_nodes);
    for (guint i = 0; i < graph->nodes->len; i++)
        ((struct cstg_node *)graph->nodes->pdata[i])->index = i;
    g_ptr_array_sort(graph->edges, compare_edges);
    for (guint i = 0; i < graph->edges->len; i++) {
        struct cstg_edge *edge = graph->edges->pdata[i];
        if (!tally_settle(&edge->weight, graph->metric.combine) ||
            !tally_settle(&edge->waiting, graph->metric.combine))
            return cstg_fail_overflow(edge, origin, error);
    }
    return TRUE;
}

char *cstg_edge_describe(const struct cstg_edge *edge)
{
    g_autofree char *ends =
        g_strdup_printf("\"%s\" -> \"%s\"", edge->caller->name, edge->callee->name);
    g_autofree char *printable = text_printable(ends);
    return text_abridged(printable, 160);
}

gboolean cstg_fail_overflow(const struct cstg_edge *edge, const char *origin, GError **error)
{
    g_autofree char *ends = cstg_edge_describe(edge);
    return graphs_fail(error, GRAPHS_ERROR_LIMIT, "%s: the weight of %s overflows 64 bits", origin,
                       ends);
}

double cstg_log_share(int64_t weight, uint64_t heaviest)
{
    uint64_t size = cstg_magnitude(weight);
    return size > 1 && heaviest > 1 ? log((double)size) / log((double)heaviest) : 0;
}
