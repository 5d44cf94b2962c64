/* The rows of the page's heat map. In a large job a row is a block of ranks, and its cell has the
 * value of the one that is farthest from the mean of all, so that no odd rank is averaged away. */
#include <math.h>

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/timeline/views.h"
#include "graphs/base/statistics.h"

enum {
    MOST_BLOCKS = 256, /* so that each has a line of pixels */
    MOST_ODD_RANKS = 8,
    HEAVY_PATHS_OF_BLOCK = 4,
    MOST_FINDINGS = 20,
};

/* A rank's share of time in MPI that is closer to the mean than this is not worth a row. */
#define LEAST_ODD_PERMILLE 20

struct row {
    const size_t *ranks; /* within the course's */
    size_t count;
    bool stands_out; /* it was taken out of a block */
};

/* How far the rank's share of time in MPI is from the mean, as a root mean square. */
static double distance_from(const struct course *course, size_t rank, const struct summary *all)
{
    double squares = 0;
    for (size_t w = 0; w < course->axis->count; w++) {
        struct measures own = course_measure(course, rank, course->axis->windows[w]);
        squares += own.is_known ? pow(own.of[MEASURE_MPI] - all[w].mean.of[MEASURE_MPI], 2) : 0;
    }
    return sqrt(squares / (double)course->axis->count);
}

static void add_odd_ranks(rankset *apart, const struct course *course, const struct summary *all)
{
    g_autofree double *distances = g_new(double, course->rank_count);
    g_auto(distribution) spread = {0};
    for (size_t i = 0; i < course->rank_count; i++) {
        distances[i] = distance_from(course, course->ranks[i], all);
        distribution_add(&spread, distances[i], 1);
    }
    struct norm norm = {.usual = distribution_median(&spread, MIDDLE_LOWER),
                        .least_gap = LEAST_ODD_PERMILLE};
    norm.scatter = ODD_DEVIATIONS * distribution_deviation(&spread, norm.usual, MIDDLE_LOWER);
    long double bar = MAX(norm.usual, distribution_at(&spread, spread.ranks - MOST_ODD_RANKS - 1));
    for (size_t i = 0; i < course->rank_count; i++)
        if (distances[i] > bar && norm_is_odd(&norm, distances[i]))
            rankset_add(apart, course_rank(course, course->ranks[i]));
}

static GArray *find_rows(const struct course *course, const struct summary *all, size_t most_blocks)
{
    size_t block = (course->rank_count + most_blocks - 1) / most_blocks;
    g_autoptr(rankset) apart = block > 1 ? rankset_copy(course->blamed) : rankset_new();
    if (block > 1)
        add_odd_ranks(apart, course, all);
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    bool follows_apart = false;
    for (size_t i = 0; i < course->rank_count; i++) {
        bool is_apart = rankset_contains(apart, course_rank(course, course->ranks[i]));
        if (i % block == 0 || is_apart || follows_apart)
            g_array_append_vals(rows, &(struct row){&course->ranks[i], 0, is_apart}, 1);
        g_array_index(rows, struct row, rows->len - 1).count++;
        follows_apart = is_apart;
    }
    return rows;
}

struct cell {
    struct measures values;
    size_t places[MEASURES]; /* of the ranks that have those, within the row */
};

static void cell_add(struct cell *cell, struct measures own, size_t place,
                     const struct measures *mean)
{
    for (size_t m = 0; own.is_known && m < MEASURES; m++) {
        if (cell->values.is_known &&
            fabs(own.of[m] - mean->of[m]) <= fabs(cell->values.of[m] - mean->of[m]))
            continue;
        cell->values.of[m] = own.of[m];
        cell->places[m] = place;
    }
    cell->values.is_known |= own.is_known;
}

