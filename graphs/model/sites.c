#include "graphs/model/sites.h"

struct site_key {
    const void *what;
    const void *where;
};

static guint hash_key(const void *pointer)
{
    const struct site_key *key = pointer;
    return g_direct_hash(key->what) * 31 + g_direct_hash(key->where);
}

static gboolean are_same_key(const void *first, const void *second)
{
    const struct site_key *a = first, *b = second;
    return a->what == b->what && a->where == b->where;
}

const struct profile_frame *site_caller(const profile *job, profile_path_id path)
{
    const struct profile_path *caller = profile_path_at(job, profile_path_at(job, path)->parent);
    const struct profile_path *outer = caller;
    while (outer->frame && outer->frame->installed)
        outer = profile_path_at(job, outer->parent);
    return outer->frame && !outer->frame->startup ? outer->frame : caller->frame;
}

static struct site_key key_of(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    if (site_keeps_caller(frame))
        return (struct site_key){frame, site_caller(job, path)};
    return (struct site_key){frame->routine,
                             frame->traits & FRAME_PYTHON ? frame->file_path : frame->module};
}

static void clear_site(void *site)
{
    g_array_unref(((struct report_site *)site)->paths);
}

GArray *report_sites_find(const profile *job)
{
    GArray *sites = g_array_new(false, false, sizeof(struct report_site));
    g_array_set_clear_func(sites, clear_site);
    g_autofree struct site_key *keys = g_new(struct site_key, profile_path_count(job));
    g_autoptr(GHashTable) paths_by_key = g_hash_table_new(hash_key, are_same_key);
    for (profile_path_id id = PROFILE_ROOT + 1; id < profile_path_count(job); id++) {
        keys[id] = key_of(job, id);
        GArray *paths = g_hash_table_lookup(paths_by_key, &keys[id]);
        if (!paths) {
            paths = g_array_new(false, false, sizeof id);
            g_hash_table_insert(paths_by_key, &keys[id], paths);
            struct report_site site = {id, profile_path_at(job, id)->frame, paths};
            g_array_append_val(sites, site);
        }
        g_array_append_val(paths, id);
    }
    return sites;
}

bool site_starts_or_ends(const struct report_site *site)
{
    uint32_t class = site->frame->call_class & RECORD_CALL_CLASS_MASK;
    return class == RECORD_CALL_INIT || class == RECORD_CALL_FINALIZE;
}

size_t run_first_index(const profile *job, struct profile_run run)
{
    /* Mostly no rank is missing. The last one tells, and stays in the cache. */
    size_t last = profile_rank_count(job) - 1;
    if ((size_t)profile_rank_at(job, last)->header.rank == last)
        return (size_t)run.first;
    return (size_t)(profile_find_rank(job, run.first) - profile_rank_at(job, 0));
}

void run_add(const profile *job, struct profile_run run, int64_t *sums)
{
    int64_t *sum = sums + run_first_index(job, run);
    for (int64_t rank = run.first; rank <= run.last; rank++)
        values_add(sum++, run.value);
}

static void add_series(const profile *job, const struct profile_metric *metric,
                       const struct profile_series *series, int64_t *values)
{
    int32_t next_rank = -1;
    int64_t *value = values;
    for (size_t r = 0; r < series->run_count; r++) {
        struct profile_run run = profile_series_run(series, r);
        if (run.first != next_rank)
            value = values + run_first_index(job, run);
        for (next_rank = run.first; next_rank <= run.last; next_rank++, value++)
            *value = *value ? profile_combine(metric->across_paths, *value, run.value) : run.value;
    }
}

int64_t *site_values(const profile *job, const struct report_site *site,
                     const struct profile_metric *metric)
{
    int64_t *values = NULL;
    for (guint i = 0; metric && i < site->paths->len; i++) {
        const struct profile_series *series = profile_find_series(
            metric, g_array_index(site->paths, profile_path_id, i), PROFILE_ROOT);
        if (!series)
            continue;
        if (!values)
            values = g_new0(int64_t, profile_rank_count(job));
        add_series(job, metric, series, values);
    }
    return values;
}

int64_t series_sum(const struct profile_series *series, const rankset *ranks)
{
    int64_t sum = 0;
    for (size_t r = 0; series && r < series->run_count; r++) {
        struct profile_run run = profile_series_run(series, r);
        for (int64_t rank = run.first; rank <= run.last; rank++)
            if (!ranks || rankset_contains(ranks, (int)rank))
                values_add(&sum, run.value);
    }
    return sum;
}
