#include "tools/common/graph_tool.h"

static cstg *add_all(graph_tool *tool, GError **error)
{
    char **paths = tool->operands + 1;
    int count = (int)g_strv_length(paths);
    g_autofree char *title = g_strdup_printf("%s plus %d more", paths[0], count - 1);
    tool->files.captions.title = count > 1 ? g_intern_string(title) : paths[0];
    tool->files.prefix = tool->operands[0];
    return graph_tool_sum(tool, paths, count, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static const struct graph_tool_usage usage = {
        .name = "graphMergeMultiple",
        .formats = "dot,pdf,ps",
        .command.operands = "PREFIX FILE.dot...",
        .command.summary =
            "Adds any number of graphs. Given those of tracerSum --per-rank, it marks the\n"
            "edges on which a few ranks differ from the rest.",
        .command.least_operands = 2,
        .command.most_operands = G_MAXUINT,
    };
    return graph_tool_main(argv, &usage, add_all);
}
