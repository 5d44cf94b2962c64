#include "graphs/analysis/waste/weighting.h"

#include <math.h>

#include "graphs/base/statistics.h"
#include "graphs/model/sites.h"

/* The standard deviation of the logarithm of a function's speed, about the one that is assumed. A
 * timed loop need not be all of its function. */
#define DOUBT 0.7
#define DOUBT_IF_TIMED 0.3

enum { FEWEST_TIMINGS = 2500 /* in thousandths */, DRAWS = 400, DRAWS_WITHIN = DRAWS * 95 / 100 };

enum timing { TIMINGS, STEPS, NANOSECONDS, TIMING_METRICS };

struct function {
    double of[TIMING_METRICS];
    double wasted, judged;
};

struct weighting {
    const profile *job;
    GHashTable *by_name; /* of struct function */
    double usual_speed;  /* 0 if nothing was timed */
};

static struct function *function_at(const weighting *weights, profile_path_id access)
{
    const struct profile_frame *frame = profile_path_at(weights->job, access)->frame;
    const char *name = frame ? frame->routine : "";
    if (!g_hash_table_contains(weights->by_name, name))
        g_hash_table_insert(weights->by_name, (char *)name, g_new0(struct function, 1));
    return g_hash_table_lookup(weights->by_name, name);
}

/* Instructions in a nanosecond; 0 if that is not known. */
static double speed_of(const struct function *function)
{
    const double *of = function->of;
    bool is_known = of[TIMINGS] >= FEWEST_TIMINGS && of[STEPS] > 0 && of[NANOSECONDS] > 0;
    return is_known ? of[STEPS] / of[NANOSECONDS] : 0;
}

/* The geometric mean. */
static double find_usual_speed(const weighting *weights)
{
    double sum = 0, count = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, weights->by_name);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct function *function = value;
        if (speed_of(function) > 0) {
            sum += function->of[TIMINGS] * log(speed_of(function));
            count += function->of[TIMINGS];
        }
    }
    return count > 0 ? exp(sum / count) : 0;
}

weighting *weighting_new(const profile *job)
{
    static const char *const names[] = {"loop_timings", "loop_steps", "loop_ns"};
    weighting *weights = g_new(weighting, 1);
    *weights = (weighting){job, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), 0};
    for (size_t which = 0; which < TIMING_METRICS; which++) {
        const struct profile_metric *metric = profile_find_metric(job, names[which]);
        for (size_t i = 0; metric && i < profile_series_count(metric); i++) {
            const struct profile_series *series = profile_series_at(metric, i);
            function_at(weights, series->path)->of[which] += (double)series_sum(series, NULL);
        }
    }
    weights->usual_speed = find_usual_speed(weights);
    return weights;
}

void weighting_free(weighting *weights)
{
    if (!weights)
        return;
    g_hash_table_unref(weights->by_name);
    g_free(weights);
}

bool weighting_has_speeds(const weighting *weights)
{
    return weights->usual_speed > 0;
}

double weighting_factor(const weighting *weights, profile_path_id access)
{
    double speed = speed_of(function_at(weights, access));
    return speed > 0 ? speed / weights->usual_speed : 1;
}

void weighting_add(weighting *weights, profile_path_id access, double wasted, double judged)
{
    struct function *function = function_at(weights, access);
    function->wasted += wasted;
    function->judged += judged;
}

static double draw_normal(GRand *random)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

/* Tries other speeds at random. Seeds come from names, so that the same run gives the same margin.
 */
double weighting_margin(const weighting *weights)
{
    double wasted[DRAWS] = {0}, judged[DRAWS] = {0}, all_wasted = 0, all_judged = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, weights->by_name);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const struct function *function = value;
        g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
        for (size_t i = 0; i < DRAWS; i++) {
            double factor =
                exp((speed_of(function) > 0 ? DOUBT_IF_TIMED : DOUBT) * draw_normal(random));
            wasted[i] += factor * function->wasted;
            judged[i] += factor * function->judged;
        }
        all_wasted += function->wasted;
        all_judged += function->judged;
    }
    g_auto(distribution) gaps = {0};
    for (size_t i = 0; i < DRAWS; i++)
        distribution_add(
            &gaps, fabs(fraction_of(wasted[i], judged[i]) - fraction_of(all_wasted, all_judged)),
            1);
    return (double)distribution_at(&gaps, DRAWS_WITHIN);
}
