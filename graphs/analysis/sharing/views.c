#include "graphs/analysis/comparison.h"
#include "graphs/analysis/sharing/advice.h"
#include "graphs/analysis/sharing/layout.h"
#include "graphs/analysis/sharing/margins.h"
#include "graphs/base/statistics.h"

/* On a page. */
enum {
    MOST_SHARING_RANKS = 16,
    MOST_MATRIX_CELLS = 1 << 15, /* of those ranks, unless the first has more */
    MOST_OBJECTS = 20,
    MOST_PAIRS_OF_AN_OBJECT = 10,
};

static json_t *matrix_json(const struct rank_sharing *own, enum sharing_view view)
{
    g_autofree int64_t *cells = sharing_matrix(own, view);
    size_t size = own->threads->len;
    json_t *rows = json_array();
    for (size_t row = 0; row < size; row++) {
        json_t *values = json_array();
        for (size_t column = 0; column < size; column++)
            json_array_append_new(values, json_integer(cells[row * size + column]));
        json_array_append_new(rows, values);
    }
    return rows;
}

static json_t *volume_json(const struct sharing_volume *volume)
{
    int64_t all = sharing_amount(volume, SHARING_ALL);
    return json_pack("{sI sf sf}", "volume_ns", (json_int_t)all, "false_fraction",
                     sharing_fraction(volume, SHARING_FALSE), "write_fraction",
                     sharing_fraction(volume, SHARING_WRITE_AFTER_WRITE));
}

/* Not every record has what it takes. */
static void put_margin(json_t *object, const char *key, double margin)
{
    if (margin > 0)
        json_object_set_new(object, key, json_real(margin));
}

static void put_loops(json_t *object, int64_t loops)
{
    if (loops)
        json_object_set_new(object, "loops_ns", json_integer(loops));
}

static json_t *sharing_summary_json(const struct sharing_summary *summary)
{
    json_t *object = volume_json(&summary->volume);
    json_object_set_new(object, "judged_ns", json_integer(summary->judged));
    put_loops(object, summary->loops);
    put_margin(object, "volume_margin", margin_of_volume(summary));
    put_margin(object, "false_margin", margin_of_false(summary, &summary->batches));
    return object;
}

static json_t *share_json(const struct sharing_volume *part, const struct sharing_volume *whole)
{
    json_t *object = volume_json(part);
    json_object_set_new(object, "share", json_real(sharing_share(part, whole)));
    return object;
}

static json_t *data_json(const profile *job, const struct shared_data *data)
{
    json_int_t first = (json_int_t)data->first_offset, last = (json_int_t)data->last_offset;
    const struct profile_frame *frame = profile_path_at(job, data->path)->frame;
    if (data->memory == RECORD_MEMORY_STATIC)
        return json_pack("{ss ss ss* sI sI}", "kind", "global", "name", frame->function, "module",
                         frame->module, "first_offset", first, "last_offset", last);
    if (data->memory == RECORD_MEMORY_HEAP)
        return json_pack("{ss so so sI sI sI}", "kind", "heap", "allocated",
                         render_json_stack(job, data->path), "requested",
                         render_json_stack(job, data->allocation.place), "size",
                         (json_int_t)data->size, "first_offset", first, "last_offset", last);
    return json_pack("{ss}", "kind", data->memory == RECORD_MEMORY_STACK ? "stack" : "unknown");
}

static json_t *object_json(const profile *job, const struct shared_object *shared,
                           const struct sharing_summary *summary)
{
    const struct sharing_volume *whole = &summary->volume;
    g_autofree char *advice = advice_remedy(job, shared);
    g_autofree char *label = advice_name(job, shared), *finding = advice_finding(job, shared);
    json_t *object = data_json(job, &shared->data), *pairs = json_array();
    for (guint i = 0; i < shared->pairs->len; i++) {
        const struct sharing_pair *pair = &g_array_index(shared->pairs, struct sharing_pair, i);
        json_t *entry = share_json(&pair->volume, whole);
        json_object_set_new(entry, "first", render_json_stack(job, pair->store));
        json_object_set_new(entry, "second", render_json_stack(job, pair->access));
        json_array_append_new(pairs, entry);
    }
    json_object_update_new(object, share_json(&shared->volume, whole));
    json_object_update_new(
        object, json_pack("{so* so sI so so ss so}", "neighbour",
                          shared->has_neighbour ? data_json(job, &shared->neighbour) : NULL,
                          "threads", render_json_ranks(shared->threads), "sightings",
                          (json_int_t)shared->batches.sightings, "label", render_json_text(label),
                          "finding", render_json_text(finding), "advice", advice, "pairs", pairs));
    put_loops(object, shared->loops);
    put_margin(object, "share_margin", margin_of_object(summary, shared));
    put_margin(object, "false_margin", margin_of_false(summary, &shared->batches));
    if (!shared->has_neighbour && sharing_fraction(&shared->volume, SHARING_FALSE) > 0.5)
        json_object_set_new(object, "layout",
                            json_string(layout_name(layout_of(job, shared).fault)));
    return object;
}

