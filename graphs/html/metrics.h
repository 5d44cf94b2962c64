/* The values of every metric that adds up, by call path and rank, cut to the room on a page. */
#ifndef ODDRANK_GRAPHS_HTML_METRICS_H
#define ODDRANK_GRAPHS_HTML_METRICS_H

#include "graphs/html/paths.h"
#include "graphs/report/report.h"

/* A list of {"name", "unit", "timing", "paths", "totals", "columns", "pool"}. A path that has no
 * room for a column has null there, and its ranks' values are added to the one column "pool". So
 * the total of every path and of every rank is exact. `run_count` runs share the room. */
json_t *html_metrics(const report *found, html_paths *paths, size_t run_count);

/* The terms of noise_explains(), since the page applies it to the sums that the reader chooses. */
json_t *html_noise(void);

#endif
