#include "graphs/export/export.h"
#include "graphs/analysis/footprint/mica.h"
#include "graphs/analysis/functions/drawings.h"
#include "graphs/analysis/traffic/csv.h"
#include "graphs/base/error.h"
#include "graphs/base/outputs.h"
#include "graphs/io/load.h"
#include "tools/common/command.h"

static struct {
    char *format;
    char *output;
    char *ranks;
    char *function;
    char *metric;
    char *nodes;
    gboolean per_rank;
} given;

static gboolean write_call_graph(const profile *job, const char *path, GError **error)
{
    return call_graph_write(job, given.function, path, error);
}

static gboolean write_flow_graph(const profile *job, const char *path, GError **error)
{
    return given.function ? flow_graph_write(job, given.function, path, error)
                          : graphs_fail(error, GRAPHS_ERROR_USAGE, "cfg needs --function NAME");
}

enum trait {
    TAKES_FUNCTION = 1 << 0,
    TAKES_NODES = 1 << 1,
    TAKES_PER_RANK = 1 << 2,
    HOLDS_ALL_METRICS = 1 << 3,
    VIEWERS_ADD = 1 << 4,
};

/* A format has one of the two writers. */
static const struct format {
    const char *name;
    gboolean (*write)(const profile *job, const char *path, GError **error);
    const char *purpose;
    unsigned traits;
    export_writer *write_metrics;
} formats[] = {
    {"folded", NULL, "Folded stacks, for flame graphs and speedscope", TAKES_NODES | VIEWERS_ADD,
     export_folded},
    {"callgrind", NULL, "A profile for KCachegrind and callgrind_annotate",
     HOLDS_ALL_METRICS | VIEWERS_ADD, export_callgrind},
    {"gexf", NULL, "The stack trace graph over time, for Gephi", TAKES_NODES, export_gexf},
    {"graphml", NULL, "The stack trace graph, for NetworkX and other graph tools", TAKES_NODES,
     export_graphml},
    {"csv", NULL, "A table of metrics by stack", TAKES_NODES | TAKES_PER_RANK | HOLDS_ALL_METRICS,
     export_csv},
    {"matrix", matrices_write, "A folder of CSV: rank by rank, and thread by thread", 0, NULL},
    {"mica", mica_write, "A folder of footprints, in the files that MICA writes", 0, NULL},
    {"callgraph", write_call_graph, "The static call graph as DOT, with what was never called",
     TAKES_FUNCTION, NULL},
    {"cfg", write_flow_graph, "A function's control-flow graph as DOT", TAKES_FUNCTION, NULL},
    {0},
};

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &given.format, "One of the formats above", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output, "Where to write it", "PATH"},
    {"function", 0, 0, G_OPTION_ARG_FILENAME, &given.function,
     "The function to draw, or to start from", "NAME"},
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &given.metric,
     "Such as bytes, time or samples; without it, all that the format holds, or calls", "NAME"},
    {"nodes", 0, 0, G_OPTION_ARG_FILENAME, &given.nodes,
     "Tell frames apart by function (the default), or by call site", "functions|sites"},
    {"per-rank", 0, 0, G_OPTION_ARG_NONE, &given.per_rank, "A row of CSV for each rank", NULL},
    {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &given.ranks, "Only these ranks, such as 0-3,8", "LIST"},
    {0},
};

static gboolean take_options(char ***arguments, GError **error)
{
    g_autoptr(GString) summary = g_string_new(
        "Writes what was measured in another tool's format.\n"
        "SOURCE is an output folder, a job's folder, a record or a merged profile.\n\nFormats:");
    for (const struct format *format = formats; format->name; format++)
        g_string_append_printf(summary, "\n  %-10s %s", format->name, format->purpose);
    const struct command_usage usage = {.operands = "SOURCE",
                                        .summary = summary->str,
                                        .options = options,
                                        .least_operands = 1,
                                        .most_operands = 1};
    return command_parse(arguments, &usage, error) &&
           ((given.format && given.output) ||
            graphs_fail(error, GRAPHS_ERROR_USAGE,
                        "give --format FORMAT and -o PATH; see oddrank export --help"));
}

static const struct format *find_format(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct format *format = formats; format->name; format++) {
        if (g_str_equal(format->name, name))
            return format;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", format->name);
    }
    (void)graphs_fail(error, GRAPHS_ERROR_USAGE, "there is no format \"%s\"; choose from %s", name,
                      known->str);
    return NULL;
}

static gboolean check_options(const struct format *format, GError **error)
{
    const char *refused = given.function && !(format->traits & TAKES_FUNCTION)   ? "--function"
                          : given.metric && !format->write_metrics               ? "--metric"
                          : given.nodes && !(format->traits & TAKES_NODES)       ? "--nodes"
                          : given.per_rank && !(format->traits & TAKES_PER_RANK) ? "--per-rank"
                                                                                 : NULL;
    if (refused)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s takes no %s", format->name, refused);
    return !given.nodes || cstg_word_index(cstg_nodes_words, given.nodes) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "--nodes takes functions or sites, not \"%s\"",
                       given.nodes);
}

static gboolean write_metrics(const struct format *format, const profile *job, GError **error)
{
    struct export_request request = {.job = job,
                                     .nodes = given.nodes
                                                  ? cstg_word_index(cstg_nodes_words, given.nodes)
                                                  : CSTG_NODES_FUNCTIONS,
                                     .per_rank = given.per_rank};
    if (given.metric || !(format->traits & HOLDS_ALL_METRICS)) {
        request.metric = profile_choose_metric(
            job, given.metric ? given.metric : profile_usual_metric(job), error);
        if (!request.metric)
            return FALSE;
        if (profile_series_count(request.metric) == 0)
            command_say("%s: has no values of %s", profile_folder(job), request.metric->name);
        if (format->traits & VIEWERS_ADD && !export_adds_up(request.metric))
            command_say("%s does not add up along a stack; disregard the sums that a viewer shows",
                        request.metric->name);
    }
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = outputs_open(files, given.output, error);
    return stream && format->write_metrics(&request, stream, error) && outputs_commit(files, error);
}

int command_export(char ***arguments, GError **error)
{
    const struct format *format =
        take_options(arguments, error) ? find_format(given.format, error) : NULL;
    if (!format || !check_options(format, error) || !profile_check_output(given.output, error))
        return EXIT_ERROR;
    g_autoptr(rankset) only = given.ranks ? rankset_parse(given.ranks, error) : NULL;
    if (given.ranks && !only)
        return EXIT_ERROR;
    g_autoptr(profile) job = profile_load((*arguments)[0], only, error);
    if (!job)
        return EXIT_ERROR;
    for (const char *const *note = profile_notes(job); *note; note++)
        command_say("%s", *note);
    gboolean written =
        format->write ? format->write(job, given.output, error) : write_metrics(format, job, error);
    return written ? 0 : EXIT_ERROR;
}
