#include "graphs/html/metrics.h"

#include <math.h>
#include <string.h>

#include "graphs/base/statistics.h"
#include "graphs/cstg/noise.h"
#include "graphs/render/rank_column.h"

enum {
    COLUMN_ROOM_BYTES = 4 << 20,
    PATH_ROOM = 60000, /* for all metrics together */
};

/* A metric on one path, for the shown ranks. */
struct entry {
    const struct profile_series *series;
    int64_t total;
    double bytes;          /* about what its column takes */
    double worth;          /* its share of the metric for each of those bytes */
    profile_path_id shown; /* its own path, or the nearest caller that there is room for */
    bool has_column;
};

struct metric_table {
    const struct profile_metric *metric;
    GArray *entries;
};

static bool is_shown(const struct profile_metric *metric)
{
    return metric->across_paths == RECORD_COMBINE_SUM &&
           metric->across_ranks == RECORD_COMBINE_SUM && metric->unit < RECORD_UNIT_MOMENT &&
           metric_use(metric) != METRIC_AUXILIARY;
}

/* The parts of the series' runs that lie in `ranks`. */
static void clip_runs(GArray *clipped, const struct profile_series *series, const rankset *ranks)
{
    size_t count, r = 0;
    const struct rank_range *ranges = rankset_ranges(ranks, &count);
    g_array_set_size(clipped, 0);
    for (size_t i = 0; i < series->run_count && r < count;) {
        struct profile_run run = profile_series_run(series, i);
        struct profile_run part = {MAX(run.first, ranges[r].first), MIN(run.last, ranges[r].last),
                                   run.value};
        if (part.first <= part.last)
            g_array_append_val(clipped, part);
        if (run.last < ranges[r].last)
            i++;
        else
            r++;
    }
}

static double column_bytes(const GArray *runs)
{
    double bytes = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct profile_run *run = &g_array_index(runs, struct profile_run, i);
        bool follows_gap = run->first > (i ? run[-1].last + 1 : 0);
        bytes += 2 + floor(log10(fabs((double)run->value) + 1)) + (follows_gap ? 5 : 0) +
                 (run->last > run->first ? 4 : 0);
    }
    return bytes;
}

/* "Time in MPI" is the same on the page as in the text. */
static bool is_launch_time(const profile *job, const struct profile_metric *metric,
                           const struct profile_series *series)
{
    struct report_site site = {.frame = profile_path_at(job, series->path)->frame};
    return site.frame && g_str_equal(metric->name, "time") && site_starts_or_ends(&site);
}

static GArray *find_entries(const profile *job, const struct profile_metric *metric,
                            const rankset *ranks)
{
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct profile_run));
    double whole = 0;
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        clip_runs(runs, series, ranks);
        struct profile_series clipped = {.run_count = runs->len, .last_runs = (void *)runs->data};
        if (runs->len == 0 || is_launch_time(job, metric, series))
            continue;
        struct entry entry = {series, profile_series_total(metric, &clipped), column_bytes(runs),
                              .shown = series->path};
        whole += fabs((double)entry.total);
        if (entry.total)
            g_array_append_val(entries, entry);
    }
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = &g_array_index(entries, struct entry, i);
        /* Few runs are how an odd rank shows, however light the path. */
        entry->worth = entry->series->run_count <= 8 && !metric->depends_on_timing
                           ? INFINITY
                           : fabs((double)entry->total) / whole / entry->bytes;
    }
    return entries;
}

/* Gives all but the `most` heaviest paths, going by their callees too, to their callers. */
static void lift_small_paths(const profile *job, GArray *entries, size_t most)
{
    size_t count = profile_path_count(job);
    if (entries->len <= most || count <= most)
        return;
    g_autofree int64_t *weights = g_new0(int64_t, count);
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        values_add(&weights[entry->shown], MAX(entry->total, 0));
    }
    for (profile_path_id id = (profile_path_id)count - 1; id > PROFILE_ROOT; id--)
        values_add(&weights[profile_path_at(job, id)->parent], weights[id]);
    g_auto(distribution) sorted = {0};
    for (size_t i = 0; i < count; i++)
        distribution_add(&sorted, weights[i], 1);
    int64_t too_small = (int64_t)distribution_at(&sorted, (int64_t)(count - most - 1));
    for (guint i = 0; i < entries->len; i++) {
        profile_path_id *shown = &g_array_index(entries, struct entry, i).shown;
        while (*shown != PROFILE_ROOT && weights[*shown] <= too_small)
            *shown = profile_path_at(job, *shown)->parent;
    }
}

