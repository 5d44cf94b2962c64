/* Not agwrite(): it spreads an edge over several lines, which scripts written for the original
 * tools do not expect, and writes long names that agread() then refuses. */
#include "graphs/render/dot.h"

#include "graphs/cstg/odd_ranks.h"

#include <inttypes.h>

enum {
    LONGEST_PIECE = 4096, /* Graphviz reads no more than 16 kB of a string in one piece */
    WIDEST_PEN = 21,
};

static void write_string(FILE *stream, const char *text)
{
    putc('"', stream);
    for (const char *piece = text; *text; text++) {
        /* Some versions of Graphviz drop a newline that stands alone in a piece. */
        if (text - piece >= LONGEST_PIECE && text[-1] != '\n' && *text != '\n' &&
            (*text & 0xc0) != 0x80) {
            fputs("\\\n", stream);
            piece = text;
        }
        if (text[0] == '\\' && text[1] == '\\')
            putc(*text++, stream);
        else if (*text == '"' || (*text == '\\' && (!text[1] || text[1] == '"' || text[1] == '\n')))
            putc('\\', stream);
        putc(*text, stream);
    }
    putc('"', stream);
}

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " [%s=", name);
    write_string(stream, value);
    putc(']', stream);
}

static void write_header(const cstg *graph, FILE *stream)
{
    const struct cstg_metric *metric = &graph->metric;
    if (!metric->name)
        return;
    fputs("graph", stream);
    write_attribute(stream, "metric", metric->name);
    write_attribute(stream, "unit", cstg_unit_words[metric->unit]);
    write_attribute(stream, "combine", cstg_combine_words[metric->combine]);
    if (metric->depends_on_timing)
        write_attribute(stream, "depends_on_timing", "true");
    if (graph->node_kind)
        write_attribute(stream, "nodes", cstg_nodes_words[graph->node_kind]);
    if (graph->ranks) {
        g_autofree char *ranks = rankset_format(graph->ranks);
        write_attribute(stream, "ranks", ranks);
    }
    fputs(";\n", stream);
}

static void write_nodes(const cstg *graph, FILE *stream)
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
        fputs("  ", stream);
        write_string(stream, node->name);
        if (node->side != CSTG_BOTH)
            fprintf(stream, " [color = %s]", node->side == CSTG_ONLY_FIRST ? "green" : "red");
        if (node->startup)
            write_attribute(stream, "startup", "true");
        putc('\n', stream);
    }
}

static void write_runs(FILE *stream, const char *name, const struct tally *tally)
{
    if (!tally->runs)
        return;
    g_autofree char *runs = tally_format_runs(tally);
    write_attribute(stream, name, runs);
}

static void write_edge(const cstg *graph, const struct cstg_edge *edge, uint64_t heaviest,
                       FILE *stream)
{
    int64_t weight = edge->weight.total;
    const char *color = !graph->is_diff || weight == 0 ? "gray" : weight > 0 ? "green" : "red";
    fputs("  ", stream);
    write_string(stream, edge->caller->name);
    fputs(" -> ", stream);
    write_string(stream, edge->callee->name);
    fprintf(stream, " [label=%" PRId64 "] [penwidth=%d] [color=%s]", weight,
            1 + (int)((WIDEST_PEN - 1) * cstg_log_share(weight, heaviest)), color);
    write_runs(stream, "by_rank", &edge->weight);
    if (edge->polls.has_total) {
        fprintf(stream, " [polls=%" PRId64 "]", edge->polls.total);
        write_runs(stream, "polls_by_rank", &edge->polls);
    }
    g_autoptr(odd_ranks) odd = odd_ranks_find(graph, edge);
    if (odd) {
        g_autofree char *ranks = rankset_format(odd->ranks);
        write_attribute(stream, "odd_ranks", ranks);
    }
    fputs(";\n", stream);
}

void dot_write(const cstg *graph, FILE *stream)
{
    uint64_t heaviest = 0;
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        heaviest = MAX(heaviest, cstg_magnitude(edge->weight.total));
    }
    fputs("digraph trace {\n", stream);
    write_header(graph, stream);
    fputs("node [shape=box];\n", stream);
    write_nodes(graph, stream);
    for (guint i = 0; i < graph->edges->len; i++)
        write_edge(graph, graph->edges->pdata[i], heaviest, stream);
    fputs("}\n", stream);
}
