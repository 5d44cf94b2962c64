#include "graphs/io/load.h"
#include "tools/common/graph_tool.h"

#include "graphs/base/error.h"
#include "graphs/cstg/read.h"
#include "tools/common/progress_line.h"

static char *metric;
static gboolean per_rank;

static const GOptionEntry options[] = {
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric,
     "Weigh edges by calls (the default), bytes, time or another metric", "NAME"},
    {"per-rank", 0, 0, G_OPTION_ARG_NONE, &per_rank, "Also write PREFIX.N.dot for each rank", NULL},
    {0},
};

static cstg *sum_records(const graph_tool *tool, const char *source, GError **error)
{
    g_autoptr(profile) job = command_say_notes(profile_load(source, tool->ranks, error));
    if (!job)
        return NULL;
    return cstg_from_profile(job, metric ? metric : profile_usual_metric(job),
                             tool->node_kind ? tool->node_kind : CSTG_NODES_FUNCTIONS, error);
}

static cstg *sum_text(const graph_tool *tool, const char *path, GError **error)
{
    g_autoptr(cstg) graph = cstg_read_text(path, error);
    if (graph && (per_rank || (metric && !g_str_equal(metric, "calls")))) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: a text collection only counts stacks; %s needs records", path,
                    per_rank ? "--per-rank" : "--metric");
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
    return profile_is_source(input) ? sum_records(tool, input, error)
                                    : sum_text(tool, input, error);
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
