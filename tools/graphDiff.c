#include "tools/common/graph_tool.h"

#include "graphs/cstg/combine.h"

static cstg *subtract(graph_tool *tool, GError **error)
{
    char **paths = tool->operands;
    tool->files.prefix = paths[2];
    tool->files.captions = (struct picture_captions){.first = paths[0], .second = paths[1]};
    g_autoptr(cstg) first = graph_tool_read(tool, paths[0], error);
    g_autoptr(cstg) second = first ? graph_tool_read(tool, paths[1], error) : NULL;
    g_autofree char *title = g_strdup_printf("%s minus %s", paths[0], paths[1]);
    tool->files.captions.title = g_intern_string(title);
    if (second && cstg_is_of_span(first) != cstg_is_of_span(second))
        command_say(
            "only one of the graphs is of a span, so neither is scaled to the other's length");
    if (second && first->metric.unit == RECORD_UNIT_COUNT && first->metric.sample_ns &&
        second->metric.sample_ns && first->metric.sample_ns != second->metric.sample_ns)
        command_say("the runs were sampled at different rates, so their samples do not compare; "
                    "give tracerSum --metric wall-time");
    return second ? cstg_diff(first, second, paths[1], error) : NULL;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static const struct graph_tool_usage usage = {
        .name = "graphDiff",
        .formats = "dot,pdf,ps",
        .command.operands = "A.dot B.dot PREFIX",
        .command.summary =
            "Subtracts graph B from graph A. What A has more of is green, what B has more\n"
            "of is red, and what is equal is gray.",
        .command.least_operands = 3,
        .command.most_operands = 3,
    };
    return graph_tool_main(argv, &usage, subtract);
}
