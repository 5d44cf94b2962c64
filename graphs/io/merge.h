/* Writes the ranks of a feed as one merged profile. The bytes depend only on those ranks, and not
 * on how they were spread over sources, or on whether they were merged before. */
#ifndef ODDRANK_IO_MERGE_H
#define ODDRANK_IO_MERGE_H

#include <signal.h>
#include <stdio.h>

#include "graphs/io/feed.h"

/* Of the ranks so far. It holds no pointer. */
struct merge_tally {
    size_t rank_count;    /* that could be read */
    size_t damaged_count; /* that could not */
    int32_t world_size;
    bool has_stranger;
    struct record_header first, stranger; /* the first rank, and the first of another job */
};

/* Whole blocks of ranks that were encoded elsewhere; see merged/writer.h. */
struct merge_piece {
    GBytes *chunks;
    struct merge_tally tally;
};

struct merge {
    feed *ranks;
    const rankset *only;                         /* as the feed was given it */
    GPtrArray *notes;                            /* likewise */
    uint64_t now_unix_ns;                        /* from before any record was read */
    const volatile sig_atomic_t *is_interrupted; /* may be NULL */
    bool omits_binaries;

    /* If this is set, the feed has no rank, and only tells of the job as a whole. It hands over the
     * pieces in their order, and is false after the last one or an interruption. */
    bool (*next_piece)(void *pieces, struct merge_piece *piece);
    void *pieces;

    /* Results. */
    struct merge_tally tally;
    size_t missing_count; /* of ranks that have no record */
};

/* The feed's next rank as a profile keeps it, which is added to the tally. */
gboolean merge_next(struct merge *merge, struct feed_item *item, GError **error);

/* For a part of a larger merge, which may have no rank. */
GBytes *merge_to_bytes(struct merge *merge, GError **error);

/* Whole or not at all. Fails if no rank can be read, or if `path` is a record. */
gboolean merge_to_file(struct merge *merge, const char *path, GError **error);

#endif
