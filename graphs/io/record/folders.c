#include "graphs/io/record/folders.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "graphs/base/error.h"
#include "graphs/base/notes.h"
#include "graphs/io/record/file.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* -1 for any name that the recorder would not give. */
static int rank_in_name(const char *name)
{
    if (!g_str_has_prefix(name, "rank-"))
        return -1;
    guint64 rank = g_ascii_strtoull(name + strlen("rank-"), NULL, 10);
    g_autofree char *expected = g_strdup_printf("rank-%" G_GUINT64_FORMAT ".rec", rank);
    return rank < RECORD_RANK_LIMIT && strcmp(name, expected) == 0 ? (int)rank : -1;
}

char *folder_timeout_path(const char *folder)
{
    return g_build_filename(folder, ".timeout", NULL);
}

char *folder_record_path(const char *folder, int rank)
{
    g_autofree char *name = g_strdup_printf("rank-%d.rec", rank);
    return g_build_filename(folder, name, NULL);
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

rankset *folder_list_ranks(const char *folder, GError **error)
{
    g_autoptr(DIR) listing = opendir(folder);
    if (!listing) {
        graphs_set_errno(error, folder, "read");
        return NULL;
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int rank = rank_in_name(entry->d_name);
        if (rank >= 0)
            g_array_append_val(found, rank);
    }
    g_array_sort(found, by_number);
    rankset *ranks = rankset_new();
    for (guint i = 0; i < found->len; i++)
        rankset_add(ranks, g_array_index(found, int, i));
    return ranks;
}

/* False if the folder holds no records. A record's own time survives copying; a file's may not. */
static bool describe_job(struct folder_job *job)
{
    g_autoptr(DIR) listing = opendir(job->folder);
    bool has_records = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (rank_in_name(entry->d_name) < 0)
            continue;
        has_records = true;
        g_autofree char *path = g_build_filename(job->folder, entry->d_name, NULL);
        if (record_file_header(path, &job->header, NULL))
            return true;
    }
    struct stat status;
    if (has_records && stat(job->folder, &status) == 0)
        job->header.start_unix_ns =
            status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    return has_records;
}

static int by_start(const void *a, const void *b)
{
    const struct folder_job *left = a, *right = b;
    if (left->header.start_unix_ns != right->header.start_unix_ns)
        return left->header.start_unix_ns < right->header.start_unix_ns ? -1 : 1;
    return strverscmp(left->folder, right->folder);
}

static void clear_job(void *job)
{
    g_free(((struct folder_job *)job)->folder);
}

GArray *folder_list_jobs(const char *folder, GError **error)
{
    g_autoptr(DIR) listing = opendir(folder);
    if (!listing) {
        graphs_set_errno(error, folder, "read");
        return NULL;
    }
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(struct folder_job));
    g_array_set_clear_func(jobs, clear_job);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        struct folder_job job = {.folder = g_build_filename(folder, entry->d_name, NULL)};
        if (describe_job(&job))
            g_array_append_val(jobs, job);
        else
            clear_job(&job);
    }
    g_array_sort(jobs, by_start);
    return jobs;
}

/* Such as timeout(1) around a launcher. `oddrank run` removes its record at the end. */
static bool has_only_started(const struct record_header *header, const struct record_header *job)
{
    return header->world_size == 1 && !(header->flags & RECORD_USES_MPI) && header->run[0] &&
           strncmp(header->run, job->run, sizeof job->run) == 0;
}

char *folder_latest_job(const char *folder, GPtrArray *notes, GError **error)
{
    g_autoptr(GArray) jobs = folder_list_jobs(folder, error);
    if (!jobs)
        return NULL;
    if (jobs->len == 0) {
        (void)graphs_fail(error, GRAPHS_ERROR_USAGE,
                          "%s: holds no records (JOB/rank-N.rec); did the job run with "
                          "liboddrank.so preloaded, and with this folder as ODDRANK_DIR?",
                          folder);
        return NULL;
    }
    const struct folder_job *latest = &g_array_index(jobs, struct folder_job, jobs->len - 1);
    guint count = 1;
    for (const struct folder_job *job = (void *)jobs->data; job < latest; job++)
        count += !has_only_started(&job->header, &latest->header);
    if (count > 1)
        notes_add(notes, "%s: holds %u jobs; reading the latest, %s", folder, count,
                  latest->folder);
    return g_strdup(latest->folder);
}
