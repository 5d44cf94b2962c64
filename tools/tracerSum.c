#include "graphs/io/load.h"
#include "tools/common/graph_tool.h"

#include "graphs/base/error.h"
#include "graphs/cstg/read.h"
#include "graphs/model/span_metrics.h"
#include "tools/common/progress_line.h"
#include "tools/common/span_option.h"

static char *metric, *from, *to;
static gboolean per_rank;

static const GOptionEntry options[] = {
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
     "Weigh edges by calls (the default; for a span, wall-time), bytes, time or another metric",
     "NAME"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
     "Only the span from this time since the job's start, such as 41, 41s or 12min", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Only the span up to this time", "TIME"},
    {"per-rank", 0, 0, G_OPTION_ARG_NONE, &per_rank, "Also write PREFIX.N.dot for each rank", NULL},
    {0},
};

static enum cstg_nodes node_kind(const graph_tool *tool)
{
    return tool->node_kind ? tool->node_kind : CSTG_NODES_FUNCTIONS;
}

static cstg *sum_windows(const graph_tool *tool, const profile *job, struct span span,
                         GError **error)
{
    g_autoptr(timeline) course = timeline_new(job);
    if (!course) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: has no timeline, which %s needs; run the job again with this version of "
                    "oddrank run",
                    profile_folder(job),
                    from ? "--from"
                    : to ? "--to"
                         : metric);
        return NULL;
    }
    if (!span_option_fit(course, &span, error))
        return NULL;
    cstg *graph =
        cstg_from_span(course, span, metric ? metric : SPAN_USUAL_METRIC, node_kind(tool), error);
    /* graphDiff scales spans to one length, which would hide that a whole run took longer. */
    if (graph && !from && !to)
        graph->span = (struct span){0};
    return graph;
}

static cstg *sum_span(const graph_tool *tool, const char *source, GError **error)
{
    struct span span;
    if (!span_option_parse(from, to, &span, error))
        return NULL;
    /* Time counts from the first start of any rank, whichever are asked for. */
    g_autoptr(profile) job = command_say_notes(profile_load(source, NULL, error));
    return job ? graph_tool_view(tool, sum_windows(tool, job, span, error), source, error) : NULL;
}

static cstg *sum_records(const graph_tool *tool, const char *source, GError **error)
{
    g_autoptr(profile) job = command_say_notes(profile_load_totals(source, tool->ranks, error));
    if (!job)
        return NULL;
    return cstg_from_profile(job, metric ? metric : profile_usual_metric(job), node_kind(tool),
                             error);
}

static cstg *sum_text(const graph_tool *tool, const char *path, GError **error)
{
    g_autoptr(cstg) graph = cstg_read_text(path, error);
    const char *refused = per_rank                                  ? "--per-rank"
                          : from                                    ? "--from"
                          : to                                      ? "--to"
                          : metric && !g_str_equal(metric, "calls") ? "--metric"
                                                                    : NULL;
    if (graph && refused) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: a text collection only counts stacks; %s needs records", path, refused);
        return NULL;
    }
    return graph_tool_view(tool, g_steal_pointer(&graph), path, error);
}

static cstg *sum(graph_tool *tool, GError **error)
{
    const char *input = tool->operands[0];
    tool->files.prefix = tool->operands[1];
    tool->files.per_rank = per_rank;
    tool->files.captions.title = input;
    if (!profile_is_source(input))
        return sum_text(tool, input, error);
    bool needs_windows = from || to || (metric && span_metric_is_own(metric));
    return needs_windows ? sum_span(tool, input, error) : sum_records(tool, input, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static const struct graph_tool_usage usage = {
        .name = "tracerSum",
        .formats = "dot,pdf,ps,gexf",
        .command.operands = "INPUT PREFIX",
        .command.summary =
            "Sums call stacks into a graph. INPUT is a record, a folder of records, a merged\n"
            "profile, or a text collection of stack traces.",
        .command.least_operands = 2,
        .command.most_operands = 2,
        .command.options = options,
    };
    progress_line_enable();
    return graph_tool_main(argv, &usage, sum);
}
