#include "graphs/analysis/timeline/heavy_paths.h"

#include <inttypes.h>

struct heavy_paths {
    const timeline *axis;
    GArray *listed;   /* of profile_path_id */
    guint *numbers;   /* for each path, its place in `listed` plus 1; or 0 */
    double **amounts; /* for each path, in each window; NULL if it was not met */
    GArray *met;      /* of profile_path_id */
    size_t window;    /* the one at hand */
};

heavy_paths *heavy_paths_new(const timeline *axis)
{
    size_t count = profile_path_count(axis->job);
    heavy_paths *heavy = g_new(heavy_paths, 1);
    *heavy = (heavy_paths){
        .axis = axis,
        .listed = g_array_new(false, false, sizeof(profile_path_id)),
        .numbers = g_new0(guint, count),
        .amounts = g_new0(double *, count),
        .met = g_array_new(false, false, sizeof(profile_path_id)),
    };
    return heavy;
}

void heavy_paths_free(heavy_paths *heavy)
{
    if (!heavy)
        return;
    g_array_unref(heavy->listed);
    g_free(heavy->numbers);
    g_free(heavy->amounts);
    g_array_unref(heavy->met);
    g_free(heavy);
}

guint heavy_paths_number(heavy_paths *heavy, profile_path_id path)
{
    if (!heavy->numbers[path])
        heavy->numbers[path] = g_array_append_val(heavy->listed, path)->len;
    return heavy->numbers[path] - 1;
}

static void add_share(void *context, struct timeline_share share)
{
    heavy_paths *heavy = context;
    if (!heavy->amounts[share.path]) {
        heavy->amounts[share.path] = g_new0(double, heavy->axis->count);
        g_array_append_val(heavy->met, share.path);
    }
    heavy->amounts[share.path][heavy->window] += share.amount;
}

/* Takes the heaviest path out of the window at hand. Its amount is 0 if none is left. */
static struct timeline_share take_heaviest(heavy_paths *heavy)
{
    struct timeline_share best = {0};
    for (guint i = 0; i < heavy->met->len; i++) {
        profile_path_id path = g_array_index(heavy->met, profile_path_id, i);
        if (heavy->amounts[path][heavy->window] > best.amount)
            best = (struct timeline_share){.path = path,
                                           .amount = heavy->amounts[path][heavy->window]};
    }
    if (best.amount > 0)
        heavy->amounts[best.path][heavy->window] = 0;
    return best;
}

static void append_item(heavy_paths *heavy, GString *series, double unit, size_t most)
{
    size_t told = 0;
    for (; told < most; told++) {
        struct timeline_share share = take_heaviest(heavy);
        int64_t amount = (int64_t)MIN(share.amount / unit + 0.5, 0x1p62);
        if (!amount)
            break;
        char pair[40];
        g_snprintf(pair, sizeof pair, "%s%u:%" PRId64, told ? "," : "",
                   heavy_paths_number(heavy, share.path), amount);
        g_string_append(series, pair);
    }
    if (!told)
        g_string_append(series, "null");
}

static json_t *list_series(heavy_paths *heavy, enum timeline_list list, const size_t *ranks,
                           size_t count, size_t most)
{
    const timeline *axis = heavy->axis;
    for (size_t i = 0; i < count; i++)
        for (heavy->window = 0; heavy->window < axis->count; heavy->window++)
            timeline_visit(axis, ranks[i], axis->windows[heavy->window], list, add_share, heavy);
    GString *series = g_string_new(NULL);
    for (heavy->window = 0; heavy->window < axis->count; heavy->window++) {
        double unit =
            list == TIMELINE_GROWING ? 1 : span_length(axis->windows[heavy->window]) / PERMILLE;
        g_string_append(series, heavy->window ? " " : "");
        append_item(heavy, series, unit * (double)count, most);
    }
    for (guint i = 0; i < heavy->met->len; i++)
        g_clear_pointer(&heavy->amounts[g_array_index(heavy->met, profile_path_id, i)], g_free);
    g_array_set_size(heavy->met, 0);
    return series_finish(series);
}

void heavy_paths_put(heavy_paths *heavy, json_t *object, const size_t *ranks, size_t count,
                     size_t most)
{
    static const char *const keys[] = {[TIMELINE_SAMPLED] = "sampled",
                                       [TIMELINE_WAITING] = "waiting",
                                       [TIMELINE_GROWING] = "growing"};
    for (enum timeline_list list = 0; list < G_N_ELEMENTS(keys); list++)
        json_object_set_new(object, keys[list], list_series(heavy, list, ranks, count, most));
}

json_t *heavy_paths_stacks(const heavy_paths *heavy)
{
    json_t *stacks = json_array();
    for (guint i = 0; i < heavy->listed->len; i++)
        json_array_append_new(
            stacks,
            render_json_stack(heavy->axis->job, g_array_index(heavy->listed, profile_path_id, i)));
    return stacks;
}
