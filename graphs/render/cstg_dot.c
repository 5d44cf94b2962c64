#include "graphs/render/cstg_dot.h"

#include "graphs/cstg/odd_ranks.h"
#include "graphs/render/dot.h"
#include "graphs/render/span_words.h"

#include <inttypes.h>

enum { WIDEST_PEN = 21 };

static void write_span(dot_writer *dot, const char *name, struct span span)
{
    if (span.to)
        dot_set(dot, "%s=\"%" PRId64 "-%" PRId64 "\"", name, span.from, span.to);
}

static void write_header(const cstg *graph, dot_writer *dot)
{
    const struct cstg_metric *metric = &graph->metric;
    if (!metric->name)
        return;
    dot_defaults(dot, "graph", NULL);
    dot_set_text(dot, "metric", metric->name);
    dot_set_text(dot, "unit", cstg_unit_words[metric->unit]);
    dot_set_text(dot, "combine", cstg_combine_words[metric->combine]);
    if (metric->depends_on_timing)
        dot_set_text(dot, "depends_on_timing", "true");
    if (metric->sample_ns)
        dot_set(dot, "sample_ns=%" PRId64, metric->sample_ns);
    if (metric->sample_weight > 1)
        dot_set(dot, "sample_weight=%" PRId64, metric->sample_weight);
    if (graph->node_kind)
        dot_set_text(dot, "nodes", cstg_nodes_words[graph->node_kind]);
    if (graph->ranks) {
        g_autofree char *ranks = rankset_format(graph->ranks);
        dot_set_text(dot, "ranks", ranks);
    }
    write_span(dot, graph->is_diff ? "first_span" : "span", graph->span);
    write_span(dot, "second_span", graph->second_span);
    g_autofree char *spans = span_words_describe(graph);
    if (spans) {
        g_autofree char *comment = g_strconcat(spans, "; " SPAN_WORDS_FOLDED, NULL);
        dot_set_text(dot, "comment", comment);
    }
}

static void write_nodes(const cstg *graph, dot_writer *dot)
{
    g_autofree bool *has_edge = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        has_edge[edge->caller->index] = has_edge[edge->callee->index] = true;
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        if (has_edge[i] && node->side == CSTG_BOTH && !node->startup)
            continue;
        dot_node(dot, "%s", node->name);
        if (node->side != CSTG_BOTH)
            dot_set(dot, "color = %s", node->side == CSTG_ONLY_FIRST ? "green" : "red");
        if (node->startup)
            dot_set_text(dot, "startup", "true");
    }
}

static void write_runs(dot_writer *dot, const char *name, const struct tally *tally)
{
    if (!tally->runs)
        return;
    g_autofree char *runs = tally_format_runs(tally);
    dot_set_text(dot, name, runs);
}

static void write_edge(const cstg *graph, const struct cstg_edge *edge, const odd_ranks *odd,
                       uint64_t heaviest, dot_writer *dot)
{
    int64_t weight = edge->weight.total;
    const char *color = !graph->is_diff || weight == 0 ? "gray" : weight > 0 ? "green" : "red";
    dot_node(dot, "%s", edge->caller->name);
    dot_to(dot, "%s", edge->callee->name);
    dot_set(dot, "label=%" PRId64, weight);
    dot_set(dot, "penwidth=%d", 1 + (int)((WIDEST_PEN - 1) * cstg_log_share(weight, heaviest)));
    dot_set(dot, "color=%s", color);
    write_runs(dot, "by_rank", &edge->weight);
    if (edge->waiting.has_total) {
        dot_set(dot, "%s=%" PRId64, cstg_waiting_word(&graph->metric, false), edge->waiting.total);
        write_runs(dot, cstg_waiting_word(&graph->metric, true), &edge->waiting);
    }
    if (odd) {
        g_autofree char *ranks = rankset_format(odd->ranks);
        dot_set_text(dot, "odd_ranks", ranks);
    }
}

void cstg_dot_write(const cstg *graph, FILE *stream)
{
    uint64_t heaviest = 0;
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        heaviest = MAX(heaviest, cstg_magnitude(edge->weight.total));
    }
    dot_writer *dot = dot_new("trace", DOT_CLASSIC, stream);
    write_header(graph, dot);
    dot_defaults(dot, "node", "shape=box");
    write_nodes(graph, dot);
    g_autoptr(GPtrArray) odd = odd_ranks_find(graph);
    for (guint i = 0; i < graph->edges->len; i++)
        write_edge(graph, graph->edges->pdata[i], odd->pdata[i], heaviest, dot);
    dot_finish(dot);
}
