/* Writes the ranks of a feed as one merged profile. The bytes depend only on those ranks, and not
 * on how they were spread over sources, or on whether they were merged before. */
#ifndef ODDRANK_IO_MERGE_H
#define ODDRANK_IO_MERGE_H

#include <signal.h>
#include <stdio.h>

#include "graphs/io/feed.h"

struct merge {
    feed *ranks;
    const rankset *only;                         /* as the feed was given it */
    GPtrArray *notes;                            /* likewise */
    uint64_t now_unix_ns;                        /* from before any record was read */
    const volatile sig_atomic_t *is_interrupted; /* may be NULL */
    bool omits_binaries;

    /* Results: ranks that were written, that could not be read, and that have no record. */
    size_t rank_count;
    size_t damaged_count;
    size_t missing_count;
};

/* For a part of a larger merge, which may have no rank. */
GBytes *merge_to_bytes(struct merge *merge, GError **error);

/* Whole or not at all. Fails if no rank can be read, or if `path` is a record. */
gboolean merge_to_file(struct merge *merge, const char *path, GError **error);

#endif
