#include "graphs/io/record/feed.h"

#include <string.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/pipeline.h"
#include "graphs/io/record/file.h"
#include "graphs/io/record/folders.h"
#include "graphs/io/record/stacks.h"
#include "graphs/symbols/binaries.h"

/* Threads take records in batches, since waking one costs as much as reading a record. */
enum { BATCH_SIZE = 8, BATCHES_PER_CORE = 2 };

/* Each has its own saved names, and perhaps its own copies of binaries. */
struct folder {
    char *path;
    int32_t last_rank;
    namer *names; /* from its first rank to its last */
    stacks *stacks;
};

struct file {
    int32_t rank;
    struct folder *folder;
    char *path;
};

struct batch {
    const struct file *files;
    size_t count, taken;
    struct feed_item items[BATCH_SIZE];
};

struct record_feed {
    struct feed_facts *facts;
    GPtrArray *notes;
    GHashTable *folders; /* by path */
    struct folder *last_named;
    GArray *files;
    guint requested, taken;
    pipeline *reading;
    struct batch *batch;
};

static void read_file(const struct file *file, struct feed_item *item)
{
    *item = (struct feed_item){.rank = file->rank, .folder = file->folder};
    item->stored = record_read(file->path, &item->failure);
    if (item->stored && item->stored->rank.header.rank != file->rank) {
        g_set_error(&item->failure, GRAPHS_ERROR, GRAPHS_ERROR_DAMAGED,
                    "%s: holds the record of rank %d; give it its name back", file->path,
                    item->stored->rank.header.rank);
        g_clear_pointer(&item->stored, record_free);
    }
    if (item->stored)
        return;
    const char *slash = strrchr(file->path, '/');
    item->cause = item->failure->message;
    if (slash && strncmp(item->cause, file->path, slash + 1 - file->path) == 0)
        item->cause += slash + 1 - file->path;
}

static void read_batch(void *data)
{
    struct batch *batch = data;
    for (size_t i = 0; i < batch->count; i++)
        read_file(&batch->files[i], &batch->items[i]);
}

static void free_batch(void *data)
{
    struct batch *batch = data;
    for (; batch && batch->taken < batch->count; batch->taken++)
        feed_item_clear(&batch->items[batch->taken]);
    g_free(batch);
}

static void stop_naming(struct folder *folder)
{
    g_clear_pointer(&folder->stacks, stacks_free);
    g_clear_pointer(&folder->names, namer_free);
}

static void free_folder(void *data)
{
    struct folder *folder = data;
    stop_naming(folder);
    g_free(folder->path);
    g_free(folder);
}

static void clear_file(void *file)
{
    g_free(((struct file *)file)->path);
}

record_feed *record_feed_new(struct feed_facts *facts, GPtrArray *notes)
{
    record_feed *records = g_new(record_feed, 1);
    *records =
        (record_feed){.facts = facts,
                      .notes = notes,
                      .folders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_folder),
                      .files = g_array_new(FALSE, FALSE, sizeof(struct file)),
                      .reading = pipeline_new(read_batch, free_batch)};
    g_array_set_clear_func(records->files, clear_file);
    return records;
}

void record_feed_free(record_feed *records)
{
    if (!records)
        return;
    pipeline_free(records->reading);
    free_batch(records->batch);
    g_array_unref(records->files);
    g_hash_table_unref(records->folders);
    g_free(records);
}

/* ---- Choosing ---- */

static void read_timeout(struct feed_facts *facts, const char *folder)
{
    g_autofree char *order = folder_timeout_path(folder);
    g_autofree char *reason = NULL;
    inputs_note(order);
    if (!g_file_test(order, G_FILE_TEST_IS_REGULAR))
        return;
    facts->timed_out = true;
    facts->was_stopped |=
        g_file_get_contents(order, &reason, NULL, NULL) && g_str_equal(reason, FOLDER_ALL_STOPPED);
}

static struct folder *find_folder(record_feed *records, const char *path)
{
    struct folder *folder = g_hash_table_lookup(records->folders, path);
    if (!folder) {
        folder = g_new0(struct folder, 1);
        folder->path = g_strdup(path);
        g_hash_table_insert(records->folders, folder->path, folder);
        g_autofree char *names = g_build_filename(path, NAME_TABLE_FILE, NULL);
        inputs_note(names);
        read_timeout(records->facts, path);
        if (!records->facts->origin)
            records->facts->origin = g_strdup(path);
    }
    return folder;
}

/* Takes the path. */
static void add_file(record_feed *records, struct folder *folder, int rank, char *path)
{
    struct file file = {rank, folder, path};
    inputs_note(path);
    g_array_append_val(records->files, file);
    folder->last_rank = MAX(folder->last_rank, rank);
}

static gboolean add_record(record_feed *records, const char *path, const rankset *only,
                           GError **error)
{
    struct record_header header;
    if (!record_file_header(path, &header, error))
        return FALSE;
    g_autofree char *job = g_path_get_dirname(path);
    struct folder *folder = find_folder(records, job);
    if (!only || rankset_contains(only, header.rank))
        add_file(records, folder, header.rank, g_strdup(path));
    else
        rankset_add(records->facts->passed_over, header.rank);
    rankset_add(records->facts->cover, header.rank);
    return TRUE;
}

