#include "graphs/analysis/samples/samples.h"
#include "graphs/render/sections.h"

#define LEAST_CALLER_SHARE 0.05

enum { FUNCTIONS_SHOWN = 10, CALLERS_SHOWN = 5, SLOW_SHOWN = 3, FEWEST_SAMPLES = 30 };

static const char *amount(page *out, const sample_summary *summary, double samples)
{
    return section_amount(out, summary->scale.unit, sample_scale_apply(summary->scale, samples));
}

static double percent(const sample_summary *summary, int64_t samples)
{
    return 100 * (double)samples / (double)summary->total;
}

static void write_slow(page *out, const report *found, const sample_summary *summary,
                       const struct slow_ranks *slow)
{
    const char *subject =
        rankset_count(slow->ranks) == 1
            ? page_format(out, "Rank %d", slow->slowest)
            : page_format(out, "Of %s, rank %d", section_ranks(out, slow->ranks), slow->slowest);
    page_paragraph(
        out, 2, STYLE_SUSPECT, "%s computed %s: %s, usually %s. Most of all in %s: %s, usually %s.",
        subject, rankset_count(slow->ranks) == 1 ? "longer than its peers" : "longest",
        amount(out, summary, (double)slow->work), amount(out, summary, (double)summary->usual_work),
        page_keep(out, words_code(found->job, slow->path)),
        amount(out, summary, (double)slow->at_site), amount(out, summary, slow->usual_at_site));
}

static int by_callees(const void *first, const void *second)
{
    const struct hot_function *a = first, *b = second;
    return (a->with_callees < b->with_callees) - (a->with_callees > b->with_callees);
}

/* The functions past the table's end whose callees take the time. Those that nearly all samples
 * pass through, such as main, tell nothing. */
static void write_callers(page *out, const sample_summary *summary, size_t listed)
{
    g_autoptr(GArray) rest = g_array_copy(summary->functions);
    g_array_sort(g_array_remove_range(rest, 0, listed), by_callees);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0, count = 0; i < rest->len && count < page_limit(out, CALLERS_SHOWN); i++) {
        const struct hot_function *function = &g_array_index(rest, struct hot_function, i);
        double share = percent(summary, function->with_callees) / 100;
        if (share >= LEAST_CALLER_SHARE && share <= 1 - LEAST_CALLER_SHARE &&
            !frame_is_system(function->frame))
            g_string_append_printf(list, "%s%s %.0f%%", count++ ? ", " : "",
                                   section_routine(out, function->frame), 100 * share);
    }
    if (list->len)
        page_paragraph(out, 2, STYLE_PLAIN, "Others, with callees: %s.", list->str);
}

static void write_functions(page *out, const sample_summary *summary)
{
    size_t count = 0, limit = page_limit(out, FUNCTIONS_SHOWN);
    page_row(out, STYLE_FAINT, "Self\tWith callees\tFunction\tMostly at");
    for (guint i = 0; i < summary->functions->len; i++) {
        const struct hot_function *function =
            &g_array_index(summary->functions, struct hot_function, i);
        if ((function->self <= 0 && !page_is_endless(out)) || count++ >= limit)
            continue;
        page_row(out, STYLE_PLAIN, "%.1f%%\t%.1f%%\t%s\t%s", percent(summary, function->self),
                 percent(summary, function->with_callees), section_routine(out, function->frame),
                 function->frame->traits & FRAME_OPENMP ? "OpenMP runtime"
                 : function->self > 0 ? page_keep(out, words_location(function->frame))
                                      : "");
    }
    page_table(out, 2, "rrll");
    section_rest(out, count, limit, "function");
    write_callers(out, summary, MIN(count, limit));
}

static void write_text(page *out, const report *found, const void *result)
{
    const sample_summary *summary = result;
    if (!report_wants_speed(out, found, summary->taken >= FEWEST_SAMPLES))
        return;
    const char *source =
        summary->scale.unit == RECORD_UNIT_DURATION
            ? page_format(out, ", %s of CPU time", amount(out, summary, (double)summary->total))
        : summary->scale.event ? page_format(out, " of %s", summary->scale.event)
                               : "";
    page_heading(out, "Functions (%s%s)", section_count(out, summary->taken, "sample"), source);
    size_t limit = page_limit(out, SLOW_SHOWN);
    for (guint i = 0; i < MIN(summary->slow->len, limit); i++)
        write_slow(out, found, summary, &g_array_index(summary->slow, struct slow_ranks, i));
    section_rest(out, summary->slow->len, limit, "slow group");
    write_functions(out, summary);
}

static json_t *slow_ranks_json(const report *found, const sample_summary *summary)
{
    json_t *list = json_array();
    for (guint i = 0; i < summary->slow->len; i++) {
        const struct slow_ranks *slow = &g_array_index(summary->slow, struct slow_ranks, i);
        json_array_append_new(
            list, json_pack("{so si sI sI ss sI so so}", "ranks", render_json_ranks(slow->ranks),
                            "slowest", slow->slowest, "computing", (json_int_t)slow->work,
                            "usual_computing", (json_int_t)summary->usual_work, "function",
                            profile_path_at(found->job, slow->path)->frame->routine, "self",
                            (json_int_t)slow->at_site, "usual_self",
                            render_json_rounded(slow->usual_at_site), "stack",
                            render_json_stack(found->job, slow->path)));
    }
    return list;
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const sample_summary *summary = result;
    json_t *self = json_object(), *with_callees = json_object();
    for (guint i = 0; i < summary->functions->len; i++) {
        const struct hot_function *function =
            &g_array_index(summary->functions, struct hot_function, i);
        if (function->self > 0)
            json_object_set_new(self, function->frame->routine, json_integer(function->self));
        json_object_set_new(with_callees, function->frame->routine,
                            json_integer(function->with_callees));
    }
    render_json_put(
        whole, "samples",
        json_pack(
            "{sI so* so* ss* so so so}", "total", (json_int_t)summary->total, "taken",
            summary->taken < summary->total ? json_integer(summary->taken) : NULL, "period_ns",
            summary->scale.unit == RECORD_UNIT_DURATION ? render_json_rounded(summary->scale.period)
                                                        : NULL,
            "event", summary->scale.event, "self", self, "with_callees", with_callees, "slow_ranks",
            slow_ranks_json(found, summary)));
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    /* The page works these out for the chosen ranks. */
    json_object_del(json_object_get(data->report, "samples"), "self");
    json_object_del(json_object_get(data->report, "samples"), "with_callees");
}

const struct analysis samples_analysis = {
    .compute = sample_summary_new,
    .free = (GDestroyNotify)sample_summary_free,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
};
