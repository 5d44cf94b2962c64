/* A trace in sentences. The caller frees each text. */
#ifndef ODDRANK_VALUES_TRACE_WORDS_H
#define ODDRANK_VALUES_TRACE_WORDS_H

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

/* Puts the ranks on which a difference began before `suspects`, an array of struct suspect. Those
 * that only followed are taken out, but for the first `kept`. */
void trace_accuse(const value_trace *trace, const rankset *shown, GArray *suspects, size_t kept);

/* Adds what was compared, and what was not, to an array of texts. */
void trace_add_notes(const value_trace *trace, GPtrArray *notes);

/* Sentences on the data that one run's fingerprints lack; empty if there is none. */
char *prints_describe_gaps(const struct record_fingerprinting *total);

#endif
