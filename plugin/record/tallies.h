/* Metrics that all threads add to, on a path or a pair of paths. Lock-free and safe in signal
 * handlers, but for declaring. */
#ifndef ODDRANK_RECORD_TALLIES_H
#define ODDRANK_RECORD_TALLIES_H

#include "plugin/record/region.h"

/* Metrics that are kept side by side. */
struct tallies {
    uint32_t first_metric;
    struct region_table table;
};

/* Adds the metrics to the record, and returns the number of the first. */
uint32_t metrics_declare(const struct record_metric *metrics, size_t count);

void tallies_declare(struct tallies *tallies, const struct record_metric *metrics, size_t count);

void tallies_clear(const struct tallies *tallies);

/* The values, in the order of their declaration; change them with FETCH_ADD. `second_path` is 0 but
 * for pairs. When `path` is 0 or there is no room, they are those of the unknown path. */
int64_t *tallies_on(struct tallies *tallies, record_ref path, record_ref second_path);

#endif
