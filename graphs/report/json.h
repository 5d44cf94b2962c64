/* A report as JSON. Each function returns a new reference. */
#ifndef ODDRANK_GRAPHS_REPORT_JSON_H
#define ODDRANK_GRAPHS_REPORT_JSON_H

#include "graphs/report/report.h"

json_t *report_json(const report *found);

/* Fills `data->report` likewise, and lets the analyses add to `data->run`. */
void report_add_page_data(const report *found, const struct page_data *data);

#endif
