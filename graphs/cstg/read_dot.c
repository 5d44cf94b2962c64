#include "graphs/base/inputs.h"
#include "graphs/cstg/read.h"

#include "config.h"
#include "graphs/base/error.h"
#include "graphs/cstg/combine.h"

#include <cgraph.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

struct source {
    FILE *stream;
    int failure; /* an errno */
    bool is_binary;
    bool has_begun;
};

/* cgraph's callbacks take no context. */
static GString *complaints;
static GHashTable *percent_names;

static int note_complaint(char *text)
{
    g_string_append(complaints, text);
    return 0;
}

/* cgraph takes a name that starts with % for one of its own, and forgets it after parsing. */
static void note_name(void *state, int kind, void *object)
{
    AgIdDisc.idregister(state, kind, object);
    if (kind == AGNODE && agnameof(object)[0] == '%')
        g_hash_table_insert(percent_names, object, g_strdup(agnameof(object)));
}

/* cgraph takes it for a letter of the word that follows. */
static size_t drop_byte_order_mark(char *text, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t size = sizeof mark - 1;
    if (length < size || memcmp(text, mark, size) != 0)
        return length;
    memmove(text, text + size, length - size);
    return length - size;
}

/* Up to one byte past a brace, which the scanner needs to see. Since Graphviz 13, it drops what it
 * has read beyond the end of a graph. */
static size_t read_to_brace(FILE *stream, char *buffer, size_t size)
{
    size_t length = 0;
    for (int byte; length < size && (length < 2 || buffer[length - 2] != '}') &&
                   (byte = getc_unlocked(stream)) != EOF;)
        buffer[length++] = (char)byte;
    return length;
}

static int read_piece(void *channel, char *buffer, int size)
{
    struct source *source = channel;
    if (source->is_binary || source->failure)
        return 0;
    size_t length = read_to_brace(source->stream, buffer, (size_t)size);
    if (ferror(source->stream))
        source->failure = errno;
    if (!source->has_begun)
        length = drop_byte_order_mark(buffer, length);
    source->has_begun = true;
    source->is_binary = memchr(buffer, '\0', length);
    return source->is_binary ? 0 : (int)length;
}

static const char *attribute(void *object, const char *name)
{
    const char *value = agget(object, (char *)name);
    return value ? value : "";
}

static struct cstg_node *take_node(cstg *graph, Agnode_t *node)
{
    const char *name = g_hash_table_lookup(percent_names, node);
    return cstg_node(graph, name ? name : agnameof(node));
}

/* "FROM-TO"; all 0 for any other text. */
static struct span parse_span(const char *text)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    struct span span;
    bool is_sound = g_strv_length(ends) == 2 &&
                    g_ascii_string_to_signed(ends[0], 10, 0, INT64_MAX - 1, &span.from, NULL) &&
                    g_ascii_string_to_signed(ends[1], 10, span.from + 1, INT64_MAX, &span.to, NULL);
    return is_sound ? span : (struct span){0};
}

static void read_header(cstg *graph, Agraph_t *dot)
{
    const char *metric = attribute(dot, "metric");
    if (!*metric)
        return;
    graph->metric =
        (struct cstg_metric){g_intern_string(metric),
                             cstg_word_index(cstg_unit_words, attribute(dot, "unit")),
                             cstg_word_index(cstg_combine_words, attribute(dot, "combine")),
                             g_str_equal(attribute(dot, "depends_on_timing"), "true"),
                             0,
                             0};
    g_ascii_string_to_signed(attribute(dot, "sample_ns"), 10, 1, INT64_MAX,
                             &graph->metric.sample_ns, NULL);
    g_ascii_string_to_signed(attribute(dot, "sample_weight"), 10, 1, UINT32_MAX,
                             &graph->metric.sample_weight, NULL);
    graph->node_kind = cstg_word_index(cstg_nodes_words, attribute(dot, "nodes"));
    graph->ranks = rankset_parse(attribute(dot, "ranks"), NULL);
    graph->span = parse_span(attribute(dot, "span"));
}

static gboolean parse_weight(const char *text, int64_t *weight, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    return g_ascii_string_to_signed(bare, 10, INT64_MIN, INT64_MAX, weight, error);
}

/* Ranks' parts that do not come to the total were edited apart from it, and the total holds. */
static gboolean add_weight(cstg *graph, struct tally *tally, int64_t total, const char *by_rank)
{
    enum record_combine how = graph->metric.combine;
    struct tally parts = {0};
    if (graph->ranks && !(tally_parse_runs(&parts, by_rank) && tally_total_runs(&parts, how) &&
                          parts.total == total))
        cstg_forget_ranks(graph);
    gboolean fits =
        tally_add_total(tally, total, how) && (!graph->ranks || tally_add_runs(tally, &parts, how));
    tally_clear(&parts);
    return fits;
}

