#include "graphs/io/load.h"

#include <malloc.h>
#include <string.h>

#include "graphs/base/error.h"
#include "graphs/io/feed.h"
#include "graphs/io/gaps.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/record/file.h"
#include "graphs/model/contents.h"
#include "graphs/model/metrics.h"

enum extent { WITHOUT_BULK, WITHOUT_LOGS, WHOLE };

struct loading {
    profile *job;
    enum extent extent;
};

bool profile_is_source(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, ".rec") ||
           file_has_magic(path, RECORD_MAGIC) || file_has_magic(path, MERGED_MAGIC);
}

gboolean profile_check_output(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    const char *kind = file_holds_records(path)             ? "record"
                       : file_has_magic(path, MERGED_MAGIC) ? "profile"
                                                            : NULL;
    return !kind || graphs_fail(error, GRAPHS_ERROR_USAGE,
                                "%s: is a %s, and would be lost; name another file", path, kind);
}

/* What the last rank declared, which is mostly what the next one does. */
struct declarations {
    GString *stored;
    GPtrArray *metrics; /* by number; NULL for one that clashes with an earlier rank's */
    size_t clashes;
};

static void clear_declarations(struct declarations *known)
{
    g_string_free(known->stored, TRUE);
    g_ptr_array_unref(known->metrics);
}

static void declare_metrics(profile *job, struct declarations *known, const record *stored)
{
    size_t size = stored->metric_count * sizeof *stored->metrics;
    if (!size || (size == known->stored->len && !memcmp(stored->metrics, known->stored->str, size)))
        return;
    g_string_append_len(g_string_truncate(known->stored, 0), (const char *)stored->metrics,
                        (gssize)size);
    g_ptr_array_set_size(known->metrics, (int)stored->metric_count + 1);
    known->clashes = 0;
    for (size_t i = 0; i < stored->metric_count; i++) {
        const struct record_metric *metric = &stored->metrics[i];
        known->metrics->pdata[i + 1] = profile_declare_metric(
            job, (struct profile_metric){metric->name, metric->unit, metric->across_paths,
                                         metric->across_ranks, metric->depends_on_timing});
        known->clashes += !known->metrics->pdata[i + 1];
    }
}

static void add_values(profile *job, struct declarations *known, record *stored)
{
    declare_metrics(job, known, stored);
    stored->flaws += stored->metric_count ? known->clashes : 0;
    void **metrics = known->metrics->pdata;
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
    for (size_t i = 0; asked && i < stored->metric_count; i++)
        if (g_strv_contains(watched, stored->metrics[i].name))
            return false;
    g_autofree char *word = g_strdup(asked ? asked : "");
    return *g_strstrip(word) && g_ascii_strcasecmp(word, "off") != 0;
}

static void ready_rank(const void *context, record *stored)
{
    const struct loading *loading = context;
    if (loading->extent < WHOLE)
        rank_drop_logs(&stored->rank);
    if (loading->extent == WITHOUT_BULK)
        rank_drop_bulk(&stored->rank);
    rank_keeper_ready(loading->job->keeper, &stored->rank);
    stored->is_unwatched = has_failed_to_watch(stored);
    stored->is_ready = true;
}

static gboolean add_ranks(const struct loading *loading, feed *ranks, GError **error)
{
    profile *job = loading->job;
    g_autoptr(rankset) unexplained = rankset_new();
    g_autoptr(rankset) flawed = rankset_new();
    g_autoptr(rankset) unwatched = rankset_new();
    __attribute__((cleanup(clear_declarations))) struct declarations known = {g_string_new(NULL),
                                                                              g_ptr_array_new(), 0};
    for (struct feed_item item;; feed_item_clear(&item)) {
        if (!feed_next(ranks, &item, error))
            return FALSE;
        if (item.rank == FEED_END)
            break;
        if (item.failure) {
            rankset_add(job->damaged, item.rank);
            if (!item.is_noted)
                rankset_add(unexplained, item.rank);
            continue;
        }
        if (!item.stored->is_ready)
            ready_rank(loading, item.stored);
        add_values(job, &known, item.stored);
        if (item.stored->flaws)
            rankset_add(flawed, item.rank);
        if (item.stored->is_unwatched)
            rankset_add(unwatched, item.rank);
        struct profile_rank kept = rank_keeper_keep(job->keeper, &item.stored->rank);
        g_array_append_val(job->ranks, kept);
    }
    rank_keeper_settle(job->keeper);
    gaps_note_ranks(job, unexplained, "cannot be read either");
    gaps_note_ranks(job, flawed, "damaged in places; some counts or call paths may be wrong");
    gaps_note_ranks(
        job, unwatched,
        "--watch was asked for and did not run; the job's stderr or `oddrank doctor` says why");
    return profile_rank_count(job) > 0 || feed_fail_empty(ranks, error);
}

/* Ranks, and later arrays of all ranks, come and go by the megabyte. Heaps that shrank each time
 * would spend a tenth of the time on page faults. */
enum { LEAST_RECYCLED = 2 << 20, MOST_RECYCLED = 32 << 20, ARRAY_BYTES_PER_RANK = 24 };

/* A block under `largest` comes from a heap, and each heap keeps `spare` bytes that are free. */
static void recycle_memory(size_t largest, size_t spare)
{
    mallopt(M_MMAP_THRESHOLD, (int)largest);
    mallopt(M_TRIM_THRESHOLD, (int)spare);
}

static profile *load(const char *path, const rankset *only, enum extent extent, GError **error)
{
    recycle_memory(LEAST_RECYCLED, MOST_RECYCLED);
    g_autoptr(profile) job = profile_new();
    const struct loading loading = {job, extent};
    g_autoptr(feed) ranks = feed_new(only, job->notes);
    feed_ready_ahead(ranks, (struct record_readier){ready_rank, &loading});
    if (!feed_add_source(ranks, path, error))
        return NULL;
    struct feed_facts *facts = feed_facts(ranks);
    job->folder = g_strdup(facts->origin);
    job->is_merged = facts->has_merged_source;
    if (!add_ranks(&loading, ranks, error))
        return NULL;
    job->tree = g_steal_pointer(&facts->tree);
    job->binaries = g_steal_pointer(&facts->binaries);
    job->names = g_steal_pointer(&facts->names);
    job->timed_out = facts->timed_out;
    job->was_stopped = facts->was_stopped;
    gaps_find(job, facts->cover, only);
    profile_finish(job);
    g_clear_pointer(&ranks, feed_free);
    size_t array =
        CLAMP(profile_rank_count(job) * ARRAY_BYTES_PER_RANK, LEAST_RECYCLED, MOST_RECYCLED);
    recycle_memory(array, 2 * array);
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
