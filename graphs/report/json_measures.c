#include "graphs/report/json_parts.h"

json_t *json_part_calls(const report *found)
{
    const struct profile_metric *calls = profile_find_metric(found->job, "calls");
    json_t *totals = calls ? json_object() : NULL;
    for (size_t i = 0; calls && i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        const struct profile_frame *frame = profile_path_at(found->job, series->path)->frame;
        int64_t sum = series_sum(series, found->shown);
        if (!frame || frame->kind != PROFILE_FRAME_CALL || sum == 0)
            continue;
        int64_t before = json_integer_value(json_object_get(totals, frame->function));
        json_object_set_new(totals, frame->function,
                            json_integer(profile_combine(RECORD_COMBINE_SUM, before, sum)));
    }
    return totals;
}

static json_t *spread_json(const struct time_spread *time)
{
    return json_pack("{sI sI sI si sI si}", "total", (json_int_t)time->total, "mean",
                     (json_int_t)time->mean, "least", (json_int_t)time->least, "least_rank",
                     time->least_rank, "most", (json_int_t)time->most, "most_rank",
                     time->most_rank);
}

json_t *json_part_mpi_time(const report *found)
{
    const mpi_costs *costs = found->costs;
    if (costs->sites->len == 0)
        return NULL;
    return json_pack("{so sI so*}", "time_ns", spread_json(&costs->time), "run_ns",
                     (json_int_t)costs->run_ns, "late_ranks", json_part_ranks(costs->late));
}

json_t *json_part_sites(const report *found)
{
    const GArray *sites = found->costs->sites;
    json_t *list = sites->len ? json_array() : NULL;
    for (guint i = 0; i < sites->len; i++) {
        const struct site_cost *cost = &g_array_index(sites, struct site_cost, i);
        json_array_append_new(
            list, json_pack("{so sI sI sI so sf so*}", "site",
                            json_part_site(found->job, cost->site->path), "rank_count",
                            (json_int_t)cost->rank_count, "calls", (json_int_t)cost->calls, "bytes",
                            (json_int_t)cost->bytes, "time_ns", spread_json(&cost->time),
                            "imbalance", time_spread_imbalance(&cost->time), "late_ranks",
                            json_part_ranks(cost->late)));
    }
    return list;
}

json_t *json_part_classes(const report *found)
{
    json_t *list = found->classes ? json_array() : NULL;
    for (guint i = 0; list && i < found->classes->len; i++) {
        const struct rank_class *class = found->classes->pdata[i];
        if (rankset_count(class->ranks))
            json_array_append_new(list,
                                  json_pack("{so sI}", "ranks", render_json_ranks(class->ranks),
                                            "path_count", (json_int_t) class->path_count));
    }
    return list;
}

json_t *json_part_outliers(const report *found)
{
    json_t *list = found->outliers ? json_array() : NULL;
    for (guint i = 0; list && i < found->outliers->len; i++) {
        const struct outlier *outlier = &g_array_index(found->outliers, struct outlier, i);
        json_array_append_new(
            list, json_pack("{so so so sI sI sI}", "ranks", render_json_ranks(outlier->ranks),
                            "metric", render_json_text(outlier->metric->name), "site",
                            json_part_site(found->job, outlier->site->path), "least",
                            (json_int_t)outlier->least, "most", (json_int_t)outlier->most, "usual",
                            (json_int_t)outlier->usual));
    }
    return list;
}
