/* The places of addresses in some builds, and their file in a job's folder (docs/formats.md). */
#ifndef ODDRANK_GRAPHS_SYMBOLS_NAME_TABLE_H
#define ODDRANK_GRAPHS_SYMBOLS_NAME_TABLE_H

#include "graphs/symbols/place.h"
#include "plugin/record/format.h"

#define NAME_TABLE_FILE "names.json"

typedef struct name_table name_table;

name_table *name_table_new(void);
void name_table_free(name_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_table, name_table_free)

/* What tells the module's build from all others, wherever it lies. For g_free(). */
char *name_table_build(const struct record_module *module, const char *path);

/* NULL if the table lacks that address. */
GArray *name_table_find(const name_table *table, const char *build, uint64_t address);

/* Takes a reference to `places`, unless the table has the address in more detail. */
void name_table_add(name_table *table, const char *build, uint64_t address, GArray *places);

/* Where the function starts that holds an address with no name; 0 if unknown. */
uint64_t name_table_find_start(const name_table *table, const char *build, uint64_t address);
void name_table_add_start(name_table *table, const char *build, uint64_t address, uint64_t start);

/* Empty if the folder has no such file. */
name_table *name_table_load(const char *folder, GError **error);

/* Adds to the folder's file, which is left alone if it cannot be read. */
gboolean name_table_save(const name_table *table, const char *folder, GError **error);

#endif
