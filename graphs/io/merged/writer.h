/* Writes a merged profile, rank by rank. The bytes depend only on what is added. */
#ifndef ODDRANK_IO_MERGED_WRITER_H
#define ODDRANK_IO_MERGED_WRITER_H

#include <stdio.h>

#include "graphs/io/record/feed_item.h"

/* No chunk has ranks of two blocks, so that blocks can be written apart. */
enum { MERGED_BLOCK_RANKS = 256 };

typedef struct merged_writer merged_writer;

/* The stream stays the caller's, who checks it for errors after freeing the writer. */
merged_writer *merged_writer_new(FILE *stream, const path_tree *tree);
void merged_writer_free(merged_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(merged_writer, merged_writer_free)

/* Ranks must rise, and their call paths be those of the tree. Those are changed. */
gboolean merged_writer_add(merged_writer *writer, const struct feed_item *item, GError **error);

/* `cover` stands in for that of the facts. Their binaries are written if they are wanted. Both are
 * NULL for a profile that tells nothing of the job as a whole. */
void merged_writer_end(merged_writer *writer, const struct feed_facts *facts, const rankset *cover);

/* A writer with no stream, and what it has written. After that, it writes no more. */
merged_writer *merged_writer_new_in_memory(const path_tree *tree);
GBytes *merged_writer_take_bytes(merged_writer *writer, GError **error);

/* ---- For writers that share one profile ---- */

/* From now on, call paths are those of this tree. */
void merged_writer_follow(merged_writer *writer, const path_tree *tree);

/* These number the call paths of a record, which are changed, or all of the tree, and add no rank.
 */
void merged_writer_adopt(merged_writer *writer, record *named);
void merged_writer_adopt_all(merged_writer *writer);

/* Those that it has numbered so far. */
const path_tree *merged_writer_paths(const merged_writer *writer);

/* Before the first rank of a writer in memory. Its bytes will be a piece: the chunks of its ranks,
 * as they follow other blocks that have the call paths adopted so far. It gets no end. */
void merged_writer_start_piece(merged_writer *writer);

/* Copies one, for a writer that gets nothing but pieces and its end. */
void merged_writer_add_piece(merged_writer *writer, GBytes *piece, size_t rank_count);

#endif
