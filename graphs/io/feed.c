#include "graphs/io/feed.h"

#include <string.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/notes.h"
#include "graphs/base/progress.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/merged/reader.h"
#include "graphs/io/record/feed.h"
#include "graphs/io/record/file.h"
#include "graphs/symbols/binaries.h"

enum { RANGES_SHOWN = 8, FAILURES_SHOWN = 5, DESCRIBED_BYTES = 4096 };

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
    record_feed *records;
    struct record_readier readier;
    GArray *inputs;
    GChecksum *profiles; /* of how each starts */
    bool has_started;
    size_t handed_out;
    size_t failure_count;
    GError *first_failure;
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
               .facts = {.tree = path_tree_new(),
                         .cover = rankset_new(),
                         .passed_over = rankset_new(),
                         .binaries = binaries_new(),
                         .notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
               .records = record_feed_new(&ranks->facts, notes),
               .inputs = g_array_new(FALSE, TRUE, sizeof(struct input)),
               .profiles = g_checksum_new(G_CHECKSUM_SHA256)};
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
    g_free(ranks->facts.origin);
    path_tree_free(ranks->facts.tree);
    rankset_free(ranks->facts.passed_over);
    name_table_free(ranks->facts.names);
    binaries_free(ranks->facts.binaries);
    rankset_free(ranks->facts.cover);
    g_hash_table_unref(ranks->facts.notes);
    g_checksum_free(ranks->profiles);
    g_clear_error(&ranks->first_failure);
    g_free(ranks);
}

void feed_ready_ahead(feed *ranks, struct record_readier readier)
{
    ranks->readier = readier;
}

/* ---- Choosing ---- */

static gboolean add_profile(feed *ranks, const char *name, FILE *stream, GBytes *bytes,
                            GError **error)
{
    if (!stream)
        return graphs_fail_errno(error, name, "read");
    guchar start[DESCRIBED_BYTES];
    g_checksum_update(ranks->profiles, start, (gssize)fread(start, 1, sizeof start, stream));
    struct input input = {
        .reader = merged_reader_new(stream, name, ranks->only, &ranks->facts, ranks->notes, error)};
    if (!input.reader)
        return FALSE;
    merged_reader_ready_ahead(input.reader, ranks->readier);
    input.bytes = bytes ? g_bytes_ref(bytes) : NULL;
    g_array_append_val(ranks->inputs, input);
    ranks->facts.has_merged_source = true;
    if (!ranks->facts.origin)
        ranks->facts.origin = g_strdup(name);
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
    if (file_has_magic(path, MERGED_MAGIC))
        return add_profile(ranks, path, fopen(path, "rbe"), NULL, error);
    return record_feed_add(ranks->records, path, ranks->only, error);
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
    else if (!merged_reader_next(input->reader, &input->next, error))
        return FALSE;
    input->next.input = index;
    return TRUE;
}

static bool is_same_process(const struct record_header *a, const struct record_header *b)
{
    return record_is_same_job(a, b) && a->pid == b->pid && a->start_unix_ns == b->start_unix_ns;
}

static uint64_t count_calls(const struct rank_evidence *rank)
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
    struct naming naming = {.tree = ranks->facts.tree};
    record_translate_paths(named, weigh_path, &naming);
    return naming;
}

/* Of two copies of one rank. This must not depend on the order of the sources. */
static bool is_better(const feed *ranks, const struct feed_item *item,
                      const struct feed_item *other)
{
    if (!item->stored || !other->stored)
        return item->stored || (!other->stored && strcmp(item->cause, other->cause) < 0);
    const struct rank_evidence *a = &item->stored->rank, *b = &other->stored->rank;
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
        merged_reader_name(input_at(ranks, rival->input)->reader, rival->stored);
    else if (rival->stored)
        record_feed_name(ranks->records, rival);
    if (best->rank == FEED_END || is_better(ranks, rival, best)) {
        struct feed_item worse = *best;
        *best = *rival;
        *rival = worse;
    }
    feed_item_clear(rival);
    return TRUE;
}

static void note_failure(feed *ranks, struct feed_item *item)
{
    if (!ranks->first_failure)
        ranks->first_failure = g_error_copy(item->failure);
    item->is_noted = ranks->failure_count++ < FAILURES_SHOWN;
    if (item->is_noted)
        notes_add(ranks->notes, "%s", item->failure->message);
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
    if (item->failure)
        note_failure(ranks, item);
    const merged_reader *reader = input_at(ranks, item->input)->reader;
    if (lowest != FEED_END)
        progress_tell(++ranks->handed_out,
                      reader ? merged_reader_share(reader) : record_feed_share(ranks->records));
    return TRUE;
}

struct feed_facts *feed_facts(feed *ranks)
{
    return &ranks->facts;
}

/* ---- Afterwards ---- */

gboolean feed_fail_empty(const feed *ranks, GError **error)
{
    if (ranks->first_failure) {
        g_propagate_error(error, g_error_copy(ranks->first_failure));
        return FALSE;
    }
    const rankset *present = ranks->facts.passed_over;
    g_autofree char *there = rankset_describe(present, RANGES_SHOWN);
    return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s: holds none of the ranks asked for%s%s",
                       ranks->facts.origin, rankset_count(present) ? "; it has " : "",
                       rankset_count(present) ? there : "");
}
