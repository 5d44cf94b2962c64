#include "graphs/analysis/values/advice.h"
#include "graphs/analysis/values/choice.h"
#include "graphs/analysis/values/conclusion.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/non_finite.h"
#include "graphs/render/sections.h"

enum { ORIGINS_SHOWN = 4, SPREAD_SHOWN = 8, PASSING_SHOWN = 4 };

/* Frees the text, which may be NULL. */
static json_t *take_text(char *text)
{
    json_t *string = text ? render_json_text(text) : NULL;
    g_free(text);
    return string;
}

static json_t *fingerprint_json(const profile *job, int32_t rank,
                                const struct record_fingerprint *print)
{
    const char *role = fingerprint_is_received(print) ? "received"
                       : print->role == RECORD_SHOWN  ? "shown"
                                                      : "sent";
    bool is_message = fingerprint_is_message(print);
    return json_pack("{si ss ss sI sI so* so* sI so so}", "rank", rank, "role", role, "call",
                     words_callee(job, print->path), "number", (json_int_t)print->position, "index",
                     (json_int_t)print->call, "peer",
                     is_message && print->peer >= 0 ? json_integer(print->peer) : NULL, "tag",
                     is_message ? json_integer(print->tag) : NULL, "bytes",
                     (json_int_t)print->bytes, "description",
                     take_text(fingerprint_describe(job, print)), "stack",
                     render_json_stack(job, print->path));
}

/* ---- One run ---- */

/* What the fingerprints of one run show. */
struct run_values {
    struct record_fingerprinting total;
    rankset *full;      /* whose log is */
    GArray *origins;    /* of struct non_finite */
    rankset *receivers; /* of a NaN or an infinity */
};

static void *compute(const report *found)
{
    if (!fingerprints_exist(found->job))
        return NULL;
    struct run_values *run = g_new(struct run_values, 1);
    *run = (struct run_values){.full = rankset_new(), .receivers = rankset_new()};
    run->origins = non_finite_find(found->job, run->receivers);
    run->total = fingerprints_total(found->job, run->full);
    return run;
}

static void free_run(void *result)
{
    struct run_values *run = result;
    rankset_free(run->full);
    g_array_unref(run->origins);
    rankset_free(run->receivers);
    g_free(run);
}

static void write_run(page *out, const report *found G_GNUC_UNUSED, const void *result)
{
    const struct run_values *run = result;
    page_heading(out, "Data in messages");
    page_paragraph(out, 2, STYLE_PLAIN, "Fingerprinted %s call%s%s.%s",
                   section_amount(out, RECORD_UNIT_COUNT, (int64_t)run->total.calls),
                   words_plural(run->total.calls),
                   run->origins->len ? "" : ", and saw no NaN or infinity",
                   page_keep(out, fingerprints_describe_gaps(&run->total)));
    if (rankset_count(run->receivers))
        page_paragraph(out, 2, STYLE_PLAIN, "A NaN or an infinity reached %s.",
                       section_ranks(out, run->receivers));
    if (rankset_count(run->full))
        page_paragraph(out, 2, STYLE_PLAIN,
                       "The log is full on %s, so a diff has only checkpoints of the later calls.",
                       section_ranks(out, run->full));
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const struct run_values *run = result;
    json_t *list = json_array();
    for (guint i = 0; i < run->origins->len; i++) {
        const struct non_finite *origin = &g_array_index(run->origins, struct non_finite, i);
        json_t *object = fingerprint_json(found->job, origin->rank, origin->print);
        json_object_set_new(object, "kind", json_string(origin->is_nan ? "nan" : "infinity"));
        json_object_set_new(object, "reason", take_text(non_finite_reason(found->job, origin)));
        json_array_append_new(list, object);
    }
    json_t *values =
        json_pack("{sI sI sI so so so}", "calls", (json_int_t)run->total.calls, "unreadable",
                  (json_int_t)run->total.unreadable, "unfollowed",
                  (json_int_t)run->total.unfollowed, "full_ranks", render_json_ranks(run->full),
                  "non_finite", list, "non_finite_receivers", render_json_ranks(run->receivers));
    json_object_set_new(whole, "values", values);
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    enum { MOST_ORIGINS = 100 };
    add_json(data->report, found, result);
    render_json_limit(json_object_get(data->report, "values"), "non_finite", MOST_ORIGINS);
}

/* ---- Two runs ---- */

static void *compare(const comparison *compared)
{
    return trace_choose(compared);
}

static const char *name_cause(page *out, const struct difference *found)
{
    static const char *const causes[] = {
        [CAUSE_COMPUTED] = "began here",  [CAUSE_OVERWRITTEN] = "overwritten",
        [CAUSE_TRANSIT] = "on the way",   [CAUSE_REDUCTION] = "other order",
        [CAUSE_WILDCARD] = "other match", [CAUSE_UNKNOWN] = "cause unknown"};
    return found->cause == CAUSE_SPREAD ? page_format(out, "from rank %d", found->from)
                                        : causes[found->cause];
}

