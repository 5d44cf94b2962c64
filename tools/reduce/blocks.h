/* Takes each block of ranks to the process that will encode it. A process reads whichever records
 * it sees, so a block may come in several parts, and a rank in several copies. */
#ifndef ODDRANK_TOOLS_REDUCE_BLOCKS_H
#define ODDRANK_TOOLS_REDUCE_BLOCKS_H

#include "graphs/io/merge.h"
#include "graphs/io/merged/writer.h"

/* A merged profile of the ranks that one process has found of one block. */
struct part {
    int64_t block;
    GBytes *bytes;
    GBytes *table; /* see tables.h */
};

/* Collective. Reads the feed to its end, and returns the parts of this process's blocks, in rising
 * order. Later processes get later blocks. Fails as team_is_well() does, also if no rank can be
 * read anywhere. */
GArray *blocks_deal(struct merge *merge, GError **error);

/* The call paths of their ranks, in the order of first use. `name` is what messages call a part. */
GBytes *blocks_table(const GArray *parts, const char *name, GError **error);

/* Adds their ranks to `writer` and to the tally, and notes on unreadable ones to the notes. The
 * parts are used up. */
gboolean blocks_write(GArray *parts, const char *name, struct merge *merge, merged_writer *writer,
                      GError **error);

#endif