static int by_falling_worth(const void *first, const void *second)
{
    const struct entry *a = *(void *const *)first, *b = *(void *const *)second;
    return (a->worth < b->worth) - (a->worth > b->worth);
}

static void grant_columns(const GArray *tables, double room)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint t = 0; t < tables->len; t++) {
        GArray *entries = g_array_index(tables, struct metric_table, t).entries;
        for (guint i = 0; i < entries->len; i++)
            g_ptr_array_add(all, &g_array_index(entries, struct entry, i));
    }
    g_ptr_array_sort(all, by_falling_worth);
    for (guint i = 0; i < all->len; i++) {
        struct entry *entry = all->pdata[i];
        entry->has_column = entry->shown == entry->series->path && entry->bytes <= room;
        room -= entry->has_column ? entry->bytes : 0;
    }
}

static json_t *column_json(const GArray *runs)
{
    struct rank_column column = {0};
    for (guint i = 0; i < runs->len; i++)
        rank_column_put(&column, g_array_index(runs, struct profile_run, i));
    return rank_column_finish(&column);
}

static json_t *pool_json(const profile *job, const int64_t *pool)
{
    struct rank_column column = {0};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        int32_t rank = profile_rank_at(job, i)->header.rank;
        rank_column_put(&column, (struct profile_run){rank, rank, pool[i]});
    }
    return rank_column_finish(&column);
}

static json_t *grain_json(enum record_unit unit)
{
    return json_real(noise_grain(&(struct cstg_metric){.unit = unit}));
}

json_t *html_noise(void)
{
    return json_pack("{sf sf s{so so}}", "deviations", (double)NOISE_DEVIATIONS, "drift",
                     NOISE_DRIFT, "grains", "duration", grain_json(RECORD_UNIT_DURATION), "bytes",
                     grain_json(RECORD_UNIT_BYTES));
}

static json_t *metric_json(const report *found, html_paths *paths, const struct metric_table *table)
{
    const profile *job = found->job;
    json_t *numbers = json_array(), *totals = json_array(), *columns = json_array();
    g_autofree int64_t *pool = g_new0(int64_t, profile_rank_count(job));
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct profile_run));
    g_autoptr(GHashTable) pooled_totals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->entries->len; i++) {
        const struct entry *entry = &g_array_index(table->entries, struct entry, i);
        int path = entry->shown == entry->series->path
                       ? html_paths_add(paths, job, entry->shown)
                       : html_paths_add_small_callees(paths, job, entry->shown);
        clip_runs(runs, entry->series, found->shown);
        json_t *total = NULL;
        if (!entry->has_column) {
            for (guint r = 0; r < runs->len; r++)
                run_add(job, g_array_index(runs, struct profile_run, r), pool);
            total = g_hash_table_lookup(pooled_totals, GINT_TO_POINTER(path));
        }
        if (total) {
            json_integer_set(total, profile_combine(RECORD_COMBINE_SUM, json_integer_value(total),
                                                    entry->total));
            continue;
        }
        total = json_integer(entry->total);
        if (!entry->has_column)
            g_hash_table_insert(pooled_totals, GINT_TO_POINTER(path), total);
        json_array_append_new(numbers, json_integer(path));
        json_array_append_new(totals, total);
        json_array_append_new(columns, entry->has_column ? column_json(runs) : json_null());
    }
    return json_pack(
        "{so ss so* so so so so}", "name", render_json_text(table->metric->name), "unit",
        cstg_unit_words[table->metric->unit], "grain",
        table->metric->depends_on_timing ? json_real(noise_grain_in(job, table->metric)) : NULL,
        "paths", numbers, "totals", totals, "columns", columns, "pool", pool_json(job, pool));
}

json_t *html_metrics(const report *found, html_paths *paths, size_t run_count)
{
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(struct metric_table));
    for (size_t i = 0; i < profile_metric_count(found->job); i++) {
        struct metric_table table = {profile_metric_at(found->job, i), NULL};
        if (!is_shown(table.metric))
            continue;
        table.entries = find_entries(found->job, table.metric, found->shown);
        g_array_append_val(tables, table);
    }
    for (guint t = 0; t < tables->len; t++)
        lift_small_paths(found->job, g_array_index(tables, struct metric_table, t).entries,
                         PATH_ROOM / run_count / tables->len);
    grant_columns(tables, (double)COLUMN_ROOM_BYTES / (double)run_count);
    json_t *list = json_array();
    for (guint t = 0; t < tables->len; t++) {
        const struct metric_table *table = &g_array_index(tables, struct metric_table, t);
        if (table->entries->len)
            json_array_append_new(list, metric_json(found, paths, table));
        g_array_unref(table->entries);
    }
    return list;
}
