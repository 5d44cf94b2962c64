/* The ranks' memory footprints, and which of them differ from their peers'. */
#ifndef ODDRANK_FOOTPRINT_FOOTPRINT_H
#define ODDRANK_FOOTPRINT_FOOTPRINT_H

#include "graphs/analysis/analysis.h"
#include "graphs/base/statistics.h"

enum footprint_count { DATA_BLOCKS, DATA_PAGES, CODE_BLOCKS, CODE_PAGES, FOOTPRINT_COUNTS };

extern const struct owned_metric footprint_metrics[]; /* one for each count */

/* "data_blocks" and so on: its metric's name, and its key in JSON. */
const char *footprint_count_name(enum footprint_count count);
int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count);

/* Of the rank's whole run; NULL if it was not measured. */
const struct record_footprint *footprint_of(const struct profile_rank *rank);

struct norm footprint_norm(const profile *job, enum footprint_count count);

extern const struct analysis footprint_analysis;
void *footprint_compare(const struct comparison *compared);

#endif
