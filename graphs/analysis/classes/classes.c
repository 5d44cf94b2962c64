#include "graphs/analysis/classes/classes.h"

static GPtrArray *list_steady_series(const profile *job)
{
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    GPtrArray *steady = g_ptr_array_new();
    for (size_t i = 0; calls && i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        if (series->path != PROFILE_ROOT && !profile_path_polls(job, series->path))
            g_ptr_array_add(steady, (void *)series);
    }
    return steady;
}

/* Splits the classes by each path in turn: a class's ranks that took it get a new number. */
static uint64_t *number_classes(const profile *job, const GPtrArray *steady)
{
    uint64_t *numbers = g_new0(uint64_t, profile_rank_count(job));
    uint64_t latest = 0;
    for (guint s = 0; s < steady->len; s++) {
        const struct profile_series *series = steady->pdata[s];
        g_autoptr(GHashTable) successors = g_hash_table_new(NULL, NULL);
        uint64_t before = UINT64_MAX, after = 0; /* neighbours are mostly of one class */
        for (size_t r = 0; r < series->run_count; r++) {
            struct profile_run run = profile_series_run(series, r);
            uint64_t *number = numbers + run_first_index(job, run);
            for (int64_t rank = run.first; rank <= run.last; rank++, *number++ = after) {
                if (*number == before)
                    continue;
                void *key = GSIZE_TO_POINTER(before = *number);
                if (!g_hash_table_contains(successors, key))
                    g_hash_table_insert(successors, key, GSIZE_TO_POINTER(++latest));
                after = GPOINTER_TO_SIZE(g_hash_table_lookup(successors, key));
            }
        }
    }
    return numbers;
}

static void free_class(void *pointer)
{
    struct rank_class *class = pointer;
    rankset_free(class->ranks);
    g_array_unref(class->members);
    g_free(class);
}

static int compare_classes(const void *first, const void *second)
{
    const struct rank_class *a = *(void *const *)first, *b = *(void *const *)second;
    return (a->members->len < b->members->len) - (a->members->len > b->members->len);
}

static bool has_taken(const profile *job, const struct rank_class *class,
                      const struct profile_series *series)
{
    size_t member = g_array_index(class->members, size_t, 0);
    return profile_series_value(series, profile_rank_at(job, member)->header.rank) != 0;
}

static void compare_paths(const profile *job, const GPtrArray *steady, struct rank_class *class,
                          const struct rank_class *largest)
{
    for (guint s = 0; s < steady->len; s++) {
        const struct profile_series *series = steady->pdata[s];
        bool is_taken = has_taken(job, class, series);
        class->path_count += is_taken;
        struct path_difference *difference = is_taken ? &class->extra : &class->lacking;
        if (is_taken != has_taken(job, largest, series) && difference->count++ == 0)
            difference->example = series->path;
    }
}

void *classes_find(const report *found)
{
    if (!found->is_finished)
        return NULL;
    const profile *job = found->job;
    g_autoptr(GPtrArray) steady = list_steady_series(job);
    g_autofree uint64_t *numbers = number_classes(job, steady);
    GPtrArray *classes = g_ptr_array_new_with_free_func(free_class);
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        struct rank_class *class = g_hash_table_lookup(by_number, &numbers[i]);
        if (!class) {
            class = g_new0(struct rank_class, 1);
            class->ranks = rankset_new();
            class->members = g_array_new(false, false, sizeof i);
            g_hash_table_insert(by_number, &numbers[i], class);
            g_ptr_array_add(classes, class);
        }
        g_array_append_val(class->members, i);
        if (rankset_contains(found->shown, profile_rank_at(job, i)->header.rank))
            rankset_add(class->ranks, profile_rank_at(job, i)->header.rank);
    }
    g_ptr_array_sort(classes, compare_classes);
    for (guint i = 0; i < classes->len; i++)
        compare_paths(job, steady, classes->pdata[i], classes->pdata[0]);
    return classes;
}
