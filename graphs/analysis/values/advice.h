/* What would help a user to see past data that differs in healthy runs too. */
#ifndef ODDRANK_VALUES_ADVICE_H
#define ODDRANK_VALUES_ADVICE_H

#include "graphs/analysis/values/trace.h"

/* Whether a second good run would settle a doubt. */
bool advice_wants_control(const value_trace *trace);

/* These give options for a shell, or NULL if there are none. The caller frees them. */

/* For the first difference, unless its call is known to be repeatable. */
char *advice_for_origin(const value_trace *trace);

/* For up to `limit` of trace_passing(). */
char *advice_for_passing(const value_trace *trace, const GPtrArray *sites, size_t limit);

#endif