static json_t *rank_json(const profile *job, const struct rank_sharing *own)
{
    const struct sharing_summary *summary = &own->summary;
    json_t *object = json_pack("{si}", "rank", own->rank->header.rank);
    json_object_update_new(object, sharing_summary_json(summary));
    json_t *threads = json_array(), *objects = json_array();
    for (guint i = 0; i < own->threads->len; i++) {
        const struct record_sharer *thread = &g_array_index(own->threads, struct record_sharer, i);
        json_array_append_new(threads,
                              json_pack("{si ss}", "tid", thread->tid, "name", thread->name));
    }
    json_object_set_new(object, "threads", threads);
    for (size_t view = 0; view < SHARING_VIEWS; view++) {
        g_autofree char *key = g_strconcat(sharing_view_name(view), "_matrix", NULL);
        json_object_set_new(object, view == SHARING_ALL ? "matrix" : key, matrix_json(own, view));
    }
    for (guint i = 0; i < summary->objects->len; i++)
        json_array_append_new(objects, object_json(job, summary->objects->pdata[i], summary));
    json_object_set_new(object, "objects", objects);
    return object;
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const GArray *ranks = ((const sharing *)result)->ranks;
    json_t *list = json_array();
    for (guint i = 0; i < ranks->len; i++)
        json_array_append_new(list,
                              rank_json(found->job, &g_array_index(ranks, struct rank_sharing, i)));
    render_json_put(whole, "sharing", list);
}

/* Of struct rank_sharing, whose contents are borrowed. */
static GArray *busiest_sharers(const sharing *all)
{
    GArray *ranks = g_array_new(false, false, sizeof(struct rank_sharing));
    g_array_append_vals(ranks, all->ranks->data, all->ranks->len);
    g_array_sort(ranks, rank_sharing_order);
    guint kept = 0;
    for (size_t cells = 0; kept < MIN(ranks->len, MOST_SHARING_RANKS); kept++) {
        size_t threads = g_array_index(ranks, struct rank_sharing, kept).threads->len;
        cells += threads * threads;
        if (kept > 0 && cells > MOST_MATRIX_CELLS)
            break;
    }
    return g_array_set_size(ranks, kept);
}

static void limit_shared_objects(json_t *ranks)
{
    for (size_t r = 0; r < json_array_size(ranks); r++) {
        render_json_limit(json_array_get(ranks, r), "objects", MOST_OBJECTS);
        json_t *objects = json_object_get(json_array_get(ranks, r), "objects");
        for (size_t i = 0; i < json_array_size(objects); i++)
            render_json_limit(json_array_get(objects, i), "pairs", MOST_PAIRS_OF_AN_OBJECT);
    }
}

/* Of all ranks together, with the objects that the overview tells of. */
static json_t *notable_json(const profile *job, const struct sharing_summary *whole)
{
    json_t *told = sharing_summary_json(whole), *objects = json_array();
    size_t count = MIN(sharing_count_notable(whole), MOST_OBJECTS);
    for (size_t i = 0; i < count; i++) {
        const struct shared_object *shared = whole->objects->pdata[i];
        json_t *object = object_json(job, shared, whole);
        json_object_set_new(object, "ranks", render_json_ranks(shared->ranks));
        render_json_limit(object, "pairs", 1);
        json_array_append_new(objects, object);
    }
    json_object_set_new(told, "objects", objects);
    return told;
}

/* Matrices grow with the square of their size, so they are cut before they become JSON. */
static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    const sharing *all = result;
    g_autoptr(GArray) sharers = busiest_sharers(all);
    add_json(data->report, found, &(sharing){.ranks = sharers});
    render_json_left_out(data->report, "sharing", all->ranks->len - sharers->len);
    limit_shared_objects(json_object_get(data->report, "sharing"));
    render_json_put(data->report, "notable_sharing", notable_json(found->job, &all->whole));
}

static void *compute(const report *found)
{
    return sharing_new(found->job, found->shown);
}

/* ---- Two runs ---- */

static void free_sides(void *result)
{
    for (enum side side = GOOD; side < SIDES; side++)
        sharing_free(((sharing **)result)[side]);
    g_free(result);
}

static void *compare(const comparison *compared)
{
    sharing **sides = g_new(sharing *, SIDES);
    for (enum side side = GOOD; side < SIDES; side++)
        sides[side] = sharing_new(compared->sites->jobs[side], compared->only);
    if (!sides[GOOD] || !sides[BAD])
        g_clear_pointer(&sides, free_sides);
    return sides;
}

static const char *describe_amount(page *out, const struct sharing_summary *summary)
{
    int64_t all = sharing_amount(&summary->volume, SHARING_ALL);
    if (!all)
        return "none";
    return page_format(out, "%.1f%% of the CPU time, %.0f%% of it false",
                       100 * fraction_of((double)all, (double)summary->judged),
                       100 * sharing_fraction(&summary->volume, SHARING_FALSE));
}

static void write_change(page *out, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const sharing *const *sides = result;
    page_gap(out);
    page_paragraph(out, 0, STYLE_PLAIN, "Sharing between threads: %s; was %s.",
                   describe_amount(out, &sides[BAD]->whole),
                   describe_amount(out, &sides[GOOD]->whole));
}

static void add_change(json_t *whole, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const sharing *const *sides = result;
    json_object_set_new(whole, "sharing",
                        json_pack("{so so}", "good", sharing_summary_json(&sides[GOOD]->whole),
                                  "bad", sharing_summary_json(&sides[BAD]->whole)));
}

const struct analysis sharing_analysis = {
    .metrics = sharing_metrics,
    .compute = compute,
    .free = (GDestroyNotify)sharing_free,
    .text = sharing_write,
    .json = add_json,
    .page_data = add_page_data,
    .compare = compare,
    .compare_free = free_sides,
    .compare_text = write_change,
    .compare_json = add_change,
};
