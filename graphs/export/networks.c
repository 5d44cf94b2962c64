/* The stack trace graph, for tools that analyse networks. */
#include <inttypes.h>

#include "graphs/base/text.h"
#include "graphs/cstg/names.h"
#include "graphs/cstg/read.h"
#include "graphs/export/export.h"
#include "graphs/render/gexf.h"

static void write_data(FILE *stream, const char *key, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fprintf(stream, "<data key=\"%s\">%s</data>", key, escaped);
}

static void write_graphml(const cstg *graph, FILE *stream)
{
    static const char *const keys[][3] = {
        {"metric", "graph", "string"}, {"unit", "graph", "string"},    {"ranks", "graph", "string"},
        {"label", "node", "string"},   {"startup", "node", "boolean"}, {"weight", "edge", "long"},
    };
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        fprintf(stream, "  <key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n",
                keys[i][0], keys[i][1], keys[i][0], keys[i][2]);
    g_autofree char *ranks = rankset_format(graph->ranks);
    fputs("  <graph edgedefault=\"directed\">\n    ", stream);
    write_data(stream, "metric", graph->metric.name);
    write_data(stream, "unit", cstg_unit_words[graph->metric.unit]);
    write_data(stream, "ranks", ranks);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        g_autofree char *label = node_name_to_text(node->name);
        fprintf(stream, "\n    <node id=\"n%u\">", i);
        write_data(stream, "label", label);
        write_data(stream, "startup", node->startup ? "true" : "false");
        fputs("</node>", stream);
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        fprintf(stream,
                "\n    <edge source=\"n%u\" target=\"n%u\"><data key=\"weight\">%" PRId64
                "</data></edge>",
                edge->caller->index, edge->callee->index, edge->weight.total);
    }
    fputs("\n  </graph>\n</graphml>\n", stream);
}

static gboolean export_graph(const struct export_request *request,
                             void (*write)(const cstg *graph, FILE *stream), FILE *stream,
                             GError **error)
{
    g_autoptr(cstg) graph =
        cstg_from_profile(request->job, request->metric->name, request->nodes, error);
    if (graph)
        write(graph, stream);
    return graph != NULL;
}

gboolean export_gexf(const struct export_request *request, FILE *stream, GError **error)
{
    return export_graph(request, gexf_write, stream, error);
}

gboolean export_graphml(const struct export_request *request, FILE *stream, GError **error)
{
    return export_graph(request, write_graphml, stream, error);
}
