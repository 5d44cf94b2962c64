#include "graphs/cstg/combine.h"

#include "graphs/base/error.h"
#include "graphs/cstg/moved_sites.h"
#include "graphs/cstg/names.h"

#include <math.h>

/* Takes `ranks`. */
static cstg *new_like(const cstg *model, rankset *ranks)
{
    cstg *graph = cstg_new();
    graph->metric = model->metric;
    graph->node_kind = model->node_kind;
    graph->ranks = ranks;
    graph->span = model->span;
    return graph;
}

static struct cstg_node *copy_node(cstg *graph, const struct cstg_node *model, const char *name)
{
    struct cstg_node *node = cstg_node(graph, name);
    node->startup |= model->startup;
    node->since = fmin(node->since, model->since);
    return node;
}

/* `copies` holds the node of `graph` for each node of the model's. */
static struct cstg_edge *copy_ends(cstg *graph, const struct cstg_edge *model,
                                   struct cstg_node *const *copies)
{
    struct cstg_edge *edge =
        cstg_edge(graph, copies[model->caller->index], copies[model->callee->index]);
    edge->since = fmin(edge->since, model->since);
    return edge;
}

static gboolean add_tally(const cstg *sum, struct tally *tally, const struct tally *part)
{
    return (!part->has_total || tally_add_total(tally, part->total, sum->metric.combine)) &&
           (!sum->ranks || tally_add_runs(tally, part, sum->metric.combine));
}

/* With `folds`, all the sites of a function become one node. */
static gboolean add_graph(cstg *sum, const cstg *part, bool folds, const char *origin,
                          GError **error)
{
    g_autofree struct cstg_node **copies = g_new(struct cstg_node *, part->nodes->len + 1);
    for (guint i = 0; i < part->nodes->len; i++) {
        const struct cstg_node *node = part->nodes->pdata[i];
        g_autofree char *function = folds ? node_name_function(node->name) : NULL;
        copies[i] = copy_node(sum, node, folds ? function : node->name);
    }
    for (guint i = 0; i < part->edges->len; i++) {
        const struct cstg_edge *model = part->edges->pdata[i];
        struct cstg_edge *edge = copy_ends(sum, model, copies);
        if (!add_tally(sum, &edge->weight, &model->weight) ||
            !add_tally(sum, &edge->waiting, &model->waiting))
            return cstg_fail_overflow(edge, origin, error);
    }
    return TRUE;
}

/* Checks that `part` fits `whole`, and has `whole` take over what only `part` states. */
static gboolean agree(cstg *whole, const cstg *part, const char *origin, GError **error)
{
    if (whole->metric.name && part->metric.name && whole->metric.name != part->metric.name)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: its metric is %.80s, but that of the graph before it is %.80s; "
                           "give tracerSum the same --metric for both",
                           origin, part->metric.name, whole->metric.name);
    if (whole->node_kind && part->node_kind && whole->node_kind != part->node_kind)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: its nodes are %s, but those of the graph before it are %s; "
                           "add --nodes functions",
                           origin, cstg_nodes_words[part->node_kind],
                           cstg_nodes_words[whole->node_kind]);
    if (!whole->metric.name)
        whole->metric = part->metric;
    whole->metric.sample_ns = MAX(whole->metric.sample_ns, part->metric.sample_ns);
    whole->metric.sample_weight = MAX(whole->metric.sample_weight, part->metric.sample_weight);
    if (!whole->node_kind)
        whole->node_kind = part->node_kind;
    return TRUE;
}

/* Equal spans stay, as for the graphs of several ranks, and neighbours join. */
static struct span join_spans(struct span a, struct span b)
{
    bool fit = (a.from == b.from && a.to == b.to) || a.to == b.from || b.to == a.from;
    return a.to && b.to && fit ? (struct span){MIN(a.from, b.from), MAX(a.to, b.to)}
                               : (struct span){0};
}

gboolean cstg_add(cstg *sum, const cstg *part, const char *origin, GError **error)
{
    bool is_first = !sum->metric.name && sum->edges->len == 0;
    sum->span = is_first ? part->span : join_spans(sum->span, part->span);
    if (!agree(sum, part, origin, error))
        return FALSE;
    if (part->ranks && !sum->ranks && sum->edges->len == 0)
        sum->ranks = rankset_new();
    if (sum->ranks && part->ranks)
        rankset_add_all(sum->ranks, part->ranks);
    else if (sum->ranks && part->edges->len > 0)
        cstg_forget_ranks(sum);
    return add_graph(sum, part, false, origin, error);
}

cstg *cstg_fold_sites(const cstg *graph, const char *origin, GError **error)
{
    g_autoptr(cstg) folded = new_like(graph, rankset_copy(graph->ranks));
    folded->node_kind = CSTG_NODES_FUNCTIONS;
    if (!add_graph(folded, graph, true, origin, error) || !cstg_finish(folded, origin, error))
        return NULL;
    return g_steal_pointer(&folded);
}

static gboolean narrow_edge(cstg *narrow, const struct cstg_edge *model, const char *origin,
                            GError **error)
{
    struct tally weight = {0};
    gboolean fits = tally_narrow(&weight, &model->weight, narrow->ranks, narrow->metric.combine);
    if (weight.runs) {
        struct cstg_edge *edge =
            cstg_edge(narrow, copy_node(narrow, model->caller, model->caller->name),
                      copy_node(narrow, model->callee, model->callee->name));
        edge->weight = weight;
        fits &=
            tally_narrow(&edge->waiting, &model->waiting, narrow->ranks, narrow->metric.combine);
    }
    return fits || cstg_fail_overflow(model, origin, error);
}

