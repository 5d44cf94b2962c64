/* All that a page shows, as JSON. Only the page's own script reads it, so it may change freely. */
#ifndef ODDRANK_GRAPHS_HTML_DATA_H
#define ODDRANK_GRAPHS_HTML_DATA_H

#include <jansson.h>

#include "graphs/compare/compare.h"
#include "graphs/report/report.h"

/* `runs` is one report, or with `compared` those of the bad and the good run. */
json_t *html_data(const report *const *runs, size_t count, const comparison *compared,
                  bool with_source);

#endif
