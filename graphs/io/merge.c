#include "graphs/io/merge.h"

#include <stdlib.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/notes.h"
#include "graphs/base/outputs.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/merged/writer.h"
#include "graphs/io/record/file.h"
#include "graphs/symbols/binaries.h"

struct merger {
    struct merge *merge;
    struct feed_facts *facts;
    merged_writer *writer;
    int32_t world_size;
    struct record_header first_header;
    bool has_strangers;
};

/* No error: on local disks, the folders of one job can get different numbers behind its name. */
static void check_job(struct merger *merger, const struct profile_rank *rank)
{
    const struct record_header *first = &merger->first_header;
    if (merger->merge->rank_count == 0)
        merger->first_header = rank->header;
    if (merger->has_strangers || record_is_same_job(first, &rank->header))
        return;
    merger->has_strangers = true;
    notes_add(merger->merge->notes,
              "rank %d is of %s, with %d ranks, but rank %d of %s, with %d; a verdict on parts of "
              "different jobs means nothing",
              rank->header.rank, rank->header.job, rank->header.world_size, first->rank, first->job,
              first->world_size);
}

static gboolean add_rank(struct merger *merger, struct feed_item *item, GError **error)
{
    struct merge *merge = merger->merge;
    if (item->stored) {
        struct profile_rank *rank = &item->stored->rank;
        if (rank->header.ending.kind == RECORD_ENDING_NONE)
            rank->liveness = profile_rank_liveness(rank, merge->now_unix_ns);
        merger->world_size = MAX(merger->world_size, rank->header.world_size);
        check_job(merger, rank);
        merge->rank_count++;
    } else {
        merge->damaged_count++;
    }
    return merged_writer_add(merger->writer, item, error);
}

static gboolean add_ranks(struct merger *merger, FILE *stream, GError **error)
{
    const struct merge *merge = merger->merge;
    /* Whoever closes the stream reports its error. */
    while (!ferror(stream)) {
        if (merge->is_interrupted && *merge->is_interrupted)
            return graphs_fail(error, GRAPHS_ERROR_SYSTEM, "interrupted; nothing was written");
        struct feed_item item;
        if (!feed_next(merge->ranks, &item, error))
            return FALSE;
        if (item.rank == FEED_END)
            break;
        gboolean added = add_rank(merger, &item, error);
        feed_item_clear(&item);
        if (!added)
            return FALSE;
    }
    return TRUE;
}

/* A folder covers any rank, and must come to the same as all its records named one by one. */
static rankset *find_cover(const struct merger *merger)
{
    const rankset *only = merger->merge->only;
    g_autoptr(rankset) world = rankset_new();
    rankset_add_range(world, 0, (merger->world_size ? merger->world_size : RECORD_RANK_LIMIT) - 1);
    g_autoptr(rankset) inside = rankset_intersection(merger->facts->cover, world);
    return rankset_intersection(inside, only ? only : world);
}

static gboolean merge_to_stream(struct merge *merge, FILE *stream, GError **error)
{
    struct merger merger = {.merge = merge, .facts = feed_facts(merge->ranks)};
    merger.writer = merged_writer_new(stream, merger.facts->tree);
    merge->rank_count = merge->damaged_count = 0;
    merger.facts->wants_binaries = !merge->omits_binaries;
    gboolean merged = add_ranks(&merger, stream, error);
    if (merged) {
        g_autoptr(rankset) cover = find_cover(&merger);
        merged_writer_end(merger.writer, merger.facts, cover);
        size_t found = merge->rank_count + merge->damaged_count;
        merge->missing_count = MAX(rankset_count(cover), found) - found;
    }
    merged_writer_free(merger.writer);
    return merged;
}

GBytes *merge_to_bytes(struct merge *merge, GError **error)
{
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    gboolean merged = !stream || merge_to_stream(merge, stream, error);
    bool is_whole = stream && !ferror(stream);
    if (stream && fclose(stream) != 0)
        is_whole = false;
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(data, size, free, data);
    if (merged && !is_whole)
        merged = graphs_fail(error, GRAPHS_ERROR_SYSTEM, "out of memory; use more processes");
    return merged ? g_steal_pointer(&bytes) : NULL;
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
    if (file_has_magic(path, RECORD_MAGIC))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: is a record, and would be lost; give -o another file", path);
    if (keeps_all_of(merge, path))
        inputs_allow_update(path);
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = outputs_open(files, path, error);
    if (!stream || !merge_to_stream(merge, stream, error))
        return FALSE;
    if (merge->rank_count > 0 || ferror(stream))
        return outputs_commit(files, error);
    return feed_fail_empty(merge->ranks, error);
}
