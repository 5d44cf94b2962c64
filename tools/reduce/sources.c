#include "tools/reduce/sources.h"

#include <limits.h>
#include <mpi.h>

#include "graphs/base/error.h"
#include "graphs/io/record/folders.h"
#include "tools/common/command.h"
#include "tools/reduce/team.h"

/* Only a source that is absent may be passed over: one that cannot be read is an error. */
static bool is_vacant(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &error);
    if (!folder)
        return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
    g_autoptr(rankset) ranks = folder_list_ranks(path, NULL);
    return ranks && rankset_count(ranks) == 0;
}

/* What `source` stands for here, or NULL if nothing. An output folder means the latest job that any
 * process sees, since a node that took no part in that job has only older ones. */
static char *resolve(const char *source)
{
    bool has_own_content = !is_vacant(source);
    g_autoptr(GArray) jobs = has_own_content ? NULL : folder_list_jobs(source, NULL);
    const struct folder_job *latest =
        jobs && jobs->len ? &g_array_index(jobs, struct folder_job, jobs->len - 1) : NULL;
    int64_t start = latest ? (int64_t)MIN(latest->header.start_unix_ns, INT64_MAX) : -1;
    int64_t last_start = team_largest(start);
    if (last_start < 0)
        return has_own_content ? g_strdup(source) : NULL;

    char name[NAME_MAX + 1] = "";
    g_autofree char *own_name = latest ? g_path_get_basename(latest->folder) : g_strdup("");
    g_strlcpy(name, own_name, sizeof name);
    MPI_Bcast(name, sizeof name, MPI_CHAR, team_first_with(start == last_start), MPI_COMM_WORLD);
    if (team_first_with(latest && (jobs->len > 1 || !g_str_equal(name, own_name))) == team_place())
        command_say("%s: holds several jobs; reading the latest, %s", source, name);
    if (has_own_content)
        return g_strdup(source);
    g_autofree char *job = g_build_filename(source, name, NULL);
    return is_vacant(job) ? NULL : g_steal_pointer(&job);
}

/* Processes that have found the same files take a part each. */
static void take_share(feed *ranks)
{
    int size = team_size(), place = team_place();
    uint64_t digest = feed_digest(ranks);
    g_autofree uint64_t *digests = g_new(uint64_t, size);
    MPI_Allgather(&digest, 1, MPI_UINT64_T, digests, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    size_t before = 0, others = 0;
    for (int i = 0; i < size; i++) {
        before += digests[i] == digest && i < place;
        others += digests[i] == digest && i != place;
    }
    feed_take_share(ranks, before, others + 1);
}

gboolean reduce_choose_share(feed *ranks, char **sources, GError **error)
{
    int64_t count = g_strv_length(sources);
    if (team_largest(count) != count)
        (void)graphs_fail(error, GRAPHS_ERROR_USAGE, "give all processes equally many sources");
    if (!team_is_well(error))
        return FALSE;
    for (char **source = sources; *source; source++) {
        g_autofree char *path = resolve(*source);
        /* Reading what is nowhere gives the usual explanation. */
        bool is_nowhere = team_first_with(path != NULL) == INT_MAX;
        if (!*error && (path || is_nowhere))
            feed_add_source(ranks, path ? path : *source, error);
    }
    if (!team_is_well(error))
        return FALSE;
    take_share(ranks);
    return TRUE;
}
