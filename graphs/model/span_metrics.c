#include "graphs/model/span_metrics.h"

#include "graphs/base/error.h"
#include "graphs/model/metrics.h"

enum measure { MEASURE_AMOUNT, MEASURE_WALL_TIME, MEASURE_SAMPLES, MEASURE_CALLS };

static const struct recipe {
    const char *name;
    enum record_unit unit;
    unsigned lists; /* a bit for each enum timeline_list */
    enum measure measure;
    bool is_own;
} recipes[] = {
    {SPAN_USUAL_METRIC, RECORD_UNIT_DURATION, 1U << TIMELINE_SAMPLED | 1U << TIMELINE_WAITING,
     MEASURE_WALL_TIME, true},
    {"samples", RECORD_UNIT_COUNT, 1U << TIMELINE_SAMPLED, MEASURE_SAMPLES, false},
    {"time", RECORD_UNIT_DURATION, 1U << TIMELINE_WAITING, MEASURE_AMOUNT, false},
    {"calls", RECORD_UNIT_COUNT, 1U << TIMELINE_WAITING, MEASURE_CALLS, false},
    {"growth", RECORD_UNIT_BYTES, 1U << TIMELINE_GROWING, MEASURE_AMOUNT, true},
};

static const struct recipe *find_recipe(const char *name)
{
    g_autofree char *respelt = g_strdelimit(g_strdup(name), "-", '_');
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        if (g_str_equal(recipes[i].name, respelt))
            return &recipes[i];
    return NULL;
}

bool span_metric_is_own(const char *name)
{
    const struct recipe *recipe = find_recipe(name);
    return recipe && recipe->is_own;
}

/* One rank's shares are added up before they are rounded. */
struct gathering {
    const struct recipe *recipe;
    double *sums;  /* by path */
    GArray *paths; /* those whose sum is not 0 */
    double factor;
};

static void gather(void *context, struct timeline_share share)
{
    struct gathering *all = context;
    double value = all->recipe->measure == MEASURE_CALLS ? share.calls : share.amount;
    if (value > 0 && all->sums[share.path] == 0)
        g_array_append_val(all->paths, share.path);
    all->sums[share.path] += value * all->factor;
}

static void add_amount(void *sum, struct timeline_share share)
{
    *(double *)sum += share.amount;
}

/* A thread that waits for a core is not sampled, so each window's samples share that time. At a
 * lowered rate a window may have none, and then joins the next. */
static void gather_coreless(const timeline *course, size_t rank, struct span span,
                            struct gathering *all)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    for (size_t w = 0, first = 0; w < count; w++) {
        struct span part = {MAX(span.from, course->starts[rank] + (int64_t)windows[first].start),
                            MIN(span.to, course->starts[rank] + (int64_t)windows[w].end)};
        double sampled = 0;
        timeline_visit(course, rank, part, TIMELINE_SAMPLED, add_amount, &sampled);
        if (windows[w].sample_weight > 1 && w + 1 < count &&
            sampled < windows[w].sample_weight * SPAN_SAMPLE_NS / 2)
            continue;
        first = w + 1;
        all->factor = sampled < 1 ? 0 : timeline_sum(course, rank, part).coreless_ns / sampled;
        if (all->factor > 0)
            timeline_visit(course, rank, part, TIMELINE_SAMPLED, gather, all);
    }
    all->factor = 1;
}

double span_sample_ns(const struct record_sampling *sampling)
{
    bool is_time = sampling->kind == RECORD_SAMPLES_CLOCK || sampling->kind == RECORD_SAMPLES_TIMER;
    return is_time && sampling->period ? (double)sampling->period : SPAN_SAMPLE_NS;
}

double sample_weight_of(const profile *job)
{
    uint32_t weight = 1;
    for (size_t rank = 0; rank < profile_rank_count(job); rank++)
        weight = MAX(weight, profile_rank_at(job, rank)->header.sampling.weight);
    return weight;
}

double span_sample_weight(const timeline *course, struct span span)
{
    uint32_t weight = 1;
    for (size_t rank = 0; rank < profile_rank_count(course->job); rank++) {
        if (profile_rank_at(course->job, rank)->header.sampling.weight <= weight)
            continue;
        size_t count;
        const struct record_window *windows = timeline_windows(course->job, rank, &count);
        for (size_t w = 0; w < count && course->starts[rank] + (int64_t)windows[w].start < span.to;
             w++)
            weight = MAX(weight, windows[w].sample_weight);
    }
    return weight;
}

double span_sample_stretch(const timeline *course, struct span span)
{
    double sampled = 0, coreless = 0;
    for (size_t rank = 0; rank < profile_rank_count(course->job); rank++) {
        timeline_visit(course, rank, span, TIMELINE_SAMPLED, add_amount, &sampled);
        coreless += timeline_sum(course, rank, span).coreless_ns;
    }
    return sampled >= 1 ? 1 + coreless / sampled : 1;
}

static void add_rank(struct profile_metric *metric, struct gathering *all,
                     const struct profile_header *header)
{
    double unit = all->recipe->measure == MEASURE_SAMPLES ? span_sample_ns(&header->sampling) : 1;
    for (guint i = 0; i < all->paths->len; i++) {
        profile_path_id path = g_array_index(all->paths, profile_path_id, i);
        metric_add(metric, path, PROFILE_ROOT, header->rank,
                   (int64_t)MIN(all->sums[path] / unit + 0.5, 0x1p62));
        all->sums[path] = 0;
    }
    g_array_set_size(all->paths, 0);
}

static void refuse(const profile *job, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", recipes[i].name);
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                "%s: has no metric \"%.80s\" for a span of the run; a span has %s",
                profile_folder(job), name, known->str);
}

struct profile_metric *span_metric_new(const timeline *course, struct span span, const char *name,
                                       GError **error)
{
    const struct recipe *recipe = find_recipe(name);
    if (!recipe) {
        refuse(course->job, name, error);
        return NULL;
    }
    struct profile_metric *metric = metric_new((struct profile_metric){
        recipe->name, recipe->unit, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM, true});
    g_autofree double *sums = g_new0(double, profile_path_count(course->job));
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(profile_path_id));
    struct gathering all = {recipe, sums, paths, 1};
    for (size_t rank = 0; rank < profile_rank_count(course->job); rank++) {
        for (enum timeline_list list = TIMELINE_SAMPLED; list <= TIMELINE_GROWING; list++)
            if (recipe->lists & 1U << list)
                timeline_visit(course, rank, span, list, gather, &all);
        if (recipe->measure == MEASURE_WALL_TIME)
            gather_coreless(course, rank, span, &all);
        add_rank(metric, &all, &profile_rank_at(course->job, rank)->header);
    }
    metric_finish(metric);
    return metric;
}
