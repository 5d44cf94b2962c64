#include "graphs/io/record/host_index.h"

#include <dirent.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/io/record/host_file.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* In a folder of many ranks, looking for a missing one takes at most this part of the time. */
enum { SCAN_SHARE = 20, MANY_RANKS = 256 };

struct seat {
    struct file_name file;
    int32_t rank;
    uint32_t position;
};

struct index {
    GArray *seats; /* by rank */
    gint64 next_scan_us;
};

static GRWLock lock;
static GHashTable *indexes; /* by folder */

static void free_index(void *data)
{
    g_array_unref(((struct index *)data)->seats);
    g_free(data);
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct seat *)a)->rank - ((const struct seat *)b)->rank;
}

static char *path_in(const char *folder, struct file_name name)
{
    char text[FILE_NAME_SIZE];
    file_name_write(text, name);
    return g_build_filename(folder, text, NULL);
}

/* As it comes out of a record's path. */
static char *key_of(const char *folder)
{
    g_autofree char *path = path_in(folder, (struct file_name){0});
    return g_path_get_dirname(path);
}

/* A file that cannot be read stands for the rank in its name, so that the reason is told. */
static void add_seats(GArray *seats, const char *folder, struct file_name name)
{
    g_autofree char *path = path_in(folder, name);
    inputs_note(path);
    g_autoptr(GArray) ranks = host_file_ranks(path, NULL);
    guint before = seats->len;
    for (guint i = 0; ranks && i < ranks->len; i++) {
        struct seat seat = {name, g_array_index(ranks, int32_t, i), i};
        if (seat.rank >= 0 && seat.rank < RECORD_RANK_LIMIT)
            g_array_append_val(seats, seat);
    }
    if (seats->len == before)
        g_array_append_vals(seats, &(struct seat){name, name.rank, 0}, 1);
}

/* A wrapper or a helper that inherited the rank may have left a file beside the host's. */
static bool is_of_mpi_rank(const char *folder, struct file_name name)
{
    g_autofree char *path = path_in(folder, name);
    struct record_file file;
    bool is_so = record_file_open_plainly(&file, path, NULL) &&
                 record_file_read(&file, &file.header, sizeof file.header, 0) > 0 &&
                 file.header.flags & RECORD_USES_MPI;
    record_file_close(&file);
    return is_so;
}

static void remember(const char *folder, GArray *seats, size_t rank_count, gint64 start_us)
{
    struct index *index = g_new0(struct index, 1);
    gint64 took_us = g_get_monotonic_time() - start_us;
    index->seats = seats;
    index->next_scan_us = rank_count > MANY_RANKS ? start_us + SCAN_SHARE * took_us : 0;
    g_rw_lock_writer_lock(&lock);
    if (!indexes)
        indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_index);
    g_hash_table_insert(indexes, key_of(folder), index);
    g_rw_lock_writer_unlock(&lock);
}

rankset *host_index_scan(const char *folder, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    record_files_refresh();
    g_autoptr(DIR) listing = opendir(folder);
    if (!listing) {
        graphs_set_errno(error, folder, "read");
        return NULL;
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct seat));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct file_name name = file_name_read(entry->d_name);
        if (name.rank < 0 || name.rank >= RECORD_RANK_LIMIT)
            continue;
        if (name.host)
            add_seats(found, folder, name);
        else
            g_array_append_vals(found, &(struct seat){name, name.rank, 0}, 1);
    }
    g_array_sort(found, by_rank);
    rankset *ranks = rankset_new();
    GArray *seats = g_array_new(FALSE, FALSE, sizeof(struct seat));
    for (guint i = 0; i < found->len;) {
        const struct seat *hosted = NULL, *own = NULL,
                          *first = &g_array_index(found, struct seat, i);
        for (const struct seat *each = first; i < found->len && each->rank == first->rank;
             each++, i++)
            *(each->file.host ? &hosted : &own) = each;
        rankset_add(ranks, first->rank);
        if (hosted && !(own && is_of_mpi_rank(folder, own->file)))
            g_array_append_vals(seats, hosted, 1);
    }
    remember(folder, seats, found->len, start_us);
    return ranks;
}

/* False if it is not known. Then `may_scan` says whether it is time to look again. */
static bool look_up(const char *folder, struct seat *seat, bool *may_scan)
{
    g_rw_lock_reader_lock(&lock);
    const struct index *index = indexes ? g_hash_table_lookup(indexes, folder) : NULL;
    const struct seat *found =
        index && index->seats->len
            ? bsearch(seat, index->seats->data, index->seats->len, sizeof *seat, by_rank)
            : NULL;
    if (found)
        *seat = *found;
    *may_scan = *may_scan && (!index || g_get_monotonic_time() >= index->next_scan_us);
    g_rw_lock_reader_unlock(&lock);
    return found != NULL;
}

bool host_index_find(struct record_file *file, const char *path, bool may_scan)
{
    const char *slash = strrchr(path, '/');
    struct file_name name = file_name_read(slash ? slash + 1 : path);
    if (name.host)
        file->host_path = g_strdup(path);
    if (name.rank < 0 || name.host)
        return name.host != 0;
    g_autofree char *folder = g_path_get_dirname(path);
    struct seat seat = {.rank = name.rank};
    bool is_found = look_up(folder, &seat, &may_scan);
    if (may_scan) {
        rankset_free(host_index_scan(folder, NULL));
        is_found = look_up(folder, &seat, &may_scan);
    }
    if (is_found) {
        file->host_path = path_in(folder, seat.file);
        file->rank = seat.rank;
        file->position = seat.position;
    }
    return is_found;
}