static void add_job(record_feed *records, const char *job, const rankset *present,
                    const rankset *only)
{
    struct folder *folder = find_folder(records, job);
    g_autoptr(rankset) wanted = rankset_intersection(present, only ? only : present);
    size_t count;
    const struct rank_range *ranges = rankset_ranges(wanted, &count);
    for (size_t i = 0; i < count; i++)
        for (int rank = ranges[i].first; rank <= ranges[i].last; rank++)
            add_file(records, folder, rank, folder_record_path(job, rank));
    if (count == 0)
        rankset_add_all(records->facts->passed_over, present);
    rankset_add_range(records->facts->cover, 0, RECORD_RANK_LIMIT - 1);
}

static gboolean add_host_file(record_feed *records, const char *path, const rankset *only,
                              GError **error)
{
    g_autofree char *job = g_path_get_dirname(path);
    g_autoptr(rankset) held = folder_list_host_ranks(path, error);
    size_t count = 0;
    const struct rank_range *ranges = held ? rankset_ranges(held, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        for (int rank = ranges[i].first; rank <= ranges[i].last; rank++) {
            g_autofree char *own = folder_record_path(job, rank);
            if (!add_record(records, own, only, error))
                return FALSE;
        }
    return held != NULL;
}

gboolean record_feed_add(record_feed *records, const char *path, const rankset *only,
                         GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return (folder_is_host_file(path) ? add_host_file : add_record)(records, path, only, error);
    g_autofree char *latest = NULL;
    g_autoptr(rankset) present = folder_list_ranks(path, error);
    if (present && rankset_count(present) == 0) {
        rankset_free(present);
        latest = folder_latest_job(path, records->notes, error);
        present = latest ? folder_list_ranks(latest, error) : NULL;
    }
    if (present)
        add_job(records, latest ? latest : path, present, only);
    return present != NULL;
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct file *)a)->rank - ((const struct file *)b)->rank;
}

void record_feed_describe(record_feed *records, GChecksum *sum)
{
    for (guint i = 0; i < records->files->len; i++) {
        const struct file *file = &g_array_index(records->files, struct file, i);
        g_checksum_update(sum, (const guchar *)&file->rank, sizeof file->rank);
        g_checksum_update(sum, (const guchar *)file->path, -1);
    }
}

void record_feed_take_share(record_feed *records, size_t index, size_t count)
{
    GArray *files = records->files;
    g_array_sort(files, by_rank);
    guint first = (guint)(files->len * index / count);
    guint end = (guint)(files->len * (index + 1) / count);
    for (guint i = 0; i < files->len; i++)
        if (i < first || i >= end)
            inputs_drop(g_array_index(files, struct file, i).path);
    g_array_set_size(files, end);
    if (first)
        g_array_remove_range(files, 0, first);
}

/* ---- Reading ---- */

static void read_ahead(record_feed *records)
{
    if (records->requested == 0)
        g_array_sort(records->files, by_rank);
    guint most = BATCHES_PER_CORE * g_get_num_processors() + 1;
    while (records->requested < records->files->len && pipeline_length(records->reading) < most) {
        struct batch *batch = g_new0(struct batch, 1);
        batch->files = &g_array_index(records->files, struct file, records->requested);
        batch->count = MIN(BATCH_SIZE, records->files->len - records->requested);
        records->requested += batch->count;
        pipeline_push(records->reading, batch);
    }
}

void record_feed_next(record_feed *records, struct feed_item *item)
{
    if (!records->batch || records->batch->taken == records->batch->count) {
        free_batch(records->batch);
        read_ahead(records);
        records->batch = pipeline_take(records->reading);
    }
    struct batch *batch = records->batch;
    *item = batch ? batch->items[batch->taken++] : (struct feed_item){.rank = FEED_END};
    if (batch)
        records->taken++;
    else if (records->last_named)
        records->facts->names = namer_take_table(records->last_named->names);
}

double record_feed_share(const record_feed *records)
{
    return records->files->len ? (double)records->taken / records->files->len : 1;
}

/* ---- Naming ---- */

/* The namer's notes start with a file in the folder, or end in advice on what to copy there. */
static char *drop_folder(const char *note, const char *folder)
{
    g_autofree char *table = g_build_filename(folder, NAME_TABLE_FILE, NULL);
    if (g_str_has_prefix(note, table))
        note += strlen(table) - strlen(NAME_TABLE_FILE);
    const char *advice = strstr(note, NAMER_ADVICE);
    return advice ? g_strndup(note, (size_t)(advice - note)) : g_strdup(note);
}

/* Those in which the functions of a function profile lie. */
static void collect_binaries(const record_feed *records, const record *stored, const char *folder)
{
    const struct profile_functions *functions = &stored->rank.common.functions;
    g_autofree bool *is_seen = g_new0(bool, functions->module_count + 1);
    for (size_t i = 0; i < functions->count; i++) {
        uint32_t number = functions->entries[i].module;
        if (!number || is_seen[number])
            continue;
        is_seen[number] = true;
        const struct record_module *module = &functions->modules[number - 1];
        binaries_collect(records->facts->binaries, module, stored->texts[module->path], folder,
                         records->notes);
    }
}

void record_feed_name(record_feed *records, struct feed_item *item)
{
    if (records->last_named && records->last_named->last_rank < item->rank)
        stop_naming(records->last_named);
    struct folder *folder = records->last_named = item->folder;
    guint known = records->notes->len;
    if (!folder->names) {
        folder->names = namer_new(folder->path, records->notes);
        folder->stacks = stacks_new(records->facts->tree, folder->names);
    }
    stacks_name_record(folder->stacks, item->stored);
    if (records->facts->wants_binaries)
        collect_binaries(records, item->stored, folder->path);
    for (guint i = known; i < records->notes->len; i++)
        g_hash_table_add(records->facts->notes,
                         drop_folder(records->notes->pdata[i], folder->path));
}
