/* Writes a profile's metrics for other tools' viewers. oddrank-export(1) describes them. */
#ifndef ODDRANK_GRAPHS_EXPORT_EXPORT_H
#define ODDRANK_GRAPHS_EXPORT_EXPORT_H

#include <stdio.h>

#include "graphs/cstg/cstg.h"

struct export_request {
    const profile *job;
    const struct profile_metric *metric; /* NULL means all, to callgrind and CSV only */
    enum cstg_nodes nodes;
    bool per_rank;
};

typedef gboolean export_writer(const struct export_request *request, FILE *stream, GError **error);

export_writer export_folded;
export_writer export_callgrind;
export_writer export_csv;
export_writer export_gexf;
export_writer export_graphml;

/* Whether a caller's value is the sum of its callees', as flame graphs and callgrind assume. */
static inline bool export_adds_up(const struct profile_metric *metric)
{
    return metric->across_paths == RECORD_COMBINE_SUM;
}

#endif
