/* One function, and partitions, as text and as JSON. `partitions` is from partitions_find(). */
#ifndef ODDRANK_FUNCTIONS_VIEWS_H
#define ODDRANK_FUNCTIONS_VIEWS_H

#include <jansson.h>

#include "graphs/analysis/functions/table.h"
#include "graphs/render/page.h"

void function_write(page *out, const function_table *table, const struct function_row *row);
void partitions_write(page *out, const function_table *table, const GPtrArray *partitions,
                      uint64_t budget);

json_t *function_json(const function_table *table, const struct function_row *row);
json_t *partitions_json(const function_table *table, const GPtrArray *partitions, uint64_t budget);

#endif
