/* Call paths travel as a table: a merged profile with no rank, or NULL for none. All of these do
 * nothing once there is an error. `name` is what messages call a table. */
#ifndef ODDRANK_TOOLS_REDUCE_TABLES_H
#define ODDRANK_TOOLS_REDUCE_TABLES_H

#include "graphs/io/merged/writer.h"

/* Of the call paths that the writer has numbered. */
GBytes *table_of(const merged_writer *writer, GError **error);

/* Numbers those that are new to the writer, in their order. */
void table_adopt(merged_writer *writer, GBytes *table, const char *name, GError **error);

GBytes *table_join(GBytes *earlier, GBytes *later, const char *name, GError **error);

#endif
