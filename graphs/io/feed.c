#include "graphs/io/feed.h"

#include <string.h>

#include "graphs/base/inputs.h"
#include "graphs/base/progress.h"
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/reader.h"
#include "graphs/io/record/feed.h"
#include "graphs/io/record/file.h"
#include "graphs/symbols/binaries.h"

enum { RANGES_SHOWN = 8, DESCRIBED_BYTES = 4096 };

/* The first stands for all records, and each other one for a merged profile. */
struct input {
    merged_reader *reader;
    GBytes *bytes; /* which its stream reads, if it is in memory */
    struct feed_item next;
};

struct feed {
    const rankset *only;
    GPtrArray *notes;
    struct feed_facts facts;
    char *origin;
    path_tree *tree;
    record_feed *records;
    GArray *inputs;
    GChecksum *profiles; /* of how each starts */
    bool has_started;
    size_t handed_out;
    rankset *passed_over; /* the ranks of folders that have none of `only` */
};

static struct input *input_at(const feed *ranks, guint index)
{
    return &g_array_index(ranks->inputs, struct input, index);
}

static void clear_input(void *data)
{
    struct input *input = data;
    merged_reader_free(input->reader);
    g_bytes_unref(input->bytes);
    feed_item_clear(&input->next);
}

feed *feed_new(const rankset *only, GPtrArray *notes)
{
    feed *ranks = g_new(feed, 1);
    *ranks =
        (feed){.only = only,
               .notes = notes,
               .facts = {.cover = rankset_new(),
                         .binaries = binaries_new(),
                         .notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
               .tree = path_tree_new(),
               .records = record_feed_new(&ranks->facts, notes),
               .inputs = g_array_new(FALSE, TRUE, sizeof(struct input)),
               .profiles = g_checksum_new(G_CHECKSUM_SHA256),
               .passed_over = rankset_new()};
    g_array_set_clear_func(ranks->inputs, clear_input);
    g_array_set_size(ranks->inputs, 1);
    return ranks;
}

void feed_free(feed *ranks)
{
    if (!ranks)
        return;
    progress_tell(0, 1);
    g_array_unref(ranks->inputs);
    record_feed_free(ranks->records);
    path_tree_free(ranks->tree);
    binaries_free(ranks->facts.binaries);
    rankset_free(ranks->facts.cover);
    g_hash_table_unref(ranks->facts.notes);
    g_checksum_free(ranks->profiles);
    rankset_free(ranks->passed_over);
    g_free(ranks->origin);
    g_free(ranks);
}

/* ---- Choosing ---- */

static void note_origin(feed *ranks, const char *origin)
{
    if (!ranks->origin)
        ranks->origin = g_strdup(origin);
}

static gboolean add_profile(feed *ranks, const char *name, FILE *stream, GBytes *bytes,
                            GError **error)
{
    if (!stream)
        return graphs_fail_errno(error, name, "read");
    guchar start[DESCRIBED_BYTES];
    g_checksum_update(ranks->profiles, start, (gssize)fread(start, 1, sizeof start, stream));
    struct input input = {.reader =
                              merged_reader_new(stream, name, &ranks->facts, ranks->notes, error)};
    if (!input.reader)
        return FALSE;
    input.bytes = bytes ? g_bytes_ref(bytes) : NULL;
    g_array_append_val(ranks->inputs, input);
    note_origin(ranks, name);
    return TRUE;
}

gboolean feed_add_bytes(feed *ranks, const char *name, GBytes *bytes, GError **error)
{
    gsize size;
    void *data = (void *)g_bytes_get_data(bytes, &size);
    return add_profile(ranks, name, fmemopen(data, size, "rb"), bytes, error);
}

gboolean feed_add_source(feed *ranks, const char *path, GError **error)
{
    inputs_note(path);
    if (merged_has_magic(path))
        return add_profile(ranks, path, fopen(path, "rbe"), NULL, error);
    g_autoptr(record_source) source = record_source_find(path, ranks->only, ranks->notes, error);
    if (!source)
        return FALSE;
    note_origin(ranks, source->folder);
    record_feed_add(ranks->records, source);
    if (source->paths->len == 0)
        rankset_add_all(ranks->passed_over, source->present);
    if (source->is_one_record)
        rankset_add_all(ranks->facts.cover, source->present);
    else
        rankset_add_range(ranks->facts.cover, 0, RECORD_RANK_LIMIT - 1);
    return TRUE;
}

void feed_collect_binaries(feed *ranks)
{
    ranks->facts.wants_binaries = true;
}

uint64_t feed_digest(feed *ranks)
{
    g_autoptr(GChecksum) sum = g_checksum_copy(ranks->profiles);
    record_feed_describe(ranks->records, sum);
    uint64_t digest[4];
    g_checksum_get_digest(sum, (guint8 *)digest, &(gsize){sizeof digest});
    return digest[0];
}

void feed_take_share(feed *ranks, size_t index, size_t count)
{
    record_feed_take_share(ranks->records, index, count);
    for (guint i = ranks->inputs->len - 1; i > 0; i--)
        if (i % count != index)
            g_array_remove_index(ranks->inputs, i);
}

/* ---- Reading ---- */

static gboolean advance(feed *ranks, guint index, GError **error)
{
    struct input *input = input_at(ranks, index);
    if (!input->reader)
        record_feed_next(ranks->records, &input->next);
    else if (!merged_reader_next(input->reader, ranks->only, &input->next, error))
        return FALSE;
    input->next.input = index;
    return TRUE;
}

static bool is_same_process(const struct record_header *a, const struct record_header *b)
{
    return record_is_same_job(a, b) && a->pid == b->pid && a->start_unix_ns == b->start_unix_ns;
}

static uint64_t count_calls(const struct profile_rank *rank)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < rank->thread_count; i++)
        calls += rank->threads[i].call_count;
    return calls;
}

