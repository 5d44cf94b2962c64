#include "tools/common/graph_tool.h"

static cstg *add(graph_tool *tool, GError **error)
{
    g_autofree char *title = g_strdup_printf("%s plus %s", tool->operands[0], tool->operands[1]);
    tool->files.captions.title = g_intern_string(title);
    tool->files.prefix = tool->operands[2];
    return graph_tool_sum(tool, tool->operands, 2, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static const struct graph_tool_usage usage = {
        .name = "graphMerge",
        .formats = "dot,pdf,ps",
        .command.operands = "A.dot B.dot PREFIX",
        .command.summary = "Adds two graphs.",
        .command.least_operands = 3,
        .command.most_operands = 3,
    };
    return graph_tool_main(argv, &usage, add);
}
