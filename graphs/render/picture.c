#include "graphs/render/picture.h"

#include "graphs/cstg/names.h"
#include "graphs/render/dot.h"
#include "graphs/render/short_name.h"
#include "graphs/render/span_words.h"
#include "graphs/render/widths.h"
#include "graphs/render/words.h"

#include <inttypes.h>
#include <string.h>

#define GREEN "#1a7f37"
#define RED "#cf222e"
#define ORANGE "#d9600a"
#define GRAY "#a0a6ad"
#define DARK_GRAY "#57606a"

enum { LONGEST_DETAIL = 48, LONGEST_CAPTION = 90, MOST_RANGES = 4 };

static void append_value(dot_writer *dot, const cstg *graph, int64_t value, bool with_sign)
{
    dot_markup(dot, "%s", value < 0 ? "−" : with_sign && value > 0 ? "+" : "");
    uint64_t size = cstg_magnitude(value);
    enum record_unit unit = graph->metric.unit;
    if (unit == RECORD_UNIT_DURATION || unit == RECORD_UNIT_MOMENT) {
        static const char *const units[] = {"ns", "µs", "ms", "s", NULL};
        g_autofree char *time = words_scaled((double)size, units);
        dot_markup(dot, "%s", time);
    } else {
        dot_markup(dot, "%" PRIu64 "%s", size, unit == RECORD_UNIT_BYTES ? " B" : "");
    }
}

/* The ")+" that ends a signature in a text collection, and not one in a template's expression. */
static char *find_tag(char *text)
{
    int depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth <= 0 && at[0] == ')' && at[1] == '+' && at[2] != '(' &&
            !(at - text >= 9 && g_str_has_prefix(at - 9, "operator(")))
            return at;
    }
    return NULL;
}

/* Cuts what follows the function off `text`, and returns it: a place, an offset, a tag or NULL. */
static char *cut_detail(char *text, const struct cstg_node *node)
{
    /* A diff may have added primes to the name of a site. */
    g_autofree char *unprimed = g_strdup(text);
    for (size_t end = strlen(unprimed); end > 0 && unprimed[end - 1] == '\'';)
        unprimed[--end] = '\0';
    struct node_site site;
    if (node_name_split_site(unprimed, &site)) {
        text[site.function_length] = '\0';
        return node->second_line ? g_strdup_printf("%s → %u", site.file, node->second_line)
                                 : g_strdup(site.file);
    }
    const char *file = node_name_find_file(text, &site.function_length);
    if (file) {
        text[site.function_length] = '\0';
        return g_strdup(file);
    }
    char *tag = find_tag(text);
    if (!tag || node_name_is_unnamed(text))
        return NULL;
    char *detail = g_strdup(tag + 1);
    tag[1] = '\0';
    return detail;
}

static char *describe_chain(const struct chain_place *chain)
{
    g_autofree char *last = node_name_to_text(chain->last->name);
    return chain->length == 2 ? g_strdup_printf("→ %s", last)
                              : g_strdup_printf("→ %zu more → %s", chain->length - 2, last);
}

static void append_node(dot_writer *dot, const struct chain_place *chain, enum cstg_side side)
{
    const struct cstg_node *node = chain->first;
    g_autofree char *text = node_name_to_text(node->name);
    g_autofree char *detail = NULL;
    g_autofree char *name = NULL;
    if (g_str_has_suffix(text, NODE_MARK_SUFFIX)) {
        name = g_strndup(text, strlen(text) - strlen(NODE_MARK_SUFFIX));
        detail = g_strdup("mark");
    } else if (chain->length > 1) {
        name = g_strdup(text);
        detail = describe_chain(chain);
    } else {
        detail = cut_detail(text, node);
        name = node_name_is_unnamed(text) ? g_strdup(text) : short_name(text);
    }
    dot_node(dot, "n%u", node->index);
    dot_label(dot, DOT_HTML);
    dot_text(dot, name, 48);
    if (detail) {
        dot_markup(dot, "<br/><font point-size=\"9\" color=\"" DARK_GRAY "\">");
        dot_text(dot, detail, LONGEST_DETAIL);
        dot_markup(dot, "</font>");
    }
    if (side == CSTG_ONLY_FIRST)
        dot_set(dot, "color=\"" GREEN "\" fillcolor=\"#dafbe1\" penwidth=2");
    else if (side == CSTG_ONLY_SECOND)
        dot_set(dot, "color=\"" RED "\" fillcolor=\"#ffebe9\" penwidth=2");
    else if (g_str_has_prefix(name, "MPI_"))
        dot_set(dot, "fillcolor=\"#ddf4ff\"");
}

