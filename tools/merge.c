#include "tools/common/command.h"
#include "tools/common/merge_tool.h"

int command_merge(char ***arguments, GError **error)
{
    struct merge_tool tool = {.output = NULL};
    gboolean merged = merge_tool_start(&tool, arguments, "", error);
    for (char **source = *arguments; merged && *source; source++)
        merged = feed_add_source(tool.merge.ranks, *source, error);
    merged = merged && merge_tool_write(&tool, error);
    merge_tool_clear(&tool);
    return merged ? 0 : EXIT_ERROR;
}
