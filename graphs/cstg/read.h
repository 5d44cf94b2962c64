/* The sources of graphs. Each returns a finished graph. */
#ifndef ODDRANK_GRAPHS_CSTG_READ_H
#define ODDRANK_GRAPHS_CSTG_READ_H

#include "graphs/cstg/cstg.h"

/* Any DOT file whose edges have integer labels. Parallel edges, and several graphs in one file,
 * add up. Not for several threads at once: cgraph's parser is global. */
cstg *cstg_read_dot(const char *path, GError **error);

/* A text collection of stack traces, in memory that follows the graph and not the file. */
cstg *cstg_read_text(const char *path, GError **error);

/* One metric of a profile. A metric on pairs of paths goes to the first of each pair. */
cstg *cstg_from_profile(const profile *job, const char *metric_name, enum cstg_nodes kind,
                        GError **error);

/* One of graphs/model/span_metrics.h, for a span that is not empty. */
cstg *cstg_from_span(const timeline *course, struct span span, const char *metric_name,
                     enum cstg_nodes kind, GError **error);

#endif
