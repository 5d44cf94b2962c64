#include "graphs/export/export.h"
#include "graphs/analysis/analysis.h"
#include "graphs/base/error.h"
#include "graphs/base/outputs.h"
#include "graphs/export/perfetto.h"
#include "graphs/io/load.h"
#include "tools/common/command.h"

static struct {
    char *format;
    char *output;
    char *ranks;
    char *function;
    char *metric;
    char *nodes;
    enum cstg_nodes node_kind;
    gboolean per_rank;
} given = {.node_kind = CSTG_NODES_FUNCTIONS};

enum trait {
    TAKES_FUNCTION = 1 << 0,
    TAKES_NODES = 1 << 1,
    TAKES_PER_RANK = 1 << 2,
    HOLDS_ALL_METRICS = 1 << 3,
    VIEWERS_ADD = 1 << 4,
};

/* A format has one of the three writers. */
static const struct format {
    const char *name;
    const struct export_format *of_analysis;
    const char *purpose;
    unsigned traits;
    export_writer *write_metrics;
    void (*write_report)(const report *found, FILE *stream);
} own_formats[] = {
    {"folded", .purpose = "Folded stacks, for flame graphs and speedscope",
     TAKES_NODES | VIEWERS_ADD, export_folded},
    {"callgrind", .purpose = "A profile for KCachegrind and callgrind_annotate",
     HOLDS_ALL_METRICS | VIEWERS_ADD, export_callgrind},
    {"gexf", .purpose = "The stack trace graph over time, for Gephi", TAKES_NODES, export_gexf},
    {"graphml", .purpose = "The stack trace graph, for NetworkX and other graph tools", TAKES_NODES,
     export_graphml},
    {"csv", .purpose = "A table of metrics by stack",
     TAKES_NODES | TAKES_PER_RANK | HOLDS_ALL_METRICS, export_csv},
    {"perfetto", .purpose = "The timeline and each rank's last calls, for Perfetto",
     .write_report = export_perfetto},
};

/* Those, and the analyses' own. It ends in one with no name. */
static struct format *list_formats(void)
{
    GArray *all = g_array_new(true, false, sizeof(struct format));
    g_array_append_vals(all, own_formats, G_N_ELEMENTS(own_formats));
    FOR_EACH_ANALYSIS (analysis) {
        for (const struct export_format *own = analysis->exports; own && own->name; own++) {
            struct format format = {
                own->name, own, own->purpose, own->takes_function ? TAKES_FUNCTION : 0, NULL, NULL};
            g_array_append_val(all, format);
        }
    }
    return (struct format *)(void *)g_array_free(all, false);
}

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

static gboolean take_options(const struct format *formats, char ***arguments, GError **error)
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

static const struct format *find_format(const struct format *formats, const char *name,
                                        GError **error)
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
    return cstg_parse_nodes(given.nodes, &given.node_kind, error);
}

static gboolean write_metrics(const struct format *format, const profile *job, GError **error)
{
    struct export_request request = {
        .job = job, .nodes = given.node_kind, .per_rank = given.per_rank};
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

/* The verdict and the job's axis of time need all ranks, whichever are written. */
static gboolean write_report(const struct format *format, const char *source, const rankset *only,
                             GError **error)
{
    uint64_t now_unix_ns = (uint64_t)g_get_real_time() * 1000;
    g_autoptr(profile) job = command_say_notes(profile_load(source, NULL, error));
    if (!job)
        return FALSE;
    g_autoptr(job_verdict) verdict = verdict_new(job, now_unix_ns, VERDICT_PATIENCE_NS);
    g_autoptr(report) found = report_new(job, verdict, now_unix_ns, only, error);
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = found ? outputs_open(files, given.output, error) : NULL;
    if (stream)
        format->write_report(found, stream);
    return stream && outputs_commit(files, error);
}

int command_export(char ***arguments, GError **error)
{
    g_autofree struct format *formats = list_formats();
    const struct format *format =
        take_options(formats, arguments, error) ? find_format(formats, given.format, error) : NULL;
    g_autoptr(rankset) only = NULL;
    if (!format || !check_options(format, error) || !profile_check_output(given.output, error) ||
        !command_parse_ranks(given.ranks, &only, error))
        return EXIT_ERROR;
    if (format->write_report)
        return write_report(format, (*arguments)[0], only, error) ? 0 : EXIT_ERROR;
    g_autoptr(profile) job = command_say_notes(profile_load_totals((*arguments)[0], only, error));
    if (!job)
        return EXIT_ERROR;
    gboolean written = format->of_analysis
                           ? format->of_analysis->write(job, given.function, given.output, error)
                           : write_metrics(format, job, error);
    return written ? 0 : EXIT_ERROR;
}
