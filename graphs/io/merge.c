#include "graphs/io/merge.h"

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/notes.h"
#include "graphs/base/outputs.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/merged/writer.h"
#include "graphs/io/record/file.h"
#include "graphs/symbols/binaries.h"

static void note_job(struct merge_tally *tally, const struct record_header *header)
{
    if (tally->rank_count == 0) {
        tally->first = *header;
    } else if (!tally->has_stranger && !record_is_same_job(&tally->first, header)) {
        tally->stranger = *header;
        tally->has_stranger = true;
    }
}

static void add_tally(struct merge_tally *tally, const struct merge_tally *later)
{
    if (later->rank_count)
        note_job(tally, &later->first);
    tally->rank_count += later->rank_count;
    if (later->has_stranger)
        note_job(tally, &later->stranger);
    tally->damaged_count += later->damaged_count;
    tally->world_size = MAX(tally->world_size, later->world_size);
}

/* No error: on local disks, the folders of one job can get different numbers behind its name. */
static void warn_of_stranger(const struct merge *merge)
{
    const struct record_header *first = &merge->tally.first, *other = &merge->tally.stranger;
    if (merge->tally.has_stranger)
        notes_add(
            merge->notes,
            "rank %d is of %s, with %d ranks, but rank %d of %s, with %d; a verdict on parts of "
            "different jobs means nothing",
            other->rank, other->job, other->world_size, first->rank, first->job, first->world_size);
}

static gboolean check_interruption(const struct merge *merge, GError **error)
{
    return !merge->is_interrupted || !*merge->is_interrupted ||
           graphs_fail(error, GRAPHS_ERROR_SYSTEM, "interrupted; nothing was written");
}

gboolean merge_next(struct merge *merge, struct feed_item *item, GError **error)
{
    feed_facts(merge->ranks)->wants_binaries = !merge->omits_binaries;
    if (!check_interruption(merge, error) || !feed_next(merge->ranks, item, error))
        return FALSE;
    struct merge_tally *tally = &merge->tally;
    tally->damaged_count += item->failure != NULL;
    if (!item->stored)
        return TRUE;
    struct rank_evidence *rank = &item->stored->rank;
    if (rank->header.ending.kind == RECORD_ENDING_NONE)
        rank->liveness = profile_rank_liveness(evidence_as_rank(rank), merge->now_unix_ns);
    tally->world_size = MAX(tally->world_size, rank->header.world_size);
    note_job(tally, &rank->header);
    tally->rank_count++;
    return TRUE;
}

/* Whoever closes the stream reports its error. It is NULL for a writer in memory. */
static gboolean add_ranks(struct merge *merge, merged_writer *writer, FILE *stream, GError **error)
{
    while (!stream || !ferror(stream)) {
        struct feed_item item;
        if (!merge_next(merge, &item, error))
            return FALSE;
        if (item.rank == FEED_END)
            break;
        gboolean added = merged_writer_add(writer, &item, error);
        feed_item_clear(&item);
        if (!added)
            return FALSE;
    }
    return TRUE;
}

static gboolean add_pieces(struct merge *merge, merged_writer *writer, GError **error)
{
    for (struct merge_piece piece; merge->next_piece && merge->next_piece(merge->pieces, &piece);) {
        merged_writer_add_piece(writer, piece.chunks,
                                piece.tally.rank_count + piece.tally.damaged_count);
        add_tally(&merge->tally, &piece.tally);
        g_bytes_unref(piece.chunks);
    }
    return check_interruption(merge, error);
}

/* A folder covers any rank, and must come to the same as all its records named one by one. */
static rankset *find_cover(const struct merge *merge)
{
    int32_t size = merge->tally.world_size;
    g_autoptr(rankset) world = rankset_new();
    rankset_add_range(world, 0, (size ? size : RECORD_RANK_LIMIT) - 1);
    g_autoptr(rankset) inside = rankset_intersection(feed_facts(merge->ranks)->cover, world);
    return rankset_intersection(inside, merge->only ? merge->only : world);
}

static gboolean write_all(struct merge *merge, merged_writer *writer, FILE *stream, GError **error)
{
    merge->tally = (struct merge_tally){0};
    if (!add_pieces(merge, writer, error) || !add_ranks(merge, writer, stream, error))
        return FALSE;
    warn_of_stranger(merge);
    g_autoptr(rankset) cover = find_cover(merge);
    merged_writer_end(writer, feed_facts(merge->ranks), cover);
    size_t found = merge->tally.rank_count + merge->tally.damaged_count;
    merge->missing_count = MAX(rankset_count(cover), found) - found;
    return TRUE;
}

GBytes *merge_to_bytes(struct merge *merge, GError **error)
{
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(feed_facts(merge->ranks)->tree);
    return write_all(merge, writer, NULL, error) ? merged_writer_take_bytes(writer, error) : NULL;
}

static gboolean merge_to_stream(struct merge *merge, FILE *stream, GError **error)
{
    g_autoptr(merged_writer) writer = merged_writer_new(stream, feed_facts(merge->ranks)->tree);
    return write_all(merge, writer, stream, error);
}

/* Whether that is a profile among the sources, all of which the merge takes along. */
static bool keeps_all_of(const struct merge *merge, const char *path)
{
    if (!file_has_magic(path, MERGED_MAGIC) || !inputs_has(path))
        return false;
    if (!merge->only && !merge->omits_binaries)
        return true;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    feed *ranks = feed_new(NULL, notes);
    bool keeps_all = feed_add_source(ranks, path, NULL);
    struct feed_item item;
    while (keeps_all && (keeps_all = feed_next(ranks, &item, NULL)) && item.rank != FEED_END) {
        keeps_all = !merge->only || rankset_contains(merge->only, item.rank);
        feed_item_clear(&item);
    }
    keeps_all &= !merge->omits_binaries || binaries_is_empty(feed_facts(ranks)->binaries);
    feed_free(ranks);
    return keeps_all;
}

gboolean merge_to_file(struct merge *merge, const char *path, GError **error)
{
    if (file_holds_records(path))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: is a record, and would be lost; give -o another file", path);
    if (keeps_all_of(merge, path))
        inputs_allow_update(path);
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = outputs_open(files, path, error);
    if (!stream || !merge_to_stream(merge, stream, error))
        return FALSE;
    if (merge->tally.rank_count > 0 || ferror(stream))
        return outputs_commit(files, error);
    return feed_fail_empty(merge->ranks, error);
}
