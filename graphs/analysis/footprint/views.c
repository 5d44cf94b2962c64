#include "graphs/analysis/footprint/footprint.h"
#include "graphs/analysis/usage.h"

/* On a page. */
enum { MOST_TIMELINES = 64, MOST_INTERVALS = 10000, MOST_INTERVALS_OF_A_RANK = 1000 };

static json_t *add_counts(json_t *object, const struct record_footprint *footprint)
{
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
        json_object_set_new(object, footprint_metrics[count].name,
                            json_integer(footprint_value(footprint, count)));
    json_object_set_new(object, "instructions", json_integer((json_int_t)footprint->instructions));
    return object;
}

static json_t *rank_json(const struct rank_footprint *own)
{
    json_t *object = add_counts(json_pack("{si}", "rank", own->rank->header.rank), own->whole);
    json_object_update_new(object, json_pack("{sI sI sb}", "block_bytes",
                                             (json_int_t)1 << own->whole->block_bits, "page_bytes",
                                             (json_int_t)1 << own->whole->page_bits, "own_code",
                                             own->whole->own_code));
    json_t *odd = json_array(), *intervals = json_array();
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
        if (own->is_odd[count])
            json_array_append_new(odd, json_string(footprint_metrics[count].name));
    for (size_t i = 0; i < own->rank->common->footprint_count; i++)
        if (own->rank->common->footprints[i].span == RECORD_SPAN_INTERVAL)
            json_array_append_new(intervals,
                                  add_counts(json_object(), &own->rank->common->footprints[i]));
    render_json_put(object, "differs_in", odd);
    render_json_put(object, "intervals", intervals);
    return object;
}

static void add_json(json_t *whole, const report *found G_GNUC_UNUSED, const void *result)
{
    const GArray *ranks = ((const footprints *)result)->ranks;
    json_t *list = json_array();
    for (guint i = 0; i < ranks->len; i++)
        json_array_append_new(list, rank_json(&g_array_index(ranks, struct rank_footprint, i)));
    render_json_put(whole, "footprint", list);
}

/* The joined interval has the instructions of both, and the larger of each other count. */
static void join_interval(json_t *joined, json_t *interval)
{
    const char *key;
    json_t *count;
    json_object_foreach(joined, key, count)
    {
        json_int_t ours = json_integer_value(count);
        json_int_t theirs = json_integer_value(json_object_get(interval, key));
        json_integer_set(count, g_str_equal(key, "instructions")
                                    ? ours + MIN(theirs, INT64_MAX - ours)
                                    : MAX(ours, theirs));
    }
}

static void thin_intervals(json_t *footprint, size_t most)
{
    json_t *intervals = json_object_get(footprint, "intervals");
    size_t count = json_array_size(intervals), step = (count + most - 1) / most;
    if (step < 2)
        return;
    json_t *kept = json_array();
    for (size_t i = 0; i < count; i++) {
        if (i % step == 0)
            json_array_append(kept, json_array_get(intervals, i));
        else
            join_interval(json_array_get(kept, i / step), json_array_get(intervals, i));
    }
    json_object_set_new(footprint, "intervals", kept);
    json_object_set_new(footprint, "joined", json_integer((json_int_t)step));
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    render_json_limit(data->report, "footprint", PAGE_MOST_ROWS);
    json_t *ranks = json_object_get(data->report, "footprint");
    size_t count = json_array_size(ranks);
    for (size_t i = 0; i < count; i++) {
        if (i >= MOST_TIMELINES)
            json_object_del(json_array_get(ranks, i), "intervals");
        thin_intervals(json_array_get(ranks, i),
                       MIN(MOST_INTERVALS / MIN(count, MOST_TIMELINES), MOST_INTERVALS_OF_A_RANK));
    }
}

static const struct export_format exports[] = {
    {"mica", "A folder of footprints, in the files that MICA writes", mica_write, false},
    {0},
};

const struct analysis footprint_analysis = {
    .metrics = footprint_metrics,
    .compute = footprints_new,
    .free = (GDestroyNotify)footprints_free,
    .text = footprints_write,
    .json = add_json,
    .page_data = add_page_data,
    .compare = footprint_compare,
    .compare_free = usage_free,
    .conclude = usage_conclude,
    .compare_text = usage_write,
    .compare_json = usage_add_json,
    .compare_lists = {"footprint"},
    .exports = exports,
};
