/* What tracerSum, graphDiff, graphMerge and graphMergeMultiple share: options, messages, outputs.
 */
#ifndef ODDRANK_TOOLS_COMMON_GRAPH_TOOL_H
#define ODDRANK_TOOLS_COMMON_GRAPH_TOOL_H

#include "graphs/render/graph_files.h"
#include "tools/common/command.h"

struct graph_tool_usage {
    const char *name;
    const char *formats; /* the default for -T */
    struct command_usage command;
};

typedef struct graph_tool {
    char **operands;
    rankset *ranks; /* NULL for all */
    enum cstg_nodes node_kind;
    struct graph_files files; /* the tool sets `prefix` and `captions` */
} graph_tool;

/* Does the work, and returns the graph to write. */
typedef cstg *graph_tool_job(graph_tool *tool, GError **error);

/* Parses the command line, runs the job, writes its graph, and returns the exit code. */
int graph_tool_main(char **argv, const struct graph_tool_usage *usage, graph_tool_job *job);

/* Applies --ranks and --nodes to a graph, which it takes over. Passes NULL on. */
cstg *graph_tool_view(const graph_tool *tool, cstg *graph, const char *origin, GError **error);

/* A DOT file, as --ranks and --nodes have it. */
cstg *graph_tool_read(const graph_tool *tool, char *path, GError **error);

/* The sum of some, likewise. PREFIX.dot may be one of them, if nothing of that is lost. */
cstg *graph_tool_sum(const graph_tool *tool, char *const *paths, int count, GError **error);

#endif
