/* A report as JSON. Each function returns a new reference. */
#ifndef ODDRANK_GRAPHS_REPORT_JSON_H
#define ODDRANK_GRAPHS_REPORT_JSON_H

#include <jansson.h>

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/report/report.h"

#define REPORT_JSON_SCHEMA 1

/* Any bytes as a string; what is not UTF-8 becomes U+FFFD. */
json_t *report_json_text(const char *text);

/* "0-3,8". */
json_t *report_json_ranks(const rankset *ranks);

/* [{"function", "file", "line"}...], outermost first. A frame with no file has a "module". */
json_t *report_json_stack(const profile *job, profile_path_id path);

/* {"rank", "host", "pid", "reason", "stack"}; a rank with no record has no host and pid. */
json_t *report_json_suspect(const profile *job, const struct suspect *suspect);

/* {"fraction", "margin"}, or {"too_few_samples"}. */
json_t *report_json_estimate(const struct waste_estimate *estimate);

/* {"judged_ns", "volume_ns", "false_fraction", "write_fraction"}. */
json_t *report_json_sharing(const struct sharing_summary *summary);

/* "computing", "no_core" and so on. */
const char *report_json_account_key(enum account_part part);

json_t *report_json(const report *found);

/* Takes `value`, and appends it and a newline in ASCII, so that it is safe for a terminal. */
void report_json_append(GString *text, json_t *value);

#endif
