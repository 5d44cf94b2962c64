/* What `oddrank merge` and oddrank-reduce share. */
#ifndef ODDRANK_TOOLS_COMMON_MERGE_TOOL_H
#define ODDRANK_TOOLS_COMMON_MERGE_TOOL_H

#include "graphs/io/merge.h"

struct merge_tool {
    char *output;
    rankset *only;
    struct merge merge;
};

/* Takes the options, leaves the sources in `arguments`, and makes an empty feed. `more_help` ends
 * the summary. Clear the tool even if this fails. */
gboolean merge_tool_start(struct merge_tool *tool, char ***arguments, const char *more_help,
                          GError **error);

/* Writes the feed to the output, and tells the user what it lacks. */
gboolean merge_tool_write(struct merge_tool *tool, GError **error);

void merge_tool_clear(struct merge_tool *tool);

#endif
