/* Hands out the records of any number of folders in rising order of rank, and names their frames.
 * The functions do for records what those of feed.h do. */
#ifndef ODDRANK_IO_RECORD_FEED_H
#define ODDRANK_IO_RECORD_FEED_H

#include "graphs/io/record/feed_item.h"

typedef struct record_feed record_feed;

record_feed *record_feed_new(struct feed_facts *facts, GPtrArray *notes);
void record_feed_free(record_feed *records);

/* One record, a job's folder, or an output folder, which stands for its latest job. */
gboolean record_feed_add(record_feed *records, const char *path, const rankset *only,
                         GError **error);
void record_feed_describe(record_feed *records, GChecksum *sum);
void record_feed_take_share(record_feed *records, size_t index, size_t count);

/* Name an item before asking for the next. Not to be called after FEED_END. */
void record_feed_next(record_feed *records, struct feed_item *item);
/* Turns the call paths of an item's record into those of the facts' tree. */
void record_feed_name(record_feed *records, struct feed_item *item);

/* How far it has come, from 0 to 1. */
double record_feed_share(const record_feed *records);

#endif