static void append_odd_ranks(dot_writer *dot, const cstg *graph, const struct chosen_edge *choice)
{
    const odd_ranks *odd = choice->odd;
    g_autofree char *ranks = rankset_describe(odd->ranks, MOST_RANGES);
    dot_markup(dot, "<br/><b>%s", ranks);
    if (graph->is_diff && !graph->metric.depends_on_timing) {
        dot_markup(dot, " only</b>");
        return;
    }
    dot_markup(dot, ": ");
    append_value(dot, graph, odd->least, graph->is_diff);
    if (odd->most != odd->least) {
        dot_markup(dot, " to ");
        append_value(dot, graph, odd->most, graph->is_diff);
    }
    dot_markup(dot, "</b><br/>others: ");
    append_value(dot, graph, odd->usual, graph->is_diff);
    if (choice->edge->waiting.has_total)
        dot_markup(dot, "<br/>(%s)",
                   graph->metric.depends_on_timing ? "outside MPI" : "without polls");
}

static void append_both_weights(dot_writer *dot, const cstg *graph, const struct cstg_edge *edge,
                                const char *link)
{
    append_value(dot, graph, edge->first_weight, false);
    dot_markup(dot, "%s", link);
    append_value(dot, graph, edge->second_weight, false);
}

static void append_edge_label(dot_writer *dot, const cstg *graph, const struct chosen_edge *choice)
{
    const struct cstg_edge *edge = choice->edge;
    if (choice->interest != EDGE_PLAIN) {
        dot_markup(dot, "<b>");
        append_value(dot, graph, edge->weight.total, true);
        dot_markup(dot, "</b>");
        if (edge->first_weight != 0 && edge->second_weight != 0) {
            dot_markup(dot, "<br/>");
            append_both_weights(dot, graph, edge, " vs ");
        }
    } else if (graph->is_diff && edge->weight.total != 0) {
        append_both_weights(dot, graph, edge, " ≈ ");
    } else if (graph->is_diff) {
        dot_markup(dot, "= ");
        append_value(dot, graph, edge->first_weight, false);
    } else {
        append_value(dot, graph, edge->weight.total, false);
    }
    if (choice->odd)
        append_odd_ranks(dot, graph, choice);
}

static bool is_dashed(const cstg *graph, const struct chosen_edge *choice)
{
    const struct cstg_edge *edge = choice->edge;
    if (graph->is_diff)
        return choice->interest == EDGE_POLLING;
    return !graph->metric.depends_on_timing && edge->waiting.has_total &&
           edge->waiting.total == edge->weight.total;
}

static void append_edge(dot_writer *dot, const cstg *graph, const selection *chosen,
                        const struct chosen_edge *choice, int width)
{
    const struct cstg_edge *edge = choice->edge;
    const char *color = choice->odd ? ORANGE : NULL;
    if (choice->interest != EDGE_PLAIN)
        color = edge->weight.total > 0 ? GREEN : RED;
    dot_node(dot, "n%u", chosen->chains[edge->caller->index].first->index);
    dot_to(dot, "n%u", edge->callee->index);
    dot_set(dot, "penwidth=%d.%02d", width / 100, width % 100);
    if (color)
        dot_set(dot, "color=\"%s\" fontcolor=\"%s\"", color, color);
    if (is_dashed(graph, choice))
        dot_set(dot, "style=dashed");
    /* The table keeps the text off its line. */
    dot_label(dot, DOT_HTML);
    dot_markup(dot, "<table border=\"0\" cellspacing=\"0\" cellpadding=\"7\"><tr><td>");
    append_edge_label(dot, graph, choice);
    dot_markup(dot, "</td></tr></table>");
}

