#include "graphs/render/boxes.h"

#include "graphs/render/words.h"

#define GRAY "\"#57606a\""

enum { RANGES_SHOWN = 4, LONGEST_TEXT = 90 };

static void take_text(dot_writer *dot, char *text)
{
    dot_text(dot, text, LONGEST_TEXT);
    g_free(text);
}

dot_writer *boxes_begin(const char *title, const char *outcome, const char *headline)
{
    dot_writer *dot = dot_new("report", DOT_SPACES, NULL);
    dot_defaults(dot, "node",
                 "fontname=Helvetica fontsize=11 shape=box style=\"rounded,filled\" color=" GRAY);
    dot_defaults(dot, "edge", "fontname=Helvetica fontsize=10 arrowsize=0.8 color=" GRAY);
    dot_defaults(dot, "graph",
                 "fontname=Helvetica fontsize=12 labelloc=t pad=0.3 size=\"150,150\"");
    dot_label(dot, DOT_HTML);
    dot_markup(dot, "<font point-size=\"16\"><b>%s</b></font><br/>", title);
    take_text(dot, g_strdup_printf("%s: %s", outcome, headline));
    dot_markup(dot, "<br/>&nbsp;");
    return dot;
}

void box_begin(dot_writer *dot, guint number, const rankset *ranks, enum box_look look)
{
    static const char *const looks[] = {
        [BOX_PLAIN] = "fillcolor=\"#f6f8fa\"",
        [BOX_IN_MPI] = "fillcolor=\"#ddf4ff\"",
        [BOX_SUSPECT] = ("fillcolor=\"#ffebe9\" " BOXES_ALARM),
    };
    dot_node(dot, "n%u", number);
    dot_set(dot, "%s", looks[look]);
    dot_label(dot, DOT_HTML);
    dot_markup(dot,
               "<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\"><tr><td colspan=\"2\"><b>");
    take_text(dot, rankset_describe(ranks, RANGES_SHOWN));
    dot_markup(dot, "%s</b></td></tr>", look == BOX_SUSPECT ? " (suspect)" : "");
}

void box_add_frame(dot_writer *dot, const struct profile_frame *frame)
{
    dot_markup(dot, "<tr><td align=\"left\">");
    take_text(dot, words_function(frame));
    dot_markup(dot, "</td><td align=\"right\"><font point-size=\"9\" color=" GRAY ">");
    take_text(dot, words_location(frame));
    dot_markup(dot, "</font></td></tr>");
}

void box_add_remark(dot_writer *dot, char *text)
{
    dot_markup(dot, "<tr><td colspan=\"2\"><i>");
    take_text(dot, text);
    dot_markup(dot, "</i></td></tr>");
}

void box_end(dot_writer *dot)
{
    dot_markup(dot, "</table>");
}

void boxes_add_aside(dot_writer *dot, char *text)
{
    dot_node(dot, "aside");
    dot_set(dot, "shape=none style=solid");
    dot_label(dot, DOT_HTML);
    take_text(dot, text);
}

void boxes_add_arrow(dot_writer *dot, guint from, guint to, const char *attributes)
{
    dot_node(dot, "n%u", from);
    dot_to(dot, "n%u", to);
    dot_set(dot, "%s", attributes);
}
