/* What ODDRANK_VALUES adds to the text of a diff, and to that of a report. */
#ifndef ODDRANK_VALUES_TEXT_H
#define ODDRANK_VALUES_TEXT_H

#include "graphs/analysis/comparison.h"
#include "graphs/analysis/values/trace.h"

void value_trace_write(page *out, const comparison *compared, const void *result);

/* What the fingerprints of one run show. */
struct run_values {
    struct record_fingerprinting total;
    rankset *full;      /* whose log is */
    GArray *origins;    /* of struct non_finite */
    rankset *receivers; /* of a NaN or an infinity */
};

void values_write(page *out, const report *found, const void *result);

#endif