static bool share_a_row(const struct difference *a, const struct difference *b)
{
    return differences_are_alike(a, b) && !fingerprint_is_message(a->prints[BAD]) &&
           a->prints[BAD]->communicator == b->prints[BAD]->communicator;
}

/* Returns how many ranks had no room. */
static size_t add_rows(page *out, const value_trace *trace, const GArray *differences,
                       const rankset *shown, size_t rows)
{
    size_t hidden = 0;
    for (guint i = 0; i < differences->len;) {
        const struct difference *first = difference_at(differences, i);
        g_autoptr(rankset) ranks = rankset_new();
        for (; i < differences->len; i++) {
            const struct difference *next = difference_at(differences, i);
            if (next != first && !share_a_row(first, next))
                break;
            if (rankset_contains(shown, next->rank))
                rankset_add(ranks, next->rank);
        }
        if (!rows || !rankset_count(ranks)) {
            hidden += rankset_count(ranks);
            continue;
        }
        rows--;
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s", section_ranks(out, ranks),
                 name_cause(out, first),
                 page_keep(out, fingerprint_describe(trace->jobs[BAD], first->prints[BAD])),
                 page_keep(out, words_caller_phrase(trace->jobs[BAD], first->prints[BAD]->path)));
    }
    return hidden;
}

static void write_spread(page *out, const value_trace *trace, const rankset *shown)
{
    page_heading(out, "How the data came to differ, with each rank's first difference");
    size_t hidden = add_rows(out, trace, trace->origins, shown, page_limit(out, ORIGINS_SHOWN));
    hidden += add_rows(out, trace, trace->spread, shown, page_limit(out, SPREAD_SHOWN));
    page_table_or_sentences(out, 2, "llll");
    section_rest(out, hidden, 0, "rank");
    if (rankset_count(trace->unlogged))
        page_paragraph(out, 2, STYLE_PLAIN, "Different in calls that the logs lack: %s.",
                       section_ranks(out, trace->unlogged));
    if (rankset_count(trace->same))
        page_paragraph(out, 2, STYLE_PLAIN, "The same throughout: %s.",
                       section_ranks(out, trace->same));
}

/* As a row, which is not wrapped and so can be pasted. */
static void write_option(page *out, const char *advice, const char *option)
{
    if (!option)
        return;
    page_paragraph(out, 2, STYLE_PLAIN, "%s", advice);
    page_row(out, STYLE_PLAIN, "%s", option);
    page_table(out, 6, "l");
}

static void write_passing(page *out, const value_trace *trace, const rankset *shown)
{
    g_autoptr(GPtrArray) sites = trace_passing(trace, shown);
    if (!sites->len)
        return;
    size_t limit = page_limit(out, PASSING_SHOWN);
    page_heading(out, "Differences in the data that did not last");
    for (guint i = 0; i < MIN(sites->len, limit); i++) {
        const struct passing_site *site = sites->pdata[i];
        const struct record_fingerprint *print = site->first.prints[BAD];
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s", section_ranks(out, site->ranks),
                 section_count(out, (int64_t)site->count, "buffer"),
                 page_keep(out, fingerprint_describe(trace->jobs[BAD], print)),
                 page_keep(out, words_caller_phrase(trace->jobs[BAD], print->path)));
    }
    page_table_or_sentences(out, 2, "llll");
    section_rest(out, sites->len, limit, "call");
    write_option(out,
                 "To leave these out:", page_keep(out, advice_for_passing(trace, sites, limit)));
}

static void write_trace(page *out, const comparison *compared, const void *result)
{
    const value_trace *trace = result;
    if (trace->differs && !trace->range.first) {
        write_spread(out, trace, compared->ranks);
        write_option(out, "If that data may differ, as a seed or a clock does, look past it with:",
                     page_keep(out, advice_for_origin(trace)));
    }
    write_passing(out, trace, compared->ranks);
}

static json_t *difference_json(const value_trace *trace, const struct difference *found)
{
    static const char *const causes[] = {
        [CAUSE_COMPUTED] = "computed", [CAUSE_OVERWRITTEN] = "overwritten",
        [CAUSE_TRANSIT] = "transit",   [CAUSE_REDUCTION] = "reduction",
        [CAUSE_WILDCARD] = "wildcard", [CAUSE_UNKNOWN] = "unknown",
        [CAUSE_SPREAD] = "spread"};
    static const char *const keys[][SIDES] = {
        [SHOWN_ELEMENT] = {"good", "bad"}, [SHOWN_SUM] = {"good_sum", "bad_sum"}};
    json_t *object = fingerprint_json(trace->jobs[BAD], found->rank, found->prints[BAD]);
    json_object_set_new(object, "cause", json_string(causes[found->cause]));
    if (found->cause == CAUSE_SPREAD)
        json_object_set_new(object, "from", json_integer(found->from));
    if (found->hops > 0)
        json_object_set_new(object, "hops", json_integer(found->hops));
    if (fingerprint_is_flipped(found->prints[BAD], found->prints[GOOD]))
        json_object_set_new(object, "one_bit", json_true());
    struct shown_numbers shown = trace_numbers(trace, found);
    for (int side = GOOD; shown.kind != SHOWN_NONE && side < SIDES; side++)
        json_object_set_new(
            object, keys[shown.kind][side],
            take_text(fingerprint_format_number(found->prints[side], shown.values[side])));
    if (shown.kind == SHOWN_ELEMENT)
        json_object_set_new(object, "element", json_integer((json_int_t)shown.element));
    return object;
}

