#include "graphs/analysis/costs/costs.h"
#include "graphs/render/sections.h"

enum { SITES_SHOWN = 6, FINISHED_SITES_SHOWN = 12 };

static const char *duration(page *out, int64_t ns)
{
    return section_amount(out, RECORD_UNIT_DURATION, ns);
}

static void write_total(page *out, const mpi_costs *costs)
{
    const struct time_spread *time = &costs->time;
    const char *extremes = time->least == time->most
                               ? ""
                               : page_format(out, "; least %s on rank %d, most %s on rank %d",
                                             duration(out, time->least), time->least_rank,
                                             duration(out, time->most), time->most_rank);
    page_paragraph(out, 2, STYLE_PLAIN, "A rank spent %s of %s in MPI (%.0f%%)%s.",
                   duration(out, time->mean), duration(out, costs->run_ns),
                   100 * (double)time->mean / (double)costs->run_ns, extremes);
    if (rankset_count(costs->late))
        page_paragraph(out, 2, STYLE_PLAIN, "The others seem to have waited for %s.",
                       section_ranks(out, costs->late));
}

static json_t *spread_json(const struct time_spread *time)
{
    return json_pack("{sI sI sI si sI si}", "total", (json_int_t)time->total, "mean",
                     (json_int_t)time->mean, "least", (json_int_t)time->least, "least_rank",
                     time->least_rank, "most", (json_int_t)time->most, "most_rank",
                     time->most_rank);
}

/* The part of the time that would go if each rank took as little as the quickest: 0 to 1. */
static double imbalance_of(const struct time_spread *time)
{
    return time->mean > 0 ? CLAMP(1 - (double)time->least / (double)time->mean, 0, 1) : 0;
}

static void describe_site(struct table_row *row, const void *item)
{
    const struct site_cost *cost = item;
    page *out = row->out;
    const profile *job = row->job;
    profile_path_id path = cost->site->path;
    const char *site =
        page_keep(out, page_is_endless(out) ? words_own_code(job, path) : words_caller(job, path));
    table_value(row, "site", render_json_site(job, path));
    table_text(row, NULL, "Call", section_function(out, cost->site->frame));
    table_text(row, NULL, "Site", site ? site : "");
    table_amount(row, "rank_count", "Ranks", RECORD_UNIT_COUNT, (int64_t)cost->rank_count);
    table_show_as(row, page_format(out, "%zu", cost->rank_count));
    table_amount(row, "calls", "Calls", RECORD_UNIT_COUNT, cost->calls);
    table_amount(row, "bytes", "Bytes", RECORD_UNIT_BYTES, cost->bytes);
    if (cost->bytes == 0)
        table_show_as(row, "-");
    table_value(row, "time_ns", spread_json(&cost->time));
    table_amount(row, NULL, "Avg time", RECORD_UNIT_DURATION, cost->time.mean);
    table_amount(row, NULL, "Max time", RECORD_UNIT_DURATION, cost->time.most);
    table_share(row, "imbalance", "Imbalance", imbalance_of(&cost->time));
    if (cost->rank_count == 1)
        table_show_as(row, "-");
    table_ranks(row, "late_ranks", "Late", cost->late);
}

static struct table sites_table(const report *found)
{
    return (struct table){.thing = "site",
                          .usual_rows = found->is_finished ? FINISHED_SITES_SHOWN : SITES_SHOWN,
                          .has_titles = true,
                          .describe = describe_site};
}

static void write_text(page *out, const report *found, const void *result)
{
    const mpi_costs *costs = result;
    if (costs->time.total == 0)
        return;
    bool is_finished = found->is_finished;
    page_heading(out, "MPI by call site%s",
                 is_finished ? "" : " (time of the calls that returned)");
    if (is_finished && costs->run_ns > 0)
        write_total(out, costs);
    struct table table = sites_table(found);
    table_write(out, &table, found->job, costs->sites);
}

static json_t *calls_json(const report *found)
{
    const struct profile_metric *calls = profile_find_metric(found->job, "calls");
    json_t *totals = json_object();
    for (size_t i = 0; i < profile_series_count(calls); i++) {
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

static void add_json(json_t *whole, const report *found, const void *result)
{
    const mpi_costs *costs = result;
    if (profile_find_metric(found->job, "calls"))
        json_object_set_new(whole, "calls", calls_json(found));
    if (costs->sites->len == 0)
        return;
    render_json_put(whole, "mpi_time",
                    json_pack("{so sI so*}", "time_ns", spread_json(&costs->time), "run_ns",
                              (json_int_t)costs->run_ns, "late_ranks",
                              render_json_any_ranks(costs->late)));
    struct table table = sites_table(found);
    render_json_put(whole, "sites", table_json(&table, found->job, costs->sites));
}

const struct analysis costs_analysis = {
    .compute = mpi_costs_new,
    .free = (GDestroyNotify)mpi_costs_free,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .page_list = {"sites", PAGE_MOST_ROWS},
};
