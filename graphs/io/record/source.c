#include "graphs/io/record/source.h"

#include "graphs/base/error.h"
#include "graphs/base/notes.h"
#include "graphs/io/record/file.h"
#include "graphs/io/record/folders.h"

static rankset *list_record(record_source *source, const char *path, GError **error)
{
    source->is_one_record = true;
    source->folder = g_path_get_dirname(path);
    rankset *ranks = NULL;
    struct record_file file;
    if (record_file_open(&file, path, error))
        rankset_add(ranks = rankset_new(), file.header.rank);
    record_file_close(&file);
    return ranks;
}

static char *find_latest_job(const char *folder, GPtrArray *notes, GError **error)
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
    const char *latest = g_array_index(jobs, struct folder_job, jobs->len - 1).folder;
    if (jobs->len > 1)
        notes_add(notes, "%s: holds %u jobs; reading the latest, %s", folder, jobs->len, latest);
    return g_strdup(latest);
}

static rankset *list_folder(record_source *source, const char *folder, GPtrArray *notes,
                            GError **error)
{
    g_autoptr(rankset) ranks = folder_list_ranks(folder, error);
    if (!ranks)
        return NULL;
    if (rankset_count(ranks) > 0) {
        source->folder = g_strdup(folder);
        return g_steal_pointer(&ranks);
    }
    source->folder = find_latest_job(folder, notes, error);
    return source->folder ? folder_list_ranks(source->folder, error) : NULL;
}

static void choose(record_source *source, const char *path, const rankset *present,
                   const rankset *only)
{
    size_t count;
    const struct rank_range *ranges = rankset_ranges(present, &count);
    for (size_t i = 0; i < count; i++)
        for (int rank = ranges[i].first; rank <= ranges[i].last; rank++) {
            if (only && !rankset_contains(only, rank))
                continue;
            g_array_append_val(source->ranks, rank);
            g_ptr_array_add(source->paths, source->is_one_record
                                               ? g_strdup(path)
                                               : folder_record_path(source->folder, rank));
        }
}

record_source *record_source_find(const char *path, const rankset *only, GPtrArray *notes,
                                  GError **error)
{
    g_autoptr(record_source) source = g_new0(record_source, 1);
    source->paths = g_ptr_array_new_with_free_func(g_free);
    source->ranks = g_array_new(FALSE, FALSE, sizeof(int));
    source->present = g_file_test(path, G_FILE_TEST_IS_DIR)
                          ? list_folder(source, path, notes, error)
                          : list_record(source, path, error);
    if (!source->present)
        return NULL;
    choose(source, path, source->present, only);
    return g_steal_pointer(&source);
}

void record_source_free(record_source *source)
{
    if (!source)
        return;
    g_free(source->folder);
    rankset_free(source->present);
    g_ptr_array_unref(source->paths);
    g_array_unref(source->ranks);
    g_free(source);
}