static gboolean read_edge(cstg *graph, Agedge_t *dot, const char *path, GError **error)
{
    struct cstg_edge *edge =
        cstg_edge(graph, take_node(graph, agtail(dot)), take_node(graph, aghead(dot)));
    const char *label = attribute(dot, "label");
    int64_t weight, waiting;
    g_autoptr(GError) cause = NULL;
    if (!parse_weight(label, &weight, &cause)) {
        if (cause->code == G_NUMBER_PARSER_ERROR_OUT_OF_BOUNDS)
            return cstg_fail_overflow(edge, path, error);
        g_autofree char *ends = cstg_edge_describe(edge);
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: the label of %s is \"%.40s\"; every edge needs an integer label",
                           path, ends, label);
    }
    gboolean fits = add_weight(graph, &edge->weight, weight, attribute(dot, "by_rank"));
    if (parse_weight(attribute(dot, cstg_waiting_word(&graph->metric, false)), &waiting, NULL))
        fits &= add_weight(graph, &edge->waiting, waiting,
                           attribute(dot, cstg_waiting_word(&graph->metric, true)));
    return fits || cstg_fail_overflow(edge, path, error);
}

static cstg *convert(Agraph_t *dot, const char *path, GError **error)
{
    g_autoptr(cstg) graph = cstg_new();
    read_header(graph, dot);
    for (Agnode_t *node = agfstnode(dot); node; node = agnxtnode(dot, node)) {
        take_node(graph, node)->startup = g_str_equal(attribute(node, "startup"), "true");
        for (Agedge_t *edge = agfstout(dot, node); edge; edge = agnxtout(dot, edge))
            if (!read_edge(graph, edge, path, error))
                return NULL;
    }
    return g_steal_pointer(&graph);
}

/* An open comment or quote after the last graph is no error to the parser, which would take the
 * next file for the rest of it. */
static bool parser_is_idle(void)
{
    Agraph_t *probe = agmemread("digraph {}");
    if (probe)
        agclose(probe);
    return probe;
}

static gboolean check_ending(const struct source *source, bool has_graph, const char *path,
                             GError **error)
{
    errno = source->failure;
    if (source->failure)
        return graphs_fail_errno(error, path, "read");
    const char *way_out = "tracerSum makes a graph of a record or a text collection";
    if (source->is_binary)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: not a DOT file in UTF-8; %s", path,
                           way_out);
    if (complaints->len > 0) {
        const char *cause = complaints->str;
        cause += g_str_has_prefix(cause, "Error: ") ? strlen("Error: ") : 0;
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: not DOT, or cut short (%.*s); %s",
                           path, (int)MIN(strcspn(cause, "\n"), 120), cause, way_out);
    }
    if (!parser_is_idle())
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: ends inside a comment or a string",
                           path);
    return has_graph || graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: holds no graph", path);
}

static cstg *read_graphs(struct source *source, const char *path, GError **error)
{
    Agiodisc_t input = AgIoDisc;
    input.afread = read_piece;
    Agiddisc_t names = AgIdDisc;
    names.idregister = note_name;
    Agdisc_t discipline = AgDefaultDisc;
    discipline.io = &input;
    discipline.id = &names;

    g_autoptr(cstg) sum = NULL;
    for (Agraph_t *dot; (dot = agread(source, &discipline));) {
        /* The parser returns what it had of a graph that it gave up on. */
        g_autoptr(cstg) graph = complaints->len ? cstg_new() : convert(dot, path, error);
        agclose(dot);
        g_hash_table_remove_all(percent_names);
        if (!graph || (sum && !cstg_add(sum, graph, path, error)))
            return NULL;
        if (!sum)
            sum = g_steal_pointer(&graph);
        if (complaints->len)
            break;
    }
    if (!check_ending(source, sum != NULL, path, error) || !cstg_finish(sum, path, error))
        return NULL;
    return g_steal_pointer(&sum);
}

cstg *cstg_read_dot(const char *path, GError **error)
{
    inputs_note(path);
    struct source source = {.stream = fopen(path, "re")};
    if (!source.stream) {
        graphs_set_errno(error, path, "read");
        return NULL;
    }
    complaints = g_string_new(NULL);
    percent_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* Warnings too are refused: "label=1e3" would otherwise be read as 1. */
    agusererrf previous = agseterrf(note_complaint);
#if HAVE_AGREADLINE /* Since Graphviz 13, each graph's lines are counted from 1. */
    agreadline(1);
#endif

    cstg *graph = read_graphs(&source, path, error);

    agseterrf(previous);
    g_hash_table_unref(percent_names);
    g_string_free(complaints, TRUE);
    fclose(source.stream);
    return graph;
}
