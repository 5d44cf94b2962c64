/* A report as JSON. Each function returns a new reference. */
#ifndef ODDRANK_GRAPHS_REPORT_JSON_H
#define ODDRANK_GRAPHS_REPORT_JSON_H

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/render/json.h"
#include "graphs/report/report.h"

#define REPORT_JSON_SCHEMA 1

/* {"rank", "host", "pid", "reason", "stack"}; a rank with no record has no host and pid. */
json_t *report_json_suspect(const profile *job, const struct suspect *suspect);

/* {"fraction", "margin"}, or {"too_few_samples"}. */
json_t *report_json_estimate(const struct waste_estimate *estimate);

/* {"judged_ns", "volume_ns", "false_fraction", "write_fraction"}. */
json_t *report_json_sharing(const struct sharing_summary *summary);

/* "computing", "no_core" and so on. */
const char *report_json_account_key(enum account_part part);

json_t *report_json(const report *found);

#endif