static void append_edges(dot_writer *dot, const cstg *graph, const selection *chosen)
{
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    g_autofree uint64_t *sizes = g_new(uint64_t, chosen->shown_count + 1);
    for (guint i = 0; i < chosen->edges->len; i++) {
        struct chosen_edge *choice = selection_edge(chosen, i);
        if (!choice->is_shown || chains_hide(chosen->chains, choice->edge))
            continue;
        bool is_equal = graph->is_diff && choice->interest == EDGE_PLAIN;
        sizes[drawn->len] = is_equal ? 0 : cstg_magnitude(choice->edge->weight.total);
        g_ptr_array_add(drawn, choice);
    }
    g_autofree int *widths = widths_find(sizes, drawn->len);
    for (guint i = 0; i < drawn->len; i++)
        append_edge(dot, graph, chosen, drawn->pdata[i], widths[i]);
}

static void append_nodes(dot_writer *dot, const cstg *graph, const selection *chosen)
{
    /* That only one side has a node means nothing if a few samples are all that it has. */
    g_autofree bool *has_change = g_new0(bool, graph->nodes->len + 1);
    for (guint i = 0; i < chosen->edges->len; i++) {
        const struct chosen_edge *choice = selection_edge(chosen, i);
        if (choice->interest != EDGE_PLAIN)
            has_change[choice->edge->caller->index] = has_change[choice->edge->callee->index] =
                true;
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        if (chosen->shows_node[i] && chosen->chains[i].first == node)
            append_node(dot, &chosen->chains[i],
                        has_change[i] || !graph->metric.depends_on_timing ? node->side : CSTG_BOTH);
    }
    if (graph->nodes->len == 0) {
        dot_node(dot, "nothing");
        dot_set(dot, "label=\"No stack was counted.\" shape=none style=solid");
    }
}

char *picture_describe_pruning(const cstg *graph, const selection *chosen)
{
    size_t all = chosen->edges->len, notable = chosen->notable_count;
    if (chosen->shown_count == all && chosen->omitted_lone_nodes == 0)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "showing %zu of %zu edges", chosen->shown_count, all);
    const char *kind = graph->is_diff ? "that differ" : "with odd ranks";
    if (notable > chosen->shown_notable_count)
        g_string_append_printf(text, ", with %zu of the %zu %s", chosen->shown_notable_count,
                               notable, kind);
    else if (notable > 0)
        g_string_append_printf(text, ", with all %zu %s", notable, kind);
    else if (chosen->shown_count < all)
        g_string_append(text, ", the heaviest paths");
    if (chosen->omitted_lone_nodes > 0)
        g_string_append_printf(text, ", without %zu lone nodes", chosen->omitted_lone_nodes);
    return g_string_free(text, FALSE);
}

static void append_key(dot_writer *dot, const char *color, const char *key, const char *meaning,
                       const char *caption)
{
    dot_markup(dot,
               "<tr><td align=\"right\"><font color=\"%s\"><b>%s</b></font>&nbsp;</td>"
               "<td align=\"left\">%s",
               color, key, meaning);
    if (caption)
        dot_text(dot, caption, LONGEST_CAPTION);
    dot_markup(dot, "</td></tr>\n");
}

