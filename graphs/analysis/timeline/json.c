#include <math.h>

#include "graphs/analysis/timeline/views.h"

/* With more, only suspects have their paces, and more than the heaviest path of a window. */
enum { MOST_DETAILED_RANKS = 64 };

static json_t *step_json(const struct course *course)
{
    const timeline *axis = course->axis;
    if (!course->steps.path)
        return NULL;
    json_t *counts = json_array();
    for (size_t w = 0; w < axis->count; w++)
        json_array_append_new(
            counts, json_real(round(100 * steps_in(axis, course->steps, axis->windows[w])) / 100));
    return json_pack("{so si so so}", "stack", render_json_stack(axis->job, course->steps.path),
                     "rank", course_rank(course, course->steps.rank), "total",
                     render_json_rounded(steps_by(axis, course->steps, axis->run.to)), "counts",
                     counts);
}

json_t *course_json(const struct course *course, heavy_paths *heavy)
{
    json_t *edges = json_pack("[i]", 0);
    for (size_t w = 0; w < course->axis->count; w++)
        json_array_append_new(edges, json_integer(course->axis->windows[w].to));
    json_t *object = json_pack("{so so*}", "edges_ns", edges, "step", step_json(course));
    heavy_paths_put(heavy, object, course->ranks, course->rank_count, HEAVY_PATHS_OF_ALL_RANKS);
    return object;
}

static json_t *paces_json(const struct course *course, heavy_paths *heavy, size_t rank)
{
    PROFILE_SKIM(profile_rank_at(course->axis->job, rank));
    struct profile_entries entries =
        profile_rank_entries(profile_rank_at(course->axis->job, rank), RECORD_PACES);
    const struct record_pace *paces = entries.start;
    json_t *list = json_array();
    for (size_t i = 0; i < entries.count; i++)
        json_array_append_new(
            list, json_pack("{si sI sI}", "stack_index",
                            (int)heavy_paths_number(heavy, paces[i].path), "last_ns",
                            course->axis->starts[rank] +
                                (json_int_t)(paces[i].last * RECORD_PACE_UNIT_NS),
                            "longest_pause_ns",
                            (json_int_t)(paces[i].longest_pause * RECORD_PACE_UNIT_NS)));
    return list;
}

static json_t *rank_json(const struct course *course, heavy_paths *heavy, size_t rank)
{
    GString *series[MEASURES];
    for (size_t m = 0; m < MEASURES; m++)
        series[m] = g_string_new(NULL);
    for (size_t w = 0; w < course->axis->count; w++) {
        struct measures own = course_measure(course, rank, course->axis->windows[w]);
        for (size_t m = 0; m < MEASURES; m++)
            series_add(series[m], own.is_known, own.of[m]);
    }
    json_t *object = json_pack("{si sI}", "rank", course_rank(course, rank), "start_ns",
                               (json_int_t)course->axis->starts[rank]);
    for (size_t m = 0; m < MEASURES; m++)
        json_object_set_new(object, measure_key(m), series_finish(series[m]));
    bool is_detailed = course->rank_count <= MOST_DETAILED_RANKS ||
                       rankset_contains(course->blamed, course_rank(course, rank));
    heavy_paths_put(heavy, object, &rank, 1, is_detailed ? SIZE_MAX : 1);
    if (is_detailed)
        render_json_put(object, "paces", paces_json(course, heavy, rank));
    return object;
}

void course_add_json(json_t *whole, const report *found G_GNUC_UNUSED, const void *result)
{
    const struct course *course = result;
    g_autoptr(heavy_paths) heavy = heavy_paths_new(course->axis);
    json_t *object = course_json(course, heavy), *ranks = json_array();
    for (size_t i = 0; i < course->rank_count; i++)
        json_array_append_new(ranks, rank_json(course, heavy, course->ranks[i]));
    json_object_set_new(object, "ranks", ranks);
    json_object_set_new(object, "stacks", heavy_paths_stacks(heavy));
    json_object_set_new(whole, "timeline", object);
}
