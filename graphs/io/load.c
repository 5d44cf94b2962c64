#include "graphs/io/load.h"

#include "graphs/base/notes.h"
#include "graphs/io/feed.h"
#include "graphs/io/gaps.h"
#include "graphs/io/merged/chunks.h"
#include "graphs/io/record/file.h"
#include "graphs/model/contents.h"
#include "graphs/model/metrics.h"

enum { FAILURES_SHOWN = 5 };

struct loader {
    profile *job;
    feed *ranks;
    GError *first_failure;
    size_t failure_count;
    rankset *unexplained; /* damaged ranks past FAILURES_SHOWN */
    rankset *flawed;
    rankset *unwatched;
};

bool profile_is_source(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, ".rec") ||
           record_file_has_magic(path) || merged_has_magic(path);
}

gboolean profile_check_output(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    const char *kind = record_file_has_magic(path) ? "record"
                       : merged_has_magic(path)    ? "profile"
                                                   : NULL;
    return !kind || graphs_fail(error, GRAPHS_ERROR_USAGE,
                                "%s: is a %s, and would be lost; name another file", path, kind);
}

static void add_values(struct loader *loader, record *stored)
{
    g_autofree struct profile_metric **metrics =
        g_new0(struct profile_metric *, stored->metric_count + 1);
    for (size_t i = 0; i < stored->metric_count; i++) {
        const struct record_metric *metric = &stored->metrics[i];
        metrics[i + 1] = profile_declare_metric(
            loader->job, (struct profile_metric){metric->name, metric->unit, metric->across_paths,
                                                 metric->across_ranks, metric->depends_on_timing});
        stored->flaws += !metrics[i + 1];
    }
    for (size_t i = 0; i < stored->value_count; i++) {
        const struct record_value *value = &stored->values[i];
        if (metrics[value->metric])
            metric_add(metrics[value->metric], value->path, value->second_path,
                       stored->rank.header.rank, value->value);
    }
}

/* A record declares an analysis's metrics only if the analysis ran. */
static bool has_failed_to_watch(const record *stored)
{
    static const char *const watched[] = {"dead_stores_judged", "silent_stores_judged",
                                          "silent_loads_judged", "sharing_judged", NULL};
    const char *asked = profile_rank_setting(&stored->rank, "ODDRANK_WATCH");
    for (size_t i = 0; i < stored->metric_count; i++)
        if (g_strv_contains(watched, stored->metrics[i].name))
            return false;
    g_autofree char *word = g_strdup(asked ? asked : "");
    return *g_strstrip(word) && g_ascii_strcasecmp(word, "off") != 0;
}

static void add_record(struct loader *loader, record *stored)
{
    profile *job = loader->job;
    if (!job->is_whole)
        rank_drop_logs(&stored->rank);
    add_values(loader, stored);
    if (stored->flaws)
        rankset_add(loader->flawed, stored->rank.header.rank);
    if (has_failed_to_watch(stored))
        rankset_add(loader->unwatched, stored->rank.header.rank);
    if (job->ranks->len)
        rank_share(&stored->rank, profile_rank_at(job, job->ranks->len - 1));
    g_array_append_val(job->ranks, stored->rank);
    stored->rank = (struct profile_rank){.file = NULL};
}

static void add_failure(struct loader *loader, int rank, const GError *failure)
{
    rankset_add(loader->job->damaged, rank);
    if (!loader->first_failure)
        loader->first_failure = g_error_copy(failure);
    if (loader->failure_count++ < FAILURES_SHOWN)
        notes_add(loader->job->notes, "%s", failure->message);
    else
        rankset_add(loader->unexplained, rank);
}

static gboolean add_records(struct loader *loader, GError **error)
{
    for (struct feed_item item;; feed_item_clear(&item)) {
        if (!feed_next(loader->ranks, &item, error))
            return FALSE;
        if (item.stored)
            add_record(loader, item.stored);
        else if (item.failure)
            add_failure(loader, item.rank, item.failure);
        else
            break;
    }
    if (profile_rank_count(loader->job) == 0) {
        if (!loader->first_failure)
            return feed_fail_empty(loader->ranks, error);
        g_propagate_error(error, g_steal_pointer(&loader->first_failure));
        return FALSE;
    }
    gaps_note_ranks(loader->job, loader->unexplained, "cannot be read either");
    gaps_note_ranks(loader->job, loader->flawed,
                    "damaged in places; some counts or call paths may be wrong");
    gaps_note_ranks(
        loader->job, loader->unwatched,
        "--watch was asked for and did not run; the job's stderr or `oddrank doctor` says why");
    return TRUE;
}

static gboolean merge(profile *job, feed *ranks, GError **error)
{
    struct loader loader = {.job = job,
                            .ranks = ranks,
                            .unexplained = rankset_new(),
                            .flawed = rankset_new(),
                            .unwatched = rankset_new()};
    gboolean merged = add_records(&loader, error);
    g_clear_error(&loader.first_failure);
    rankset_free(loader.unexplained);
    rankset_free(loader.flawed);
    rankset_free(loader.unwatched);
    return merged;
}

static profile *load(const char *path, const rankset *only, bool is_whole, GError **error)
{
    g_autoptr(profile) job = profile_new();
    job->is_whole = is_whole;
    g_autoptr(feed) ranks = feed_new(only, job->notes);
    if (!feed_add_source(ranks, path, error))
        return NULL;
    job->folder = g_strdup(feed_origin(ranks));
    job->is_merged = feed_has_merged_source(ranks);
    if (!merge(job, ranks, error))
        return NULL;
    const struct feed_facts *facts = feed_facts(ranks);
    job->tree = feed_take_tree(ranks);
    job->binaries = feed_take_binaries(ranks);
    job->names = feed_take_names(ranks);
    job->timed_out = facts->timed_out;
    job->was_stopped = facts->was_stopped;
    gaps_find(job, facts->cover, only);
    profile_finish(job);
    return g_steal_pointer(&job);
}

profile *profile_load(const char *path, const rankset *only, GError **error)
{
    return load(path, only, false, error);
}

profile *profile_load_whole(const char *path, const rankset *only, GError **error)
{
    return load(path, only, true, error);
}