cstg *cstg_narrow(const cstg *graph, const rankset *only, const char *origin, GError **error)
{
    if (!graph->ranks) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: does not tell ranks apart; only records and their graphs do", origin);
        return NULL;
    }
    g_autoptr(cstg) narrow = new_like(graph, rankset_intersection(only, graph->ranks));
    if (rankset_count(narrow->ranks) == 0) {
        g_autofree char *present = rankset_describe(graph->ranks, 8);
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: has none of the ranks asked for, only %s", origin, present);
        return NULL;
    }
    for (guint i = 0; i < graph->edges->len; i++)
        if (!narrow_edge(narrow, graph->edges->pdata[i], origin, error))
            return NULL;
    return cstg_finish(narrow, origin, error) ? g_steal_pointer(&narrow) : NULL;
}

static gboolean subtract_from(struct tally *tally, const struct tally *other)
{
    struct tally before = *tally;
    *tally = (struct tally){0};
    gboolean fits = tally_subtract(tally, &before, other);
    tally_clear(&before);
    return fits;
}

/* Finds or adds the diff's node for each node of `second`, and notes which side has it. */
static struct cstg_node **pair_nodes(cstg *diff, const cstg *first, const cstg *second)
{
    for (guint i = 0; i < diff->nodes->len; i++)
        ((struct cstg_node *)diff->nodes->pdata[i])->side = CSTG_ONLY_FIRST;
    g_autoptr(GPtrArray) names = moved_sites_rename(first, second);
    struct cstg_node **copies = g_new(struct cstg_node *, second->nodes->len + 1);
    for (guint i = 0; i < second->nodes->len; i++) {
        const struct cstg_node *node = second->nodes->pdata[i];
        const char *name = names->pdata[i];
        bool is_shared = cstg_find_node(first, name);
        copies[i] = copy_node(diff, node, name);
        copies[i]->side = is_shared ? CSTG_BOTH : CSTG_ONLY_SECOND;
        struct node_site site;
        if (is_shared && !g_str_equal(name, node->name) && node_name_split_site(node->name, &site))
            copies[i]->second_line = site.line;
    }
    return copies;
}

static cstg *subtract(const cstg *first, const cstg *second, const char *origin, GError **error)
{
    g_autoptr(cstg) diff = cstg_new();
    if (!cstg_add(diff, first, origin, error) || !agree(diff, second, origin, error))
        return NULL;
    for (guint i = 0; i < diff->edges->len; i++) {
        struct cstg_edge *edge = diff->edges->pdata[i];
        edge->first_weight = edge->weight.total;
    }
    g_autofree struct cstg_node **copies = pair_nodes(diff, first, second);
    for (guint i = 0; i < second->edges->len; i++) {
        const struct cstg_edge *model = second->edges->pdata[i];
        struct cstg_edge *edge = copy_ends(diff, model, copies);
        edge->second_weight = model->weight.total;
        if (!subtract_from(&edge->weight, &model->weight) ||
            !subtract_from(&edge->waiting, &model->waiting)) {
            cstg_fail_overflow(edge, origin, error);
            return NULL;
        }
    }
    if (!first->ranks || !second->ranks || !rankset_equal(first->ranks, second->ranks) ||
        diff->metric.combine != RECORD_COMBINE_SUM)
        cstg_forget_ranks(diff);
    diff->is_diff = true;
    diff->second_span = second->span;
    return cstg_finish(diff, origin, error) ? g_steal_pointer(&diff) : NULL;
}

/* The graph's weights at the same rate over a shorter time. */
static cstg *shorten(const cstg *graph, double length, const char *origin, GError **error)
{
    double share = length / span_length(graph->span);
    g_autoptr(cstg) shorter = new_like(graph, rankset_copy(graph->ranks));
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *model = graph->edges->pdata[i];
        struct cstg_edge *edge =
            cstg_edge(shorter, copy_node(shorter, model->caller, model->caller->name),
                      copy_node(shorter, model->callee, model->callee->name));
        if (!tally_scale(&edge->weight, &model->weight, share) ||
            !tally_scale(&edge->waiting, &model->waiting, share)) {
            cstg_fail_overflow(edge, origin, error);
            return NULL;
        }
    }
    return cstg_finish(shorter, origin, error) ? g_steal_pointer(&shorter) : NULL;
}

cstg *cstg_diff(const cstg *first, const cstg *second, const char *origin, GError **error)
{
    double lengths[] = {span_length(first->span), span_length(second->span)};
    if (!cstg_is_of_span(first) || !cstg_is_of_span(second) || lengths[0] == lengths[1])
        return subtract(first, second, origin, error);
    bool is_first_longer = lengths[0] > lengths[1];
    g_autoptr(cstg) shorter =
        shorten(is_first_longer ? first : second, MIN(lengths[0], lengths[1]), origin, error);
    if (!shorter)
        return NULL;
    return is_first_longer ? subtract(shorter, second, origin, error)
                           : subtract(first, shorter, origin, error);
}
