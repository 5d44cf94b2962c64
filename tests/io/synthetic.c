/* Jobs, ranks and their entries. */
#include "graphs/io/load.h"
#include "tests/io/synthetic_state.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "graphs/io/record/folders.h"
#include "graphs/model/pair.h"

enum { RECORD_ROOM = 1 << 28, OPEN_FOLDERS = 8 };

static void check(const GError *error)
{
    if (error)
        g_error("%s", error->message);
}

synthetic_job *synthetic_job_new(const char *folder, int world_size)
{
    GError *error = NULL;
    synthetic_job *job = g_new(synthetic_job, 1);
    *job = (synthetic_job){folder ? g_strdup(folder) : g_dir_make_tmp("oddrank-XXXXXX", &error),
                           !folder, world_size, name_table_new(),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    check(error);
    if (g_mkdir_with_parents(job->folder, 0777) != 0)
        g_error("%s: cannot be made", job->folder);
    return job;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

void synthetic_remove_folder(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void synthetic_job_free(synthetic_job *job)
{
    if (!job)
        return;
    if (job->is_temporary)
        synthetic_remove_folder(job->folder);
    g_free(job->folder);
    name_table_free(job->names);
    g_hash_table_unref(job->addresses);
    g_free(job);
}

const char *synthetic_job_finish(synthetic_job *job)
{
    GError *error = NULL;
    name_table_save(job->names, job->folder, &error);
    check(error);
    return job->folder;
}

profile *synthetic_job_load(synthetic_job *job)
{
    GError *error = NULL;
    profile *loaded = profile_load(synthetic_job_finish(job), NULL, &error);
    check(error);
    return loaded;
}

static void declare_metrics(synthetic_rank *rank)
{
    enum { SUM = RECORD_COMBINE_SUM, LEAST = RECORD_COMBINE_MINIMUM };
    static const struct record_metric metrics[] = {
        {.name = "calls", .unit = RECORD_UNIT_COUNT, SUM, SUM, false},
        {.name = "bytes", .unit = RECORD_UNIT_BYTES, SUM, SUM, false},
        {.name = "time", .unit = RECORD_UNIT_DURATION, SUM, SUM, true},
        {.name = "failed_polls", .unit = RECORD_UNIT_COUNT, SUM, SUM, true},
        {.name = "first_seen", .unit = RECORD_UNIT_MOMENT, LEAST, LEAST, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++)
        synthetic_metric(rank, metrics[i]);
}

/* QEMU would take ever new addresses, and keep a megabyte for each. */
static void *freed_room;

synthetic_rank *synthetic_rank_new(synthetic_job *job, int number)
{
    /* Entries must not move, and untouched pages cost nothing. */
    struct record_header *header = mmap(freed_room, RECORD_ROOM, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (header == MAP_FAILED)
        g_error("no memory for rank %d", number);
    madvise(header, RECORD_ROOM, MADV_NOHUGEPAGE);
    *header = (struct record_header){.magic = RECORD_MAGIC,
                                     .byte_order = RECORD_BYTE_ORDER,
                                     .version = RECORD_VERSION,
                                     .header_size = sizeof *header,
                                     .flags = RECORD_USES_MPI | RECORD_INITIALIZED,
                                     .used = sizeof *header,
                                     .rank = number,
                                     .world_size = job->world_size,
                                     .pid = 1000 + number,
                                     .heartbeat_interval_ms = 1000,
                                     .start_unix_ns = SYNTHETIC_START_UNIX_NS,
                                     .ticks_per_second = 1000000000,
                                     .job = "job-synthetic",
                                     .host = "n0"};
    synthetic_rank *rank = g_new(synthetic_rank, 1);
    *rank = (synthetic_rank){.job = job,
                             .header = header,
                             .now = 1,
                             .threads = g_ptr_array_new(),
                             .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             .values = g_hash_table_new(pair_hash, NULL),
                             .peers = g_hash_table_new(pair_hash, NULL)};
    header->command = synthetic_text(rank, "./app");
    declare_metrics(rank);
    synthetic_new_thread(rank);
    rank->world = synthetic_communicator(rank, RECORD_WORLD_ID, number, job->world_size, 0);
    rank->world->parent = 0;
    g_strlcpy(rank->world->name, "MPI_COMM_WORLD", sizeof rank->world->name);
    return rank;
}

static void take_heartbeat(synthetic_rank *rank)
{
    struct record_header *header = rank->header;
    for (guint i = 0; i < rank->threads->len; i++) {
        struct record_thread *thread = rank->threads->pdata[i];
        thread->progress = synthetic_thread_progress(thread);
        header->progress += thread->progress;
    }
    if (!header->heartbeat)
        header->heartbeat = rank->now;
    if (!header->heartbeat_unix_ns)
        header->heartbeat_unix_ns = header->start_unix_ns + header->heartbeat;
}

void synthetic_rank_write(synthetic_rank *rank)
{
    take_heartbeat(rank);
    GError *error = NULL;
    g_autofree char *path = folder_record_path(rank->job->folder, rank->header->rank);
    g_file_set_contents_full(path, (const char *)rank->header, rank->header->used,
                             G_FILE_SET_CONTENTS_NONE, 0666, &error);
    check(error);
    munmap(rank->header, RECORD_ROOM);
    freed_room = rank->header;
    g_ptr_array_unref(rank->threads);
    g_hash_table_unref(rank->known);
    g_hash_table_unref(rank->values);
    g_hash_table_unref(rank->peers);
    g_free(rank);
}

struct record_header *synthetic_header(synthetic_rank *rank)
{
    return rank->header;
}

record_ticks synthetic_pass_time(synthetic_rank *rank, record_ticks ticks)
{
    return rank->now += ticks;
}

void *synthetic_entry(const synthetic_rank *rank, record_ref reference)
{
    return (char *)rank->header + reference;
}

record_ref synthetic_reference(const synthetic_rank *rank, const void *entry)
{
    return (const char *)entry - (const char *)rank->header;
}

void *synthetic_add(synthetic_rank *rank, uint16_t type, uint16_t entry_size)
{
    struct record_section *section = synthetic_entry(rank, rank->header->used);
    rank->header->used += sizeof *section + entry_size;
    rank->header->changes++;
    if (rank->header->used > RECORD_ROOM)
        g_error("a synthetic record is limited to %d bytes", RECORD_ROOM);
    *section = (struct record_section){type, entry_size, sizeof *section + entry_size};
    return section + 1;
}

record_ref synthetic_text(synthetic_rank *rank, const char *text)
{
    g_autofree char *key = g_strconcat("\"", text, NULL);
    record_ref known = GPOINTER_TO_UINT(g_hash_table_lookup(rank->known, key));
    if (known)
        return known;
    size_t size = strlen(text) + 1;
    size_t units = (sizeof(struct record_text) + size + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT;
    struct record_text *entry = synthetic_add(rank, RECORD_TEXT, units * RECORD_ALIGNMENT);
    entry->size = size;
    memcpy(entry->bytes, text, size);
    g_hash_table_insert(rank->known, g_steal_pointer(&key),
                        GUINT_TO_POINTER(synthetic_reference(rank, entry)));
    return synthetic_reference(rank, entry);
}

void synthetic_setting(synthetic_rank *rank, const char *text)
{
    struct record_setting setting = {.text = synthetic_text(rank, text)};
    *(struct record_setting *)synthetic_add(rank, RECORD_SETTINGS, sizeof setting) = setting;
}

uint32_t synthetic_metric(synthetic_rank *rank, struct record_metric metric)
{
    metric.number = ++rank->metric_count;
    *(struct record_metric *)synthetic_add(rank, RECORD_METRICS, sizeof metric) = metric;
    return metric.number;
}

static struct record_values *add_values(synthetic_rank *rank, uint32_t first_metric, size_t count,
                                        record_ref path, record_ref second_path)
{
    struct record_values *row =
        synthetic_add(rank, RECORD_VALUES, sizeof *row + count * sizeof row->values[0]);
    *row = (struct record_values){first_metric, synthetic_reference(rank, rank->thread), path,
                                  second_path};
    return row;
}

int64_t *synthetic_value(synthetic_rank *rank, record_ref path, enum synthetic_metric metric)
{
    void *key = pair_key(synthetic_reference(rank, rank->thread), path);
    struct record_values *row = g_hash_table_lookup(rank->values, key);
    if (!row) {
        row = add_values(rank, SYNTHETIC_CALLS, SYNTHETIC_FIRST_SEEN, path, 0);
        g_hash_table_insert(rank->values, key, row);
    }
    return &row->values[metric - SYNTHETIC_CALLS];
}

void synthetic_other_value(synthetic_rank *rank, uint32_t metric, record_ref path,
                           record_ref second_path, int64_t value)
{
    add_values(rank, metric, 1, path, second_path)->values[0] = value;
}
