/* --from and --to: a span of a run, as the user gives it. */
#ifndef ODDRANK_TOOLS_COMMON_SPAN_OPTION_H
#define ODDRANK_TOOLS_COMMON_SPAN_OPTION_H

#include "graphs/model/timeline.h"

/* Either text may be NULL, for the run's start or its end. */
gboolean span_option_parse(const char *from, const char *to, struct span *span, GError **error);

/* Cuts the span to the run, and says what the user should know of that. Fails if nothing is left.
 */
gboolean span_option_fit(const timeline *course, struct span *span, GError **error);

#endif
