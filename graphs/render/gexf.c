#include "graphs/render/gexf.h"

#include "graphs/cstg/names.h"
#include "graphs/render/span_words.h"

#include <inttypes.h>
#include <math.h>

static void close_element(FILE *stream, double since)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (isfinite(since))
        fprintf(stream, " start=\"%s\"", g_ascii_formatd(number, sizeof number, "%.16g", since));
    fputs("/>\n", stream);
}

void gexf_write(const cstg *graph, FILE *stream)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<gexf xmlns=\"http://www.gexf.net/1.2draft\" version=\"1.2\">\n",
          stream);
    g_autofree char *spans = span_words_describe(graph);
    if (spans)
        fprintf(stream, "  <meta><description>%s; " SPAN_WORDS_FOLDED "</description></meta>\n",
                spans);
    fputs("  <graph mode=\"dynamic\" defaultedgetype=\"directed\" timeformat=\"double\">\n"
          "    <nodes>\n",
          stream);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        g_autofree char *text = node_name_to_text(node->name);
        g_autofree char *label = g_markup_escape_text(text, -1);
        fprintf(stream, "      <node id=\"%u\" label=\"%s\"", i, label);
        close_element(stream, node->since);
    }
    fputs("    </nodes>\n    <edges>\n", stream);
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        fprintf(stream, "      <edge id=\"%u\" source=\"%u\" target=\"%u\" weight=\"%" PRId64 "\"",
                i, edge->caller->index, edge->callee->index, edge->weight.total);
        close_element(stream, edge->since);
    }
    fputs("    </edges>\n  </graph>\n</gexf>\n", stream);
}