struct naming {
    const path_tree *tree;
    uint64_t detail;
    uint64_t hash;
};

static uint32_t weigh_path(void *context, uint32_t id)
{
    struct naming *naming = context;
    for (const struct profile_path *path = path_tree_at(naming->tree, id); path->frame;
         path = path_tree_at(naming->tree, path->parent)) {
        const struct profile_frame *frame = path->frame;
        naming->detail += (frame->kind != PROFILE_FRAME_UNNAMED) + (frame->file != NULL);
        naming->hash = naming->hash * 31 + g_str_hash(frame->routine) + frame->line;
    }
    return id;
}

/* One copy may have been merged with its binaries at hand, and another without. */
static struct naming weigh_names(const feed *ranks, record *named)
{
    struct naming naming = {.tree = ranks->tree};
    record_translate_paths(named, weigh_path, &naming);
    return naming;
}

/* Of two copies of one rank. This must not depend on the order of the sources. */
static bool is_better(const feed *ranks, const struct feed_item *item,
                      const struct feed_item *other)
{
    if (!item->stored || !other->stored)
        return item->stored || (!other->stored && strcmp(item->cause, other->cause) < 0);
    const struct profile_rank *a = &item->stored->rank, *b = &other->stored->rank;
    struct naming names_a = weigh_names(ranks, item->stored);
    struct naming names_b = weigh_names(ranks, other->stored);
    const uint64_t signs[][2] = {{a->header.ending.kind != 0, b->header.ending.kind != 0},
                                 {a->header.heartbeat_unix_ns, b->header.heartbeat_unix_ns},
                                 {count_calls(a), count_calls(b)},
                                 {a->header.changes, b->header.changes},
                                 {names_a.detail, names_b.detail},
                                 {names_a.hash, names_b.hash},
                                 {a->liveness, b->liveness}};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (signs[i][0] != signs[i][1])
            return signs[i][0] > signs[i][1];
    return false;
}

/* Names `rival`, leaves the better of the two in `best`, and clears `rival`. */
static gboolean choose(const feed *ranks, struct feed_item *best, struct feed_item *rival,
                       GError **error)
{
    if (best->stored && rival->stored &&
        !is_same_process(&best->stored->rank.header, &rival->stored->rank.header))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s and %s hold rank %d of different jobs; merge joins the parts of "
                           "one job, and graphMerge adds up the graphs of several",
                           best->stored->rank.file, rival->stored->rank.file, best->rank);
    if (rival->stored && rival->input)
        merged_reader_name(input_at(ranks, rival->input)->reader, rival->stored, ranks->tree);
    else if (rival->stored)
        record_feed_name(ranks->records, rival, ranks->tree);
    if (best->rank == FEED_END || is_better(ranks, rival, best)) {
        struct feed_item worse = *best;
        *best = *rival;
        *rival = worse;
    }
    feed_item_clear(rival);
    return TRUE;
}

gboolean feed_next(feed *ranks, struct feed_item *item, GError **error)
{
    *item = (struct feed_item){.rank = FEED_END};
    int32_t lowest = FEED_END;
    for (guint i = 0; i < ranks->inputs->len; i++) {
        if (!ranks->has_started && !advance(ranks, i, error))
            return FALSE;
        lowest = MIN(lowest, input_at(ranks, i)->next.rank);
    }
    ranks->has_started = true;
    for (guint i = 0; lowest != FEED_END && i < ranks->inputs->len; i++)
        while (input_at(ranks, i)->next.rank == lowest)
            if (!choose(ranks, item, &input_at(ranks, i)->next, error) ||
                !advance(ranks, i, error)) {
                feed_item_clear(item);
                return FALSE;
            }
    const merged_reader *reader = input_at(ranks, item->input)->reader;
    if (lowest != FEED_END)
        progress_tell(++ranks->handed_out,
                      reader ? merged_reader_share(reader) : record_feed_share(ranks->records));
    return TRUE;
}

const path_tree *feed_tree(const feed *ranks)
{
    return ranks->tree;
}

/* ---- Afterwards ---- */

path_tree *feed_take_tree(feed *ranks)
{
    return g_steal_pointer(&ranks->tree);
}

struct binaries *feed_take_binaries(feed *ranks)
{
    return g_steal_pointer(&ranks->facts.binaries);
}

const struct feed_facts *feed_facts(const feed *ranks)
{
    return &ranks->facts;
}

const char *feed_origin(const feed *ranks)
{
    return ranks->origin;
}

bool feed_has_merged_source(const feed *ranks)
{
    return ranks->inputs->len > 1;
}

gboolean feed_fail_empty(const feed *ranks, GError **error)
{
    g_autoptr(rankset) present = rankset_copy(ranks->passed_over);
    for (guint i = 1; i < ranks->inputs->len; i++)
        rankset_add_all(present, merged_reader_ranks(input_at(ranks, i)->reader));
    g_autofree char *there = rankset_describe(present, RANGES_SHOWN);
    return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s: holds none of the ranks asked for%s%s",
                       ranks->origin, rankset_count(present) ? "; it has " : "",
                       rankset_count(present) ? there : "");
}

name_table *feed_take_names(feed *ranks)
{
    return record_feed_take_names(ranks->records);
}
