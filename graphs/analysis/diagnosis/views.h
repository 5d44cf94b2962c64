/* The verdict as text, as JSON and as a picture. */
#ifndef ODDRANK_DIAGNOSIS_VIEWS_H
#define ODDRANK_DIAGNOSIS_VIEWS_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/diagnosis/verdict.h"

void section_verdict(page *out, const profile *job, const struct verdict *verdict);

/* Of the first suspect, which must exist: "is the odd rank". */
const char *verdict_suspect_role(const struct verdict *verdict);

/* {"rank", "host", "pid", "reason", "stack"}; a rank with no record has no host and pid. */
json_t *suspect_json(const profile *job, const struct suspect *suspect);

char *diagnosis_draw(const report *found, const void *result, bool full);

#endif
