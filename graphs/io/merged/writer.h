/* Writes a merged profile, rank by rank. The bytes depend only on what is added. */
#ifndef ODDRANK_IO_MERGED_WRITER_H
#define ODDRANK_IO_MERGED_WRITER_H

#include <stdio.h>

#include "graphs/io/record/feed_item.h"

typedef struct merged_writer merged_writer;

/* The stream stays the caller's, who checks it for errors after freeing the writer. */
merged_writer *merged_writer_new(FILE *stream, const path_tree *tree);
void merged_writer_free(merged_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(merged_writer, merged_writer_free)

/* Ranks must rise, and their call paths be those of the tree. Those are changed. */
gboolean merged_writer_add(merged_writer *writer, const struct feed_item *item, GError **error);

/* `cover` stands in for that of the facts. Their binaries are written if they are wanted. */
void merged_writer_end(merged_writer *writer, const struct feed_facts *facts, const rankset *cover);

#endif
