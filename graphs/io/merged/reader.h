/* Reads a merged profile, rank by rank, and trusts nothing in it. */
#ifndef ODDRANK_IO_MERGED_READER_H
#define ODDRANK_IO_MERGED_READER_H

#include <stdio.h>

#include "graphs/io/record/feed_item.h"

typedef struct merged_reader merged_reader;

/* Takes a stream that can seek. It adds to `facts`, and to `notes` for the user, as it ends.
 * It hands out the ranks in `only`, which may be NULL, and must outlive it. */
merged_reader *merged_reader_new(FILE *stream, const char *name, const rankset *only,
                                 struct feed_facts *facts, GPtrArray *notes, GError **error);
void merged_reader_free(merged_reader *reader);

/* Before the first rank is read. See feed_ready_ahead(). */
void merged_reader_ready_ahead(merged_reader *reader, struct record_readier readier);

/* Not to be called after FEED_END. */
gboolean merged_reader_next(merged_reader *reader, struct feed_item *item, GError **error);

/* Moves the call paths of one of its records into the facts' tree. */
void merged_reader_name(merged_reader *reader, record *named);

/* Moves all call paths that it has read there, in their order. */
void merged_reader_name_all(merged_reader *reader);

/* How far it has come, from 0 to 1. */
double merged_reader_share(const merged_reader *reader);

#endif
