#include "graphs/model/metrics.h"

#include "graphs/base/arena.h"
#include "graphs/model/pair.h"

struct series {
    struct profile_series public;
    size_t room;
    struct profile_run last_run; /* is counted, but not yet stored, as it may grow */
    struct profile_run open;     /* the latest rank, which may get more values */
    struct series *follower;     /* the one that got a value after this one, last time */
};

struct metric {
    struct profile_metric public;
    GHashTable *by_paths; /* a pair of paths -> struct series */
    GPtrArray *ordered;   /* as they came; once finished, those that have runs, by their paths */
    struct series *latest;
    struct arena memory;
};

static void clear_series(void *data, void *unused G_GNUC_UNUSED)
{
    struct profile_series *series = data;
    for (size_t i = 0; i < series->block_count; i++)
        g_free(series->blocks[i]);
    g_free(series->blocks);
    g_free(series->last_runs);
}

struct profile_metric *metric_new(struct profile_metric declaration)
{
    struct metric *metric = g_new(struct metric, 1);
    declaration.name = g_strdup(declaration.name);
    *metric = (struct metric){
        declaration, g_hash_table_new(pair_hash, NULL), g_ptr_array_new(), NULL, {0}};
    return &metric->public;
}

void metric_free(struct profile_metric *public)
{
    struct metric *metric = (struct metric *)public;
    if (!metric)
        return;
    g_free((char *)public->name);
    g_hash_table_unref(metric->by_paths);
    g_ptr_array_foreach(metric->ordered, clear_series, NULL);
    g_ptr_array_unref(metric->ordered);
    arena_clear(&metric->memory);
    g_free(metric);
}

static inline void store_last_run(struct series *series)
{
    struct profile_series *stored = &series->public;
    size_t index = (stored->run_count - 1) % RUN_BLOCK_LENGTH;
    if (index == series->room) {
        series->room = MAX(2 * series->room, 2);
        stored->last_runs = g_renew(struct profile_run, stored->last_runs, series->room);
    }
    stored->last_runs[index] = series->last_run;
    if (index + 1 < RUN_BLOCK_LENGTH)
        return;
    size_t count = stored->block_count++;
    if (!(count & stored->block_count)) /* 0, 1, 3, 7 and so on: the room is used up */
        stored->blocks = g_renew(struct run_block *, stored->blocks, 2 * count + 1);
    stored->blocks[count] = run_block_new(stored->last_runs);
}

static inline void close_run(const struct metric *metric, struct series *series)
{
    if (series->open.value == 0 && metric->public.across_paths == RECORD_COMBINE_SUM)
        return;
    struct profile_run *last = &series->last_run;
    if (series->public.run_count) {
        if (last->last + 1 == series->open.first && last->value == series->open.value) {
            last->last++;
            return;
        }
        store_last_run(series);
    }
    *last = series->open;
    series->public.run_count++;
}

static bool is_on(const struct series *series, profile_path_id path, profile_path_id second_path)
{
    return series->public.path == path && series->public.second_path == second_path;
}

/* Ranks mostly list their paths in the same order, which saves the look-up. */
static struct series *find_series(const struct metric *metric, profile_path_id path,
                                  profile_path_id second_path)
{
    struct series *latest = metric->latest;
    if (latest && is_on(latest, path, second_path))
        return latest;
    if (latest && latest->follower && is_on(latest->follower, path, second_path))
        return latest->follower;
    return g_hash_table_lookup(metric->by_paths, pair_key(path, second_path));
}

void metric_add(struct profile_metric *public, profile_path_id path, profile_path_id second_path,
                int32_t rank, int64_t value)
{
    struct metric *metric = (struct metric *)public;
    struct series *series = find_series(metric, path, second_path);
    if (!series) {
        struct series fresh = {.public = {.path = path, .second_path = second_path}};
        series = arena_copy(&metric->memory, &fresh, sizeof fresh);
        g_ptr_array_add(metric->ordered, series);
        g_hash_table_insert(metric->by_paths, pair_key(path, second_path), series);
    } else if (series->open.first == rank) {
        value = profile_combine(public->across_paths, series->open.value, value);
    } else {
        close_run(metric, series);
    }
    series->open = (struct profile_run){rank, rank, value};
    if (metric->latest && metric->latest != series)
        metric->latest->follower = series;
    metric->latest = series;
}

static int by_paths(const void *a, const void *b)
{
    const struct profile_series *left = *(void *const *)a, *right = *(void *const *)b;
    if (left->path != right->path)
        return left->path < right->path ? -1 : 1;
    return (left->second_path > right->second_path) - (left->second_path < right->second_path);
}

void metric_finish(struct profile_metric *public)
{
    struct metric *metric = (struct metric *)public;
    guint kept = 0;
    for (guint i = 0; i < metric->ordered->len; i++) {
        struct series *series = metric->ordered->pdata[i];
        close_run(metric, series);
        if (series->public.run_count) {
            store_last_run(series);
            metric->ordered->pdata[kept++] = series;
        } else {
            g_hash_table_remove(metric->by_paths,
                                pair_key(series->public.path, series->public.second_path));
        }
    }
    g_ptr_array_set_size(metric->ordered, (int)kept);
    g_ptr_array_sort(metric->ordered, by_paths);
}

size_t profile_series_count(const struct profile_metric *metric)
{
    return ((const struct metric *)metric)->ordered->len;
}

const struct profile_series *profile_series_at(const struct profile_metric *metric, size_t index)
{
    return ((const struct metric *)metric)->ordered->pdata[index];
}

const struct profile_series *profile_find_series(const struct profile_metric *metric,
                                                 profile_path_id path, profile_path_id second_path)
{
    return g_hash_table_lookup(((const struct metric *)metric)->by_paths,
                               pair_key(path, second_path));
}

int64_t profile_series_value(const struct profile_series *series, int32_t rank)
{
    /* No run is later than its first rank, and times mostly have a run for each rank. */
    size_t low = 0, high = series && rank >= 0 ? MIN(series->run_count, (size_t)rank + 1) : 0;
    for (size_t at = high - 1; low < high; at = (low + high) / 2) {
        struct profile_run run = profile_series_run(series, at);
        if (rank < run.first)
            high = at;
        else if (rank > run.last)
            low = at + 1;
        else
            return run.value;
    }
    return 0;
}

static int64_t saturate(__int128 value)
{
    return (int64_t)CLAMP(value, INT64_MIN, INT64_MAX);
}

int64_t profile_series_total(const struct profile_metric *metric,
                             const struct profile_series *series)
{
    int64_t total = 0;
    for (size_t i = 0; series && i < series->run_count; i++) {
        struct profile_run run = profile_series_run(series, i);
        int64_t value = run.value;
        if (metric->across_ranks == RECORD_COMBINE_SUM)
            value = saturate((__int128)value * (run.last - run.first + 1));
        total = i == 0 ? value : profile_combine(metric->across_ranks, total, value);
    }
    return total;
}

int64_t profile_combine(enum record_combine how, int64_t a, int64_t b)
{
    if (how == RECORD_COMBINE_SUM)
        return saturate((__int128)a + b);
    return how == RECORD_COMBINE_MINIMUM ? MIN(a, b) : MAX(a, b);
}
