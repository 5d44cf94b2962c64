/* A metric's values by stack, where call paths whose frames have the same names are one stack. */
#ifndef ODDRANK_GRAPHS_EXPORT_ROWS_H
#define ODDRANK_GRAPHS_EXPORT_ROWS_H

#include "graphs/export/export.h"
#include "graphs/export/stack_names.h"

struct export_row {
    profile_path_id path;        /* one of those that have the stack */
    profile_path_id second_path; /* PROFILE_ROOT but for a metric on pairs of paths */
    struct tally values;
};

/* An array of struct export_row pointers that frees them, sorted by stack. Without `pairs`, a pair
 * of paths counts for the first. */
GPtrArray *export_rows(const struct export_request *request, const stack_names *stacks,
                       const struct profile_metric *metric, bool pairs, GError **error);

#endif