static void append_weight_key(dot_writer *dot, const cstg *graph)
{
    g_autoptr(GString) meaning = g_string_new(graph->is_diff ? "the difference in " : NULL);
    const char *metric = graph->metric.name ? graph->metric.name : "stacks";
    g_string_append_printf(meaning, "%s along the edge",
                           g_str_equal(metric, "calls") ? "MPI calls and marks" : metric);
    if (graph->ranks) {
        g_autofree char *ranks = rankset_describe(graph->ranks, MOST_RANGES);
        g_string_append_printf(meaning, ", on %s", ranks);
    }
    append_key(dot, DARK_GRAY, "Number, width", "", meaning->str);
}

static void append_legend(dot_writer *dot, const cstg *graph, const selection *chosen,
                          const struct picture_captions *captions)
{
    bool has_dashes = false, has_orange = false, has_moved = false;
    for (guint i = 0; i < chosen->edges->len; i++) {
        const struct chosen_edge *choice = selection_edge(chosen, i);
        if (!choice->is_shown)
            continue;
        has_dashes |= is_dashed(graph, choice);
        has_orange |= choice->odd && choice->interest == EDGE_PLAIN;
        has_moved |= choice->edge->caller->second_line != 0;
    }
    dot_defaults(dot, "graph", NULL);
    dot_label(dot, DOT_HTML);
    dot_markup(dot, "<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">\n"
                    "<tr><td colspan=\"2\"><font point-size=\"16\"><b>");
    dot_text(dot, captions->title, LONGEST_CAPTION);
    dot_markup(dot, "</b></font></td></tr>\n");
    append_weight_key(dot, graph);
    g_autofree char *spans = span_words_describe(graph);
    if (spans) {
        append_key(dot, DARK_GRAY, "Span", spans, NULL);
        append_key(dot, DARK_GRAY, "Folded", SPAN_WORDS_FOLDED, NULL);
    }
    if (graph->is_diff) {
        append_key(dot, GREEN, "Green", "more, or only, in ", captions->first);
        append_key(dot, RED, "Red", "more, or only, in ", captions->second);
        g_autofree char *equal =
            g_strconcat("equal", graph->metric.depends_on_timing ? ", or within noise (≈)" : "",
                        chosen->notable_count ? "" : ": no edge differs", NULL);
        append_key(dot, GRAY, "Gray", equal, NULL);
    }
    if (has_orange)
        append_key(dot, ORANGE, "Orange", "a few ranks differ from their peers", NULL);
    if (has_dashes)
        append_key(dot, DARK_GRAY, "Dashed", "polling alone, which varies with timing", NULL);
    if (has_moved)
        append_key(dot, DARK_GRAY, "Line → line", "the same call, moved by an edit", NULL);
    g_autofree char *pruning = picture_describe_pruning(graph, chosen);
    if (pruning) {
        g_autofree char *meaning = g_strconcat(pruning, "; the .dot file is whole", NULL);
        append_key(dot, DARK_GRAY, "Pruned", meaning, NULL);
    }
    dot_markup(dot, "<tr><td colspan=\"2\" height=\"10\"></td></tr></table>");
}

char *picture_dot(const cstg *graph, const selection *chosen,
                  const struct picture_captions *captions)
{
    dot_writer *dot = dot_new("trace", DOT_SPACES, NULL);
    /* PDF readers and cairo refuse pages of more than 200 inches. */
    dot_defaults(dot, "graph",
                 "fontname=Helvetica fontsize=11 labelloc=t pad=0.3 nodesep=0.3 ranksep=0.35"
                 " size=\"150,150\"");
    dot_defaults(dot, "node",
                 "fontname=Helvetica fontsize=12 shape=box style=\"rounded,filled\" height=0.3"
                 " margin=\"0.1,0.05\" color=\"" DARK_GRAY "\" fillcolor=\"#f6f8fa\"");
    dot_defaults(dot, "edge",
                 "fontname=Helvetica fontsize=10 arrowsize=0.7 color=\"" GRAY "\""
                 " fontcolor=\"" DARK_GRAY "\"");
    append_legend(dot, graph, chosen, captions);
    append_nodes(dot, graph, chosen);
    append_edges(dot, graph, chosen);
    return dot_finish(dot);
}
