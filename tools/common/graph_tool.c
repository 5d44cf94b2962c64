#include "config.h"

#include "tools/common/graph_tool.h"

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/cstg/combine.h"
#include "graphs/cstg/read.h"
#include "tools/common/formats_option.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

static struct {
    char *formats;
    char *ranks;
    char *nodes;
    int most_edges;
    int layout_seconds;
    gboolean version;
} given = {.most_edges = 80, .layout_seconds = 30};

/* Text is taken as a file name, which GLib passes on whatever the locale. */
static const GOptionEntry common_options[] = {
    {"formats", 'T', 0, G_OPTION_ARG_FILENAME, &given.formats,
     "Write these of dot, gexf, pdf, ps, svg and png", "LIST"},
    {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &given.ranks, "Count only these ranks, such as 0-3,8",
     "LIST"},
    {"nodes", 0, 0, G_OPTION_ARG_FILENAME, &given.nodes,
     "A node for each function, or for each call site", "functions|sites"},
    {"max-edges", 0, 0, G_OPTION_ARG_INT, &given.most_edges, "Prune pictures to N edges (80)", "N"},
    {"layout-timeout", 0, 0, G_OPTION_ARG_INT, &given.layout_seconds,
     "Give up on pictures after this long (30)", "SECONDS"},
    {"version", 0, 0, G_OPTION_ARG_NONE, &given.version, "Show the version", NULL},
    {0},
};

static gboolean take_options(graph_tool *tool, char **formats, GError **error)
{
    if (!*formats)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "-T needs a list such as dot,svg");
    for (char **format = formats; *format; format++)
        if (!graph_files_knows_format(g_strstrip(*format)))
            return graphs_fail(error, GRAPHS_ERROR_USAGE,
                               "-T: no format \"%s\"; there are dot, gexf, pdf, ps, svg and png",
                               *format);
    if (!cstg_parse_nodes(given.nodes, &tool->node_kind, error))
        return FALSE;
    if (given.most_edges < 1 || given.layout_seconds < 1)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s must be at least 1",
                           given.most_edges < 1 ? "--max-edges" : "--layout-timeout");
    tool->files.formats = (const char *const *)formats;
    tool->files.most_edges = (size_t)given.most_edges;
    tool->files.layout_seconds = (unsigned)given.layout_seconds;
    return command_parse_ranks(given.ranks, &tool->ranks, error);
}

static gboolean run_job(graph_tool *tool, graph_tool_job *job, GError **error)
{
    g_autoptr(cstg) graph = job(tool, error);
    if (!graph)
        return FALSE;
    const char *prefix = tool->files.prefix;
    if (!*prefix || g_str_has_suffix(prefix, "/"))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "the prefix \"%s\" names no file; try \"%sgraph\"", prefix, prefix);
    g_autofree char *pruning = NULL;
    if (!graph_files_write(graph, &tool->files, &pruning, error))
        return FALSE;
    if (pruning)
        command_say("the picture is pruned, %s; --max-edges sets its size", pruning);
    return TRUE;
}

static gboolean run(char **argv, const struct graph_tool_usage *usage, graph_tool_job *job,
                    GError **error)
{
    g_auto(GStrv) arguments = g_strdupv(argv);
    formats_option_spell_out(arguments);
    g_autofree char *closing =
        g_strdup_printf("Without -T, it writes %s. See also: man %s", usage->formats, usage->name);
    if (!command_take_options(&arguments, &usage->command, common_options, closing, error))
        return FALSE;
    if (given.version) {
        printf("%s (%s) %s\n", usage->name, PACKAGE_NAME, PACKAGE_VERSION);
        return TRUE;
    }
    g_auto(GStrv) formats = g_strsplit(given.formats ? given.formats : usage->formats, ",", -1);
    graph_tool tool = {.operands = arguments};
    gboolean is_done = command_check_operands(arguments, &usage->command, error) &&
                       take_options(&tool, formats, error) && run_job(&tool, job, error);
    rankset_free(tool.ranks);
    return is_done;
}

