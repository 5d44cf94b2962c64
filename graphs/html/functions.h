/* What a page holds of a function profile, beyond the report's table. */
#ifndef ODDRANK_GRAPHS_HTML_FUNCTIONS_H
#define ODDRANK_GRAPHS_HTML_FUNCTIONS_H

#include <jansson.h>

#include "graphs/analysis/functions/table.h"

/* {"details", "partitions"}: function_json() of the busiest functions, and partitions_json() for a
 * few budgets. NULL if `table` is. */
json_t *html_functions(const function_table *table, bool with_source);

#endif
