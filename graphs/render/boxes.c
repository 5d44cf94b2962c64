#include "graphs/render/boxes.h"

#include "graphs/base/text.h"
#include "graphs/render/layout.h"
#include "graphs/render/words.h"

#define GRAY "\"#57606a\""

enum { RANGES_SHOWN = 4, LONGEST_TEXT = 90 };

static void take_text(GString *dot, char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *abridged = text_abridged(printable, LONGEST_TEXT);
    g_autofree char *escaped = layout_escape(abridged);
    /* Graphviz refuses an empty label. */
    g_string_append(dot, *g_strstrip(abridged) ? escaped : "&nbsp;");
    g_free(text);
}

GString *boxes_begin(const report *found, const char *title)
{
    GString *dot = g_string_new(
        "digraph report {\n"
        "node [fontname=Helvetica fontsize=11 shape=box style=\"rounded,filled\" color=" GRAY "];\n"
        "edge [fontname=Helvetica fontsize=10 arrowsize=0.8 color=" GRAY "];\n"
        "graph [fontname=Helvetica fontsize=12 labelloc=t pad=0.3 size=\"150,150\""
        " label=<<font point-size=\"16\"><b>");
    g_string_append_printf(dot, "%s</b></font><br/>", title);
    take_text(dot, g_strdup_printf("%s: %s", outcome_name(found->verdict->outcome),
                                   found->verdict->headline));
    return g_string_append(dot, "<br/>&nbsp;>];\n");
}

char *boxes_end(GString *dot)
{
    return g_string_free(g_string_append(dot, "}\n"), false);
}

void box_begin(GString *dot, guint number, const rankset *ranks, enum box_look look)
{
    static const char *const looks[] = {
        [BOX_PLAIN] = "fillcolor=\"#f6f8fa\"",
        [BOX_IN_MPI] = "fillcolor=\"#ddf4ff\"",
        [BOX_SUSPECT] = "fillcolor=\"#ffebe9\" " BOXES_ALARM,
    };
    g_string_append_printf(dot,
                           "n%u [%s label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">"
                           "<tr><td colspan=\"2\"><b>",
                           number, looks[look]);
    take_text(dot, rankset_describe(ranks, RANGES_SHOWN));
    g_string_append(dot, look == BOX_SUSPECT ? " (suspect)</b></td></tr>" : "</b></td></tr>");
}

void box_add_frame(GString *dot, const struct profile_frame *frame)
{
    g_string_append(dot, "<tr><td align=\"left\">");
    take_text(dot, words_function(frame));
    g_string_append(dot, "</td><td align=\"right\"><font point-size=\"9\" color=" GRAY ">");
    take_text(dot, words_location(frame));
    g_string_append(dot, "</font></td></tr>");
}

void box_add_remark(GString *dot, char *text)
{
    g_string_append(dot, "<tr><td colspan=\"2\"><i>");
    take_text(dot, text);
    g_string_append(dot, "</i></td></tr>");
}

void box_end(GString *dot)
{
    g_string_append(dot, "</table>>];\n");
}

void boxes_add_aside(GString *dot, char *text)
{
    g_string_append(dot, "aside [shape=none style=solid label=<");
    take_text(dot, text);
    g_string_append(dot, ">];\n");
}

void boxes_add_arrow(GString *dot, guint from, guint to, const char *attributes)
{
    g_string_append_printf(dot, "n%u -> n%u [%s];\n", from, to, attributes);
}