int graph_tool_main(char **argv, const struct graph_tool_usage *usage, graph_tool_job *job)
{
    setlocale(LC_CTYPE, "");
    g_set_prgname(usage->name);
    command_speaker = usage->name;
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(GError) error = NULL;
    if (run(argv, usage, job, &error))
        return 0;
    command_say("%s", error->message);
    return EXIT_ERROR;
}

static cstg *view_nodes(const graph_tool *tool, cstg *graph, const char *origin, GError **error)
{
    if (!graph || !tool->node_kind || graph->node_kind == tool->node_kind)
        return graph;
    g_autoptr(cstg) original = graph;
    if (tool->node_kind == CSTG_NODES_FUNCTIONS)
        return cstg_fold_sites(original, origin, error);
    if (original->node_kind != CSTG_NODES_FUNCTIONS)
        return g_steal_pointer(&original);
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                "%s: has functions and no sites; make it with tracerSum --nodes sites", origin);
    return NULL;
}

cstg *graph_tool_view(const graph_tool *tool, cstg *graph, const char *origin, GError **error)
{
    if (graph && tool->ranks) {
        g_autoptr(cstg) whole = graph;
        graph = cstg_narrow(whole, tool->ranks, origin, error);
    }
    return view_nodes(tool, graph, origin, error);
}

/* What a graph tells apart. */
struct detail {
    enum cstg_nodes node_kind;
    rankset *ranks;
};

static bool keeps_detail(const graph_tool *tool, const cstg *sum, const struct detail *detail)
{
    g_autoptr(rankset) lost =
        detail->ranks && sum->ranks ? rankset_difference(detail->ranks, sum->ranks) : NULL;
    bool is_folded =
        sum->node_kind != detail->node_kind &&
        (tool->node_kind == CSTG_NODES_FUNCTIONS || detail->node_kind == CSTG_NODES_SITES);
    return !is_folded && (!detail->ranks || (lost && rankset_count(lost) == 0));
}

/* Fills `detail` from the input that is the file `output`, if that is not NULL. */
static cstg *add_files(const graph_tool *tool, char *const *paths, int count, const char *output,
                       struct detail *detail, GError **error)
{
    g_autoptr(cstg) sum = cstg_new();
    bool had_ranks = false, had_span = false;
    for (int i = 0; i < count; i++) {
        cstg *stored = cstg_read_dot(paths[i], error);
        if (stored && output && inputs_are_same_file(paths[i], output)) {
            rankset_free(detail->ranks);
            *detail = (struct detail){stored->node_kind, rankset_copy(stored->ranks)};
        }
        g_autoptr(cstg) part = view_nodes(tool, stored, paths[i], error);
        if (!part || !cstg_add(sum, part, paths[i], error))
            return NULL;
        had_ranks |= part->ranks != NULL;
        had_span |= cstg_is_of_span(part);
    }
    const char *origin = count == 1 ? paths[0] : "the sum";
    if (!cstg_finish(sum, origin, error))
        return NULL;
    if (had_ranks && !sum->ranks)
        command_say("some inputs do not tell ranks apart, so the sum does not either");
    if (had_span && !cstg_is_of_span(sum))
        command_say(
            "the inputs do not make one span of a run, so graphDiff will not scale the sum");
    /* Ranks are chosen last, since a file may hold none of them. */
    return graph_tool_view(tool, g_steal_pointer(&sum), origin, error);
}

cstg *graph_tool_read(const graph_tool *tool, char *path, GError **error)
{
    return add_files(tool, &path, 1, NULL, NULL, error);
}

cstg *graph_tool_sum(const graph_tool *tool, char *const *paths, int count, GError **error)
{
    g_autofree char *output = g_strconcat(tool->files.prefix, ".dot", NULL);
    struct detail detail = {0};
    cstg *sum = add_files(tool, paths, count, output, &detail, error);
    if (sum && keeps_detail(tool, sum, &detail))
        inputs_allow_update(output);
    rankset_free(detail.ranks);
    return sum;
}
