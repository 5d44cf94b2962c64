/* The records that a SOURCE stands for: one record, a job's folder, or an output folder. */
#ifndef ODDRANK_IO_RECORD_SOURCE_H
#define ODDRANK_IO_RECORD_SOURCE_H

#include <stdbool.h>

#include "graphs/base/rankset.h"

typedef struct record_source {
    char *folder;
    bool is_one_record;
    rankset *present;
    GPtrArray *paths; /* of those that were asked for; perhaps none */
    GArray *ranks;    /* int: whose record each path should be, rising */
} record_source;

/* `only` may be NULL. If there were several jobs to choose from, `notes` is told. */
record_source *record_source_find(const char *path, const rankset *only, GPtrArray *notes,
                                  GError **error);

void record_source_free(record_source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record_source, record_source_free)

#endif