static json_t *row_json(const struct course *course, heavy_paths *heavy, const struct row *row,
                        const struct summary *all)
{
    g_autoptr(rankset) ranks = rankset_new();
    for (size_t i = 0; i < row->count; i++)
        rankset_add(ranks, course_rank(course, row->ranks[i]));
    g_autofree struct cell *cells = g_new0(struct cell, course->axis->count);
    for (size_t i = 0; i < row->count; i++)
        for (size_t w = 0; w < course->axis->count; w++)
            cell_add(&cells[w], course_measure(course, row->ranks[i], course->axis->windows[w]), i,
                     &all[w].mean);
    json_t *object = json_pack("{so sb s{}}", "ranks", render_json_ranks(ranks), "stands_out",
                               row->stands_out, "places");
    for (size_t m = 0; m < MEASURES; m++) {
        GString *values = g_string_new(NULL), *places = g_string_new(NULL);
        for (size_t w = 0; w < course->axis->count; w++) {
            series_add(values, cells[w].values.is_known, cells[w].values.of[m]);
            if (row->count > 1)
                series_add(places, true, (double)cells[w].places[m]);
        }
        json_object_set_new(object, measure_key(m), series_finish(values));
        json_object_set_new(json_object_get(object, "places"), measure_key(m),
                            series_finish(places));
    }
    heavy_paths_put(heavy, object, row->ranks, row->count,
                    row->count > 1 ? HEAVY_PATHS_OF_BLOCK : HEAVY_PATHS_OF_ONE_RANK);
    return object;
}

static json_t *memory_json(const struct course *course, const struct summary *all)
{
    GString *mean = g_string_new(NULL), *most = g_string_new(NULL);
    for (size_t w = 0; w < course->axis->count; w++) {
        series_add(mean, all[w].mean.is_known, all[w].mean.of[MEASURE_RESIDENT]);
        series_add(most, all[w].most.is_known, all[w].most.of[MEASURE_RESIDENT]);
    }
    return json_pack("{so so}", "mean", series_finish(mean), "most", series_finish(most));
}

static json_t *onsets_json(const GPtrArray *findings)
{
    json_t *list = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *found = findings->pdata[i];
        if (!found->since_ns)
            continue;
        g_autoptr(rankset) ranks =
            found->suspects->len ? rankset_new() : rankset_copy(found->ranks);
        for (guint s = 0; s < found->suspects->len; s++)
            rankset_add(ranks, finding_suspect(found, s)->rank);
        json_array_append_new(list, json_pack("{ss sI so so}", "rule", found->rule, "since_ns",
                                              (json_int_t)found->since_ns, "ranks",
                                              render_json_ranks(ranks), "summary",
                                              render_json_text(found->summary)));
    }
    return list;
}

/* The page numbers a stack only under such a key. */
static json_t *paths_json(const heavy_paths *heavy)
{
    json_auto_t *stacks = heavy_paths_stacks(heavy);
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(stacks); i++)
        json_array_append_new(list, json_pack("{sO}", "stack", json_array_get(stacks, i)));
    return list;
}

void course_add_page_data(const struct page_data *data, const report *found, const void *result)
{
    const struct course *course = result;
    g_autofree struct summary *all = course_summarize(course, course->ranks, course->rank_count,
                                                      course->axis->windows, course->axis->count);
    g_autoptr(GArray) rows = find_rows(course, all, MOST_BLOCKS / data->run_count);
    g_autoptr(heavy_paths) heavy = heavy_paths_new(course->axis);
    json_t *object = course_json(course, heavy), *list = json_array();
    for (guint i = 0; i < rows->len; i++)
        json_array_append_new(list,
                              row_json(course, heavy, &g_array_index(rows, struct row, i), all));
    json_object_update_new(object, json_pack("{so so so so}", "rows", list, "memory",
                                             memory_json(course, all), "findings",
                                             onsets_json(found->verdict->findings), "paths",
                                             paths_json(heavy)));
    render_json_limit(object, "findings", MOST_FINDINGS);
    json_object_set_new(data->report, "timeline", object);
}
