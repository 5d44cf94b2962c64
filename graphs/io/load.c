#include "graphs/io/load.h"

#include <malloc.h>

#include "graphs/base/error.h"
#include "graphs/base/parallel.h"
#include "graphs/base/pipeline.h"
#include "graphs/io/feed.h"
#include "graphs/io/gaps.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/record/file.h"
#include "graphs/model/contents.h"
#include "graphs/model/metrics.h"

enum extent { WITHOUT_BULK, WITHOUT_LOGS, WHOLE };

bool profile_is_source(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, ".rec") ||
           file_has_magic(path, RECORD_MAGIC) || file_has_magic(path, MERGED_MAGIC);
}

gboolean profile_check_output(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    const char *kind = file_has_magic(path, RECORD_MAGIC) || file_has_magic(path, HOST_MAGIC)
                           ? "record"
                       : file_has_magic(path, MERGED_MAGIC) ? "profile"
                                                            : NULL;
    return !kind || graphs_fail(error, GRAPHS_ERROR_USAGE,
                                "%s: is a %s, and would be lost; name another file", path, kind);
}

static void add_values(profile *job, record *stored)
{
    g_autofree struct profile_metric **metrics =
        g_new0(struct profile_metric *, stored->metric_count + 1);
    for (size_t i = 0; i < stored->metric_count; i++) {
        const struct record_metric *metric = &stored->metrics[i];
        metrics[i + 1] = profile_declare_metric(
            job, (struct profile_metric){metric->name, metric->unit, metric->across_paths,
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
    const char *asked = g_environ_getenv(stored->rank.common.settings, "ODDRANK_WATCH");
    for (size_t i = 0; i < stored->metric_count; i++)
        if (g_strv_contains(watched, stored->metrics[i].name))
            return false;
    g_autofree char *word = g_strdup(asked ? asked : "");
    return *g_strstrip(word) && g_ascii_strcasecmp(word, "off") != 0;
}

/* ---- Ranks are readied on all cores, some at a time, and then added in order ---- */

enum { BATCH_BYTES = 1 << 19 };

struct pending {
    record *stored;
    bool is_unwatched;
};

struct loader {
    profile *job;
    enum extent extent;
    pipeline *readying;
    struct batch *open; /* may be NULL */
    rankset *flawed, *unwatched;
};

struct batch {
    const struct loader *loader;
    GArray *ranks; /* struct pending */
    size_t bytes;
};

static void free_batch(void *data)
{
    struct batch *batch = data;
    for (guint i = 0; i < batch->ranks->len; i++)
        record_free(g_array_index(batch->ranks, struct pending, i).stored);
    g_array_unref(batch->ranks);
    g_free(batch);
}

static void ready_batch(void *data)
{
    const struct batch *batch = data;
    for (guint i = 0; i < batch->ranks->len; i++) {
        struct pending *rank = &g_array_index(batch->ranks, struct pending, i);
        rank->is_unwatched = has_failed_to_watch(rank->stored);
        if (batch->loader->extent < WHOLE)
            rank_drop_logs(&rank->stored->rank);
        if (batch->loader->extent == WITHOUT_BULK)
            rank_drop_bulk(&rank->stored->rank);
        rank_keeper_ready(batch->loader->job->keeper, &rank->stored->rank);
    }
}

static void add_rank(const struct loader *loader, struct pending *rank)
{
    add_values(loader->job, rank->stored);
    if (rank->stored->flaws)
        rankset_add(loader->flawed, rank->stored->rank.header.rank);
    if (rank->is_unwatched)
        rankset_add(loader->unwatched, rank->stored->rank.header.rank);
    struct profile_rank kept = rank_keeper_keep(loader->job->keeper, &rank->stored->rank);
    g_array_append_val(loader->job->ranks, kept);
}

/* Closes the open batch, and adds the oldest ones until no more than so many are left. */
static void add_down_to(struct loader *loader, guint under_way)
{
    if (loader->open)
        pipeline_push(loader->readying, g_steal_pointer(&loader->open));
    while (pipeline_length(loader->readying) > under_way) {
        struct batch *batch = pipeline_take(loader->readying);
        for (guint i = 0; i < batch->ranks->len; i++)
            add_rank(loader, &g_array_index(batch->ranks, struct pending, i));
        free_batch(batch);
    }
}

/* Takes `stored`. */
static void queue_rank(struct loader *loader, record *stored)
{
    if (!loader->open) {
        loader->open = g_new(struct batch, 1);
        *loader->open =
            (struct batch){loader, g_array_new(FALSE, FALSE, sizeof(struct pending)), 0};
    }
    g_array_append_vals(loader->open->ranks, &(struct pending){.stored = stored}, 1);
    loader->open->bytes += stored->size;
    /* Of ranks that take megabytes each, one is enough to hold. */
    if (loader->open->bytes >= BATCH_BYTES)
        add_down_to(loader, stored->size > BATCH_BYTES ? 0 : 2 * parallel_width());
}

static gboolean add_ranks(profile *job, feed *ranks, enum extent extent, GError **error)
{
    g_autoptr(rankset) unexplained = rankset_new();
    g_autoptr(rankset) flawed = rankset_new();
    g_autoptr(rankset) unwatched = rankset_new();
    struct loader loader = {job,  extent, pipeline_new(ready_batch, free_batch),
                            NULL, flawed, unwatched};
    struct feed_item item;
    gboolean is_sound;
    for (; (is_sound = feed_next(ranks, &item, error)) && item.rank != FEED_END;
         feed_item_clear(&item)) {
        if (!item.failure) {
            queue_rank(&loader, g_steal_pointer(&item.stored));
            continue;
        }
        rankset_add(job->damaged, item.rank);
        if (!item.is_noted)
            rankset_add(unexplained, item.rank);
    }
    add_down_to(&loader, 0);
    pipeline_free(loader.readying);
    rank_keeper_settle(job->keeper);
    if (!is_sound)
        return FALSE;
    gaps_note_ranks(job, unexplained, "cannot be read either");
    gaps_note_ranks(job, flawed, "damaged in places; some counts or call paths may be wrong");
    gaps_note_ranks(
        job, unwatched,
        "--watch was asked for and did not run; the job's stderr or `oddrank doctor` says why");
    return profile_rank_count(job) > 0 || feed_fail_empty(ranks, error);
}

static profile *load(const char *path, const rankset *only, enum extent extent, GError **error)
{
    g_autoptr(profile) job = profile_new();
    g_autoptr(feed) ranks = feed_new(only, job->notes);
    if (!feed_add_source(ranks, path, error))
        return NULL;
    struct feed_facts *facts = feed_facts(ranks);
    job->folder = g_strdup(facts->origin);
    job->is_merged = facts->has_merged_source;
    if (!add_ranks(job, ranks, extent, error))
        return NULL;
    job->tree = g_steal_pointer(&facts->tree);
    job->binaries = g_steal_pointer(&facts->binaries);
    job->names = g_steal_pointer(&facts->names);
    job->timed_out = facts->timed_out;
    job->was_stopped = facts->was_stopped;
    gaps_find(job, facts->cover, only);
    profile_finish(job);
    g_clear_pointer(&ranks, feed_free);
    malloc_trim(0); /* what the ranks took on their way lies in the heaps of other threads */
    return g_steal_pointer(&job);
}

profile *profile_load(const char *path, const rankset *only, GError **error)
{
    return load(path, only, WITHOUT_LOGS, error);
}

profile *profile_load_whole(const char *path, const rankset *only, GError **error)
{
    return load(path, only, WHOLE, error);
}

profile *profile_load_totals(const char *path, const rankset *only, GError **error)
{
    return load(path, only, WITHOUT_BULK, error);
}
