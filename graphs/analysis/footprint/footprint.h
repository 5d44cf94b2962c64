/* The ranks' memory footprints, and which of them differ from their peers'. */
#ifndef ODDRANK_FOOTPRINT_FOOTPRINT_H
#define ODDRANK_FOOTPRINT_FOOTPRINT_H

#include "graphs/base/statistics.h"
#include "graphs/model/profile.h"

enum footprint_count { DATA_BLOCKS, DATA_PAGES, CODE_BLOCKS, CODE_PAGES, FOOTPRINT_COUNTS };

/* "data_blocks" and so on: its metric's name, and its key in JSON. */
const char *footprint_count_name(enum footprint_count count);
int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count);

bool footprint_owns_metric(const struct profile_metric *metric);

/* Of the rank's whole run; NULL if it was not measured. */
const struct record_footprint *footprint_of(const struct profile_rank *rank);

struct norm footprint_norm(const profile *job, enum footprint_count count);

#endif
