#include "tools/reduce/blocks.h"

#include <limits.h>

#include "tools/reduce/tables.h"
#include "tools/reduce/team.h"

static struct part *part_at(const GArray *parts, guint index)
{
    return &g_array_index(parts, struct part, index);
}

static void clear_part(void *data)
{
    struct part *part = data;
    g_clear_pointer(&part->bytes, g_bytes_unref);
    g_clear_pointer(&part->table, g_bytes_unref);
}

static GArray *new_parts(void)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

/* ---- Reading the sources ---- */

/* `item` is the part's first rank, and then the next part's. */
static gboolean read_part(struct merge *merge, struct feed_item *item, GArray *parts,
                          GError **error)
{
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(feed_facts(merge->ranks)->tree);
    struct part part = {.block = item->rank / MERGED_BLOCK_RANKS};
    while (item->rank / MERGED_BLOCK_RANKS == part.block) {
        gboolean added = merged_writer_add(writer, item, error);
        feed_item_clear(item);
        if (!added || !merge_next(merge, item, error))
            return FALSE;
    }
    merged_writer_end(writer, NULL, NULL);
    part.bytes = merged_writer_take_bytes(writer, error);
    part.table = table_of(writer, error);
    g_array_append_val(parts, part);
    return !*error;
}

static GArray *read_parts(struct merge *merge, GError **error)
{
    GArray *parts = new_parts();
    struct feed_item item = {.rank = FEED_END};
    gboolean is_well = merge_next(merge, &item, error);
    while (is_well && item.rank != FEED_END)
        is_well = read_part(merge, &item, parts, error);
    feed_item_clear(&item);
    return parts;
}

/* The explanation is left to a process that has met a damaged record, or else seen a source. */
static gboolean has_any_rank(const struct merge *merge, GError **error)
{
    if (team_first_with(merge->tally.rank_count > 0) != INT_MAX)
        return TRUE;
    int witness = team_first_with(merge->tally.damaged_count > 0);
    if (witness == INT_MAX)
        witness = team_first_with(feed_facts(merge->ranks)->origin != NULL);
    return witness == team_place() && feed_fail_empty(merge->ranks, error);
}

/* ---- Dealing ---- */

/* Each process gets equally many of the blocks that have a rank. Counts the parts for each. */
static void post_parts(const GArray *parts, int *counts)
{
    int end = (int)team_largest(parts->len ? part_at(parts, parts->len - 1)->block + 1 : 0);
    g_autofree uint8_t *has_ranks = g_new0(uint8_t, end);
    for (guint i = 0; i < parts->len; i++)
        has_ranks[part_at(parts, i)->block] = true;
    team_unite(has_ranks, end);
    int64_t total = 0, before = 0, block = 0;
    for (int i = 0; i < end; i++)
        total += has_ranks[i];
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = part_at(parts, i);
        for (; block < part->block; block++)
            before += has_ranks[block];
        int owner = (int)(before * team_size() / MAX(total, 1));
        team_post(owner, part->block, part->bytes);
        team_post(owner, 0, part->table);
        counts[owner]++;
    }
}

static int by_block(const void *a, const void *b)
{
    return (int)(((const struct part *)a)->block - ((const struct part *)b)->block);
}

GArray *blocks_deal(struct merge *merge, GError **error)
{
    g_autoptr(GArray) found = read_parts(merge, error);
    if (!team_is_well(error) || !has_any_rank(merge, error))
        return NULL;
    g_autofree int *sent = g_new0(int, team_size()), *due = g_new(int, team_size());
    post_parts(found, sent);
    team_swap(sent, due);
    GArray *parts = new_parts();
    for (int from = 0; from < team_size(); from++)
        for (int i = 0; i < due[from]; i++) {
            struct part part;
            part.bytes = team_receive(from, &part.block);
            part.table = team_receive(from, NULL);
            g_array_append_val(parts, part);
        }
    team_await_posts();
    g_array_sort(parts, by_block);
    return parts;
}

/* ---- Reading the parts ---- */

typedef gboolean rank_taker(merged_writer *writer, const struct feed_item *item, GError **error);

static gboolean take_ranks(struct merge *merge, rank_taker *take, merged_writer *writer,
                           GError **error)
{
    merged_writer_follow(writer, feed_facts(merge->ranks)->tree);
    for (struct feed_item item; merge_next(merge, &item, error);) {
        if (item.rank == FEED_END)
            return TRUE;
        gboolean is_taken = take(writer, &item, error);
        feed_item_clear(&item);
        if (!is_taken)
            break;
    }
    return FALSE;
}

static guint end_of_block(const GArray *parts, guint first)
{
    guint end = first;
    while (end < parts->len && part_at(parts, end)->block == part_at(parts, first)->block)
        end++;
    return end;
}

/* A feed for each block, since every part that is open holds a chunk of some megabytes. */
static gboolean take_block(const GArray *parts, guint first, const char *name, struct merge *merge,
                           rank_taker *take, merged_writer *writer, GError **error)
{
    merge->ranks = feed_new(NULL, merge->notes);
    gboolean is_well = TRUE;
    for (guint i = first, end = end_of_block(parts, first); is_well && i < end; i++)
        is_well = feed_add_bytes(merge->ranks, name, part_at(parts, i)->bytes, error);
    is_well = is_well && take_ranks(merge, take, writer, error);
    g_clear_pointer(&merge->ranks, feed_free);
    return is_well;
}

static gboolean adopt(merged_writer *writer, const struct feed_item *item,
                      GError **error G_GNUC_UNUSED)
{
    if (item->stored)
        merged_writer_adopt(writer, item->stored);
    return TRUE;
}

/* Of several parts, only their ranks tell which come first, and which copies count. */
GBytes *blocks_table(const GArray *parts, const char *name, GError **error)
{
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; !*error && i < parts->len; i = end_of_block(parts, i))
        if (end_of_block(parts, i) == i + 1)
            table_adopt(writer, part_at(parts, i)->table, name, error);
        else
            take_block(parts, i, name, &(struct merge){.notes = notes}, adopt, writer, error);
    return table_of(writer, error);
}

gboolean blocks_write(GArray *parts, const char *name, struct merge *merge, merged_writer *writer,
                      GError **error)
{
    for (guint i = 0; i < parts->len;) {
        if (!take_block(parts, i, name, merge, merged_writer_add, writer, error))
            return FALSE;
        for (guint end = end_of_block(parts, i); i < end; i++)
            clear_part(part_at(parts, i));
    }
    return TRUE;
}
