/* The table, one function, and partitions, as text, JSON and DOT. `partitions` is from
 * partitions_find(). */
#ifndef ODDRANK_FUNCTIONS_VIEWS_H
#define ODDRANK_FUNCTIONS_VIEWS_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/functions/table.h"

/* Its result is a function_table. */
extern const struct analysis functions_analysis;

void functions_write(page *out, const report *found, const void *result);
void functions_add_json(json_t *whole, const report *found, const void *result);

void function_write(page *out, const function_table *table, const struct function_row *row);
void partitions_write(page *out, const function_table *table, const GPtrArray *partitions,
                      uint64_t budget);

json_t *function_json(const function_table *table, const struct function_row *row);
json_t *partitions_json(const function_table *table, const GPtrArray *partitions, uint64_t budget);

void *functions_compare(const struct comparison *compared);
void functions_conclude(struct conclusion *own, const struct comparison *compared,
                        const void *result);

/* DOT files, from the profile and the binary that ran. */
enum { LONGEST_LABEL = 200 };

/* The calls in the program's code, whether they were made or not. With a `function`, only those
 * that it can reach in its own binary. */
gboolean call_graph_write(const profile *job, const char *function, const char *path,
                          GError **error);

/* One function's basic blocks, and how often each way between them was taken. */
gboolean flow_graph_write(const profile *job, const char *function, const char *path,
                          GError **error);

#endif
