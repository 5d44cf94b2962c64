#include "graphs/export/rows.h"

#include "graphs/base/error.h"

struct place {
    uint64_t order;
    const struct profile_series *series;
};

static void row_free(void *data)
{
    struct export_row *row = data;
    tally_clear(&row->values);
    g_free(row);
}

static int by_order(const void *a, const void *b)
{
    const struct place *left = a, *right = b;
    return (left->order > right->order) - (left->order < right->order);
}

static GArray *order_series(const stack_names *stacks, const struct profile_metric *metric,
                            bool pairs)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct place));
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        struct place place = {
            (uint64_t)stack_names_order(stacks, series->path) << 32 |
                stack_names_order(stacks, pairs ? series->second_path : PROFILE_ROOT),
            series};
        if (series->path != PROFILE_ROOT)
            g_array_append_val(places, place);
    }
    g_array_sort(places, by_order);
    return places;
}

GPtrArray *export_rows(const struct export_request *request, const stack_names *stacks,
                       const struct profile_metric *metric, bool pairs, GError **error)
{
    g_autoptr(GArray) places = order_series(stacks, metric, pairs);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    struct export_row *row = NULL;
    gboolean fits = TRUE;
    for (guint i = 0; i < places->len; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        const struct profile_series *series = place->series;
        if (!row || place->order != place[-1].order) {
            row = g_new(struct export_row, 1);
            *row =
                (struct export_row){series->path, pairs ? series->second_path : PROFILE_ROOT, {0}};
            g_ptr_array_add(rows, row);
        }
        for (size_t r = 0; r < series->run_count; r++)
            fits = fits &&
                   tally_add_run(&row->values, profile_series_run(series, r), metric->across_paths);
    }
    for (guint i = 0; fits && i < rows->len; i++) {
        row = rows->pdata[i];
        fits = tally_settle(&row->values, metric->across_paths) &&
               tally_total_runs(&row->values, metric->across_ranks);
    }
    if (!fits)
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_LIMIT, "%s: its %s overflow 64 bits",
                    profile_folder(request->job), metric->name);
    return fits ? g_steal_pointer(&rows) : NULL;
}
