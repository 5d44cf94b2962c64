/* Hands out the records of any number of folders in rising order of rank, and names their frames.
 * The functions do for records what those of feed.h do. */
#ifndef ODDRANK_IO_RECORD_FEED_H
#define ODDRANK_IO_RECORD_FEED_H

#include "graphs/io/record/feed_item.h"
#include "graphs/io/record/source.h"
#include "graphs/model/tree.h"
#include "graphs/symbols/name_table.h"

typedef struct record_feed record_feed;

record_feed *record_feed_new(struct feed_facts *facts, GPtrArray *notes);
void record_feed_free(record_feed *records);

void record_feed_add(record_feed *records, const record_source *source);
void record_feed_describe(record_feed *records, GChecksum *sum);
void record_feed_take_share(record_feed *records, size_t index, size_t count);

void record_feed_next(record_feed *records, struct feed_item *item);
/* Turns the call paths of an item's record into those of `tree`, always the same one. */
void record_feed_name(record_feed *records, struct feed_item *item, path_tree *tree);
name_table *record_feed_take_names(record_feed *records);

/* How far it has come, from 0 to 1. */
double record_feed_share(const record_feed *records);

#endif
