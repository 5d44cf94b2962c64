#include <inttypes.h>
#include <math.h>

#include "graphs/analysis/sharing/advice.h"
#include "graphs/analysis/sharing/margins.h"
#include "graphs/base/statistics.h"
#include "graphs/render/grid.h"

/* Below these, sharing is not worth a change to the program. */
#define LEAST_TIME_SHARE 0.01
#define LEAST_OBJECT_SHARE 0.02

enum { OBJECTS_SHOWN = 3, FEWEST_SIGHTINGS = 10 };

/* "31% ± 4". */
static const char *describe_share(page *out, double share, double margin)
{
    int digits = share > 0 && share < LEAST_TIME_SHARE;
    double step = digits ? 0.1 : 1;
    return margin > 0 ? page_format(out, "%.*f%% ± %.*f", digits, 100 * share, digits,
                                    ceil(100 * margin / step) * step)
                      : page_format(out, "%.*f%%", digits, 100 * share);
}

static void write_pairs(page *out, const report *found, const struct shared_object *object)
{
    for (guint i = 0; i < (page_is_endless(out) ? object->pairs->len : 1); i++) {
        const struct sharing_pair *pair = &g_array_index(object->pairs, struct sharing_pair, i);
        const char *store = section_access(out, found->job, pair->store);
        const char *access = section_access(out, found->job, pair->access);
        page_paragraph(out, 4, STYLE_FAINT, "%.0f%% of it: stored in %s; then touched in %s",
                       100 * sharing_share(&pair->volume, &object->volume), store,
                       g_str_equal(store, access) ? "the same place" : access);
    }
}

static const char *describe_offsets(page *out, const struct shared_object *object)
{
    const struct shared_data *data = &object->data;
    if (object->has_neighbour || data->path == PROFILE_ROOT)
        return "";
    return data->first_offset == data->last_offset
               ? page_format(out, ", at offset %" PRIu64, data->first_offset)
               : page_format(out, ", at offsets %" PRIu64 " to %" PRIu64, data->first_offset,
                             data->last_offset);
}

size_t sharing_count_notable(const struct sharing_summary *whole)
{
    if (sharing_cost(whole) < LEAST_TIME_SHARE)
        return 0;
    size_t count = MIN(1, whole->objects->len);
    for (; count < whole->objects->len; count++) {
        const struct shared_object *object = whole->objects->pdata[count];
        if (sharing_share(&object->volume, &whole->volume) < LEAST_OBJECT_SHARE)
            break;
    }
    return count;
}

static void write_objects(page *out, const report *found, const struct sharing_summary *whole)
{
    size_t shown = 0;
    size_t count = page_is_endless(out) ? whole->objects->len : sharing_count_notable(whole);
    for (; shown < MIN(count, page_limit(out, OBJECTS_SHOWN)); shown++) {
        const struct shared_object *object = whole->objects->pdata[shown];
        double share = sharing_share(&object->volume, &whole->volume);
        page_paragraph(
            out, 2, STYLE_PLAIN, "%s of the sharing, %s false%s%s%s%s:",
            describe_share(out, share, margin_of_object(whole, object)),
            describe_share(out, sharing_fraction(&object->volume, SHARING_FALSE),
                           margin_of_false(whole, &object->batches)),
            object->loops && whole->objects->len > 1
                ? page_format(
                      out, ", in loops with %s of the time",
                      describe_share(out, fraction_of((double)object->loops, (double)whole->judged),
                                     0))
                : "",
            describe_offsets(out, object),
            profile_world_size(found->job) > 1
                ? page_format(out, ", on %s", section_ranks(out, object->ranks))
                : "",
            object->batches.sightings < FEWEST_SIGHTINGS ? " (from few samples)" : "");
        page_paragraph(out, 4, STYLE_PLAIN, "%s",
                       page_keep(out, advice_finding(found->job, object)));
        page_paragraph(out, 4, STYLE_GOOD, "%s", page_keep(out, advice_remedy(found->job, object)));
        write_pairs(out, found, object);
    }
    section_rest(out, whole->objects->len, shown, "object");
}

