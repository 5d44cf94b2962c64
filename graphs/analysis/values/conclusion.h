/* What a trace comes to, in findings and sentences. The caller frees each text. */
#ifndef ODDRANK_VALUES_CONCLUSION_H
#define ODDRANK_VALUES_CONCLUSION_H

#include "graphs/analysis/comparison.h"
#include "graphs/analysis/values/trace.h"

/* The two numbers that show a difference. */
struct shown_numbers {
    enum { SHOWN_NONE, SHOWN_ELEMENT, SHOWN_SUM } kind;
    size_t element;
    double values[SIDES];
};

struct shown_numbers trace_numbers(const value_trace *trace, const struct difference *found);

/* NULL if nothing differs. */
char *trace_summary(const value_trace *trace);

/* "--values-range 4097-4224". */
char *trace_range_option(const value_trace *trace);

void trace_conclude(struct conclusion *own, const comparison *compared, const void *result);

/* Sentences on the data that one run's fingerprints lack; empty if there is none. */
char *fingerprints_describe_gaps(const struct record_fingerprinting *total);

#endif
