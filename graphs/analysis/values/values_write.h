/* What ODDRANK_VALUES adds to the text and the JSON of a diff, and to those of a report. */
#ifndef ODDRANK_VALUES_VALUES_WRITE_H
#define ODDRANK_VALUES_VALUES_WRITE_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/values/trace.h"

/* Both tell only of the ranks that are `shown`. */
void value_trace_write(page *out, const value_trace *trace, const rankset *shown);
json_t *value_trace_json(const value_trace *trace, const rankset *shown);

void values_write(page *out, const report *found, const void *result);

#endif