static json_t *differences_json(const value_trace *trace, const GArray *differences,
                                const rankset *shown)
{
    json_t *list = json_array();
    for (guint i = 0; i < differences->len; i++)
        if (rankset_contains(shown, difference_at(differences, i)->rank))
            json_array_append_new(list, difference_json(trace, difference_at(differences, i)));
    return list;
}

static json_t *passing_json(const value_trace *trace, const GPtrArray *sites)
{
    json_t *list = json_array();
    for (guint i = 0; i < sites->len; i++) {
        const struct passing_site *site = sites->pdata[i];
        json_t *object = difference_json(trace, &site->first);
        json_object_set_new(object, "ranks", render_json_ranks(site->ranks));
        json_object_set_new(object, "count", json_integer((json_int_t)site->count));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *range_json(const value_trace *trace)
{
    if (!trace->range.first)
        return NULL;
    return json_pack("{so sI sI so}", "ranks", render_json_ranks(trace->unlogged), "first",
                     (json_int_t)trace->range.first, "last", (json_int_t)trace->range.last,
                     "option", take_text(trace_range_option(trace)));
}

static void add_trace(json_t *whole, const comparison *compared, const void *result)
{
    const value_trace *trace = result;
    const rankset *shown = compared->ranks;
    if (trace->obstacle)
        return;
    struct record_fingerprinting total = fingerprints_total(trace->jobs[BAD], NULL);
    const uint64_t *passed = trace->passed_over;
    json_t *values = json_pack(
        "{sb so* sI sf so so so so so so* s{sI sI sI sI sI} sI sI}", "differs", trace->differs,
        "summary", take_text(trace_summary(trace)), "compared", (json_int_t)trace->compared,
        "tolerance", trace->tolerance, "origins", differences_json(trace, trace->origins, shown),
        "spread", differences_json(trace, trace->spread, shown), "same_ranks",
        render_json_ranks(trace->same), "parted_ranks", render_json_ranks(trace->parted),
        "unlogged_ranks", render_json_ranks(trace->unlogged), "range", range_json(trace),
        "passed_over", "rounding", (json_int_t)passed[LIKE_ROUNDING], "clock",
        (json_int_t)passed[LIKE_CLOCK], "ignored", (json_int_t)passed[LIKE_IGNORED], "varying",
        (json_int_t)passed[LIKE_VARYING], "passing", (json_int_t)passed[LIKE_PASSING], "unreadable",
        (json_int_t)total.unreadable, "unfollowed", (json_int_t)total.unfollowed);
    g_autoptr(GPtrArray) sites = trace_passing(trace, shown);
    json_object_set_new(values, "passing", passing_json(trace, sites));
    json_object_set_new(values, "good_runs", json_integer((json_int_t)trace->good_runs));
    if (trace->good_runs > 1)
        json_object_set_new(values, "repeatable", json_boolean(!trace->unrepeatable));
    render_json_put(values, "ignore_origin", take_text(advice_for_origin(trace)));
    render_json_put(values, "ignore_passing",
                    take_text(advice_for_passing(trace, sites, sites->len)));
    json_object_set_new(whole, "values", values);
}

/* "hops" has two numbers for every rank of "spread": the rank, and its hops or 0. */
static void cut_for_page(json_t *whole)
{
    json_t *values = json_object_get(whole, "values");
    if (!values)
        return;
    json_t *spread = json_object_get(values, "spread"), *hops = json_array();
    for (size_t i = 0; i < json_array_size(spread); i++) {
        const json_t *entry = json_array_get(spread, i);
        json_array_append(hops, json_object_get(entry, "rank"));
        json_array_append_new(hops,
                              json_integer(json_integer_value(json_object_get(entry, "hops"))));
    }
    json_object_set_new(values, "hops", hops);
    render_json_limit(values, "origins", PAGE_MOST_ROWS);
    render_json_limit(values, "spread", PAGE_MOST_ROWS);
    render_json_limit(values, "passing", PAGE_MOST_ROWS);
}

const struct analysis values_analysis = {
    .compute = compute,
    .free = free_run,
    .text = write_run,
    .json = add_json,
    .page_data = add_page_data,
    .compare = compare,
    .compare_free = (GDestroyNotify)value_trace_free,
    .conclude = trace_conclude,
    .compare_text = write_trace,
    .compare_json = add_trace,
    .compare_page_data = cut_for_page,
};
