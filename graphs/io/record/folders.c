#include "graphs/io/record/folders.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "graphs/base/error.h"
#include "graphs/base/notes.h"
#include "graphs/io/record/file.h"
#include "graphs/io/record/host_file.h"
#include "graphs/io/record/host_index.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

char *folder_timeout_path(const char *folder)
{
    return g_build_filename(folder, ".timeout", NULL);
}

char *folder_record_path(const char *folder, int rank)
{
    char name[FILE_NAME_SIZE];
    file_name_write(name, (struct file_name){rank, 0});
    return g_build_filename(folder, name, NULL);
}

rankset *folder_list_ranks(const char *folder, GError **error)
{
    return host_index_scan(folder, error);
}

bool folder_is_host_file(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return file_name_read(name).host != 0;
}

rankset *folder_list_host_ranks(const char *path, GError **error)
{
    g_autoptr(GArray) held = host_file_ranks(path, error);
    rankset *ranks = held ? rankset_new() : NULL;
    for (guint i = 0; held && i < held->len; i++)
        if (g_array_index(held, uint32_t, i) < RECORD_RANK_LIMIT)
            rankset_add(ranks, g_array_index(held, int32_t, i));
    return ranks;
}

/* False if the folder holds no records. A record's own time survives copying; a file's may not. */
static bool describe_job(struct folder_job *job)
{
    g_autoptr(DIR) listing = opendir(job->folder);
    bool has_records = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int rank = file_name_read(entry->d_name).rank;
        if (rank < 0 || rank >= RECORD_RANK_LIMIT)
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