static void write_matrix(page *out, const struct rank_sharing *own, enum sharing_view view)
{
    g_autofree int64_t *cells = sharing_matrix(own, view);
    struct grid grid = grid_for(out, own->threads->len);
    for (int64_t row = 0; row < grid.size; row++)
        for (int64_t column = 0; column < grid.size; column++)
            /* A symmetric matrix has each pair twice, and both would fall into such a cell. */
            if (column >= row || column / grid.step != row / grid.step)
                grid_add(&grid, row, column, cells[row * grid.size + column]);
    page_paragraph(out, 2, STYLE_PLAIN, "%s sharing between the threads of rank %d:",
                   view == SHARING_ALL    ? "All"
                   : view == SHARING_TRUE ? "True"
                                          : "False",
                   own->rank->header.rank);
    grid_write(out, &grid, "thread", RECORD_UNIT_DURATION);
}

static void write_matrices(page *out, const sharing *shared)
{
    const struct rank_sharing *most = &g_array_index(shared->ranks, struct rank_sharing, 0);
    for (guint i = 1; i < shared->ranks->len; i++) {
        const struct rank_sharing *own = &g_array_index(shared->ranks, struct rank_sharing, i);
        if (rank_sharing_order(own, most) < 0)
            most = own;
    }
    for (size_t view = 0; view <= (page_is_endless(out) ? SHARING_FALSE : SHARING_ALL); view++)
        if (sharing_amount(&most->summary.volume, view))
            write_matrix(out, most, view);
}

/* A rate that leaves more unseen is worth raising. */
#define MUCH_UNSEEN 0.05

static const char *describe_unseen(page *out, const sharing *shared)
{
    const int64_t brief_ns = 40000000;
    guint threads = 0;
    for (guint i = 0; i < shared->ranks->len; i++)
        threads += g_array_index(shared->ranks, struct rank_sharing, i).threads->len;
    if (threads <= shared->ranks->len)
        return ": no second thread was sampled";
    double unseen = margin_of_volume(&shared->whole);
    if (shared->whole.judged / threads < brief_ns || unseen >= 1)
        return ", but the threads ran too briefly to tell; raise --sample";
    return unseen > 0
               ? page_format(out, ". Sharing in up to %s of the accesses could have been missed%s",
                             describe_share(out, MAX(unseen, 0.001), 0),
                             unseen > MUCH_UNSEEN ? "; raise --sample, or run for longer" : "")
               : "";
}

static void write_amount(page *out, const struct sharing_summary *whole)
{
    int64_t volume = sharing_amount(&whole->volume, SHARING_ALL);
    double margin = margin_of_volume(whole), cost = sharing_cost(whole);
    const char *judged = section_amount(out, RECORD_UNIT_DURATION, whole->judged);
    const char *share =
        describe_share(out, fraction_of((double)volume, (double)whole->judged), margin);
    const char *false_share = describe_share(out, sharing_fraction(&whole->volume, SHARING_FALSE),
                                             margin_of_false(whole, &whole->batches));
    const char *verdict = cost >= LEAST_TIME_SHARE ? ""
                          : margin > MUCH_UNSEEN   ? " Little was seen; raise --sample to be sure."
                                                   : " That is too little to matter.";
    if (whole->loops)
        page_paragraph(out, 2, STYLE_PLAIN,
                       "Loops that pass cache lines between threads take %s of %s of CPU time, a "
                       "rough guide to what a fix can gain. %s of all accesses go to those lines; "
                       "%s of that is false sharing.%s",
                       describe_share(out, cost, 0), judged, share, false_share, verdict);
    else
        page_paragraph(out, 2, STYLE_PLAIN,
                       "About %s of %s of CPU time (%s) went to cache lines that pass between "
                       "threads; %s of that is false sharing.%s",
                       section_amount(out, RECORD_UNIT_DURATION, volume), judged, share,
                       false_share, verdict);
}

void sharing_write(page *out, const report *found, const void *result)
{
    const sharing *shared = result;
    const struct sharing_summary *whole = &shared->whole;
    page_heading(out, "Sharing between threads");
    if (!sharing_amount(&whole->volume, SHARING_ALL)) {
        page_paragraph(out, 2, STYLE_PLAIN, "None was seen in %s of CPU time%s.",
                       section_amount(out, RECORD_UNIT_DURATION, whole->judged),
                       describe_unseen(out, shared));
        return;
    }
    write_amount(out, whole);
    if (sharing_cost(whole) < LEAST_TIME_SHARE && !page_is_endless(out))
        return;
    write_objects(out, found, whole);
    write_matrices(out, shared);
}
