#include "graphs/analysis/timeline/heavy_paths.h"

#include <inttypes.h>

struct heavy_paths {
    const timeline *axis;
    GArray *listed;  /* of profile_path_id */
    guint *numbers;  /* for each path, its place in `listed` plus 1; or 0 */
    double *amounts; /* for each path, in the window at hand */
    GArray *met;     /* of profile_path_id: those that have an amount */
};

heavy_paths *heavy_paths_new(const timeline *axis)
{
    size_t count = profile_path_count(axis->job);
    heavy_paths *heavy = g_new(heavy_paths, 1);
    *heavy = (heavy_paths){
        .axis = axis,
        .listed = g_array_new(false, false, sizeof(profile_path_id)),
        .numbers = g_new0(guint, count),
        .amounts = g_new0(double, count),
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
    if (share.amount > 0 && heavy->amounts[share.path] == 0)
        g_array_append_val(heavy->met, share.path);
    heavy->amounts[share.path] += share.amount;
}

/* Takes the heaviest path out of those met. */
static struct timeline_share take_heaviest(heavy_paths *heavy)
{
    const profile_path_id *met = (const void *)heavy->met->data;
    guint best = 0;
    for (guint i = 1; i < heavy->met->len; i++)
        best = heavy->amounts[met[i]] > heavy->amounts[met[best]] ? i : best;
    struct timeline_share share = {.path = met[best], .amount = heavy->amounts[met[best]]};
    heavy->amounts[share.path] = 0;
    g_array_remove_index_fast(heavy->met, best);
    return share;
}

/* Writes the paths that were met as an item, and forgets them. */
static void append_item(heavy_paths *heavy, GString *series, double unit, size_t most)
{
    size_t told = 0;
    for (; told < most && heavy->met->len; told++) {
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
    for (guint i = 0; i < heavy->met->len; i++)
        heavy->amounts[g_array_index(heavy->met, profile_path_id, i)] = 0;
    g_array_set_size(heavy->met, 0);
}

void heavy_paths_put(heavy_paths *heavy, json_t *object, const size_t *ranks, size_t count,
                     size_t most)
{
    static const char *const keys[] = {[TIMELINE_SAMPLED] = "sampled",
                                       [TIMELINE_WAITING] = "waiting",
                                       [TIMELINE_GROWING] = "growing"};
    for (enum timeline_list list = 0; list < G_N_ELEMENTS(keys); list++) {
        GString *series = g_string_new(NULL);
        for (size_t w = 0; w < heavy->axis->count; w++) {
            struct span window = heavy->axis->windows[w];
            for (size_t i = 0; i < count; i++)
                timeline_visit(heavy->axis, ranks[i], window, list, add_share, heavy);
            double unit = list == TIMELINE_GROWING ? 1 : span_length(window) / PERMILLE;
            g_string_append(series, w ? " " : "");
            append_item(heavy, series, unit * (double)count, most);
        }
        json_object_set_new(object, keys[list], series_finish(series));
    }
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
