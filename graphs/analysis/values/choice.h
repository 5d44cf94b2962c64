/* Which good run to go by. Where wildcards decide the order of sums, two runs agree exactly only if
 * their messages came in the same order. */
#ifndef ODDRANK_VALUES_CHOICE_H
#define ODDRANK_VALUES_CHOICE_H

#include "graphs/analysis/comparison.h"
#include "graphs/analysis/values/trace.h"

extern const struct analysis values_analysis;

value_trace *trace_choose(const comparison *compared);

#endif
