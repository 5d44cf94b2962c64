#include "graphs/analysis/waste/weighting.h"

#include <math.h>

#include "graphs/base/statistics.h"
#include "graphs/model/sites.h"
#include "graphs/render/words.h"

/* The standard deviation of the logarithm of a function's speed, about the one that is assumed. */
#define DOUBT_BY_TIME_ALONE 0.7
#define DOUBT_IF_ESTIMATED 0.3
#define DOUBT_IF_TIMED 0.15

/* Within a function, the turns that waste may be faster or slower than the others. That adds so
 * much to the margin of a fraction of one half, which was fitted to all programs in bench/exact. */
#define MARGIN_WITHIN_FUNCTIONS 0.06
/* For one function alone, where errors do not cancel. Fitted to the stripped programs there. */
#define MARGIN_OF_ONE_FUNCTION 0.16

enum { FEWEST_TIMINGS = 2500 /* in thousandths */, DRAWS = 400, DRAWS_WITHIN = DRAWS * 95 / 100 };

enum timing { TIMINGS, STEPS, NANOSECONDS, TIMING_METRICS };

/* A timed loop need not be all of its function, so speeds are those of lines. */
struct line {
    double of[TIMING_METRICS];
    const struct function *function;
};

struct function {
    double timings;
    double wasted[2], judged[2]; /* by whether the line has a speed of its own */
};

struct weighting {
    const profile *job;
    GHashTable *functions; /* by name */
    GHashTable *lines;     /* by frame; only those that were timed */
    double usual_speed;
};

/* memset counts for its caller: how fast it is depends on what it is given. */
static const struct profile_frame *frame_at(const weighting *weights, profile_path_id access)
{
    profile_path_id own = words_own_path(weights->job, access);
    return profile_path_at(weights->job, own == PROFILE_ROOT ? access : own)->frame;
}

static struct function *function_of(const weighting *weights, const struct profile_frame *frame)
{
    const char *name = frame ? frame->routine : "";
    if (!g_hash_table_contains(weights->functions, name))
        g_hash_table_insert(weights->functions, (char *)name, g_new0(struct function, 1));
    return g_hash_table_lookup(weights->functions, name);
}

/* Plain instructions in a nanosecond; 0 if that is not known. */
static double speed_of(const struct line *line)
{
    bool is_known = line && line->function->timings >= FEWEST_TIMINGS && line->of[STEPS] > 0 &&
                    line->of[NANOSECONDS] > 0;
    return is_known ? line->of[STEPS] / line->of[NANOSECONDS] : 0;
}

/* The geometric mean. */
static double find_usual_speed(const weighting *weights)
{
    double sum = 0, count = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, weights->lines);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct line *line = value;
        if (speed_of(line) > 0) {
            sum += line->of[TIMINGS] * log(speed_of(line));
            count += line->of[TIMINGS];
        }
    }
    return count > 0 ? exp(sum / count) : 1;
}

static void add_timing(weighting *weights, enum timing which, const struct profile_series *series)
{
    const struct profile_frame *frame = frame_at(weights, series->path);
    struct function *function = function_of(weights, frame);
    struct line *line = g_hash_table_lookup(weights->lines, frame);
    if (!line)
        g_hash_table_insert(weights->lines, (void *)frame, line = g_new0(struct line, 1));
    const double value = (double)series_sum(series, NULL);
    line->function = function;
    line->of[which] += value;
    function->timings += which == TIMINGS ? value : 0;
}

weighting *weighting_new(const profile *job)
{
    static const char *const names[] = {"loop_timings", "loop_steps", "loop_ns"};
    weighting *weights = g_new(weighting, 1);
    *weights = (weighting){job, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free), 1};
    for (enum timing which = 0; which < TIMING_METRICS; which++) {
        const struct profile_metric *metric = profile_find_metric(job, names[which]);
        for (size_t i = 0; metric && i < profile_series_count(metric); i++)
            add_timing(weights, which, profile_series_at(metric, i));
    }
    weights->usual_speed = find_usual_speed(weights);
    return weights;
}

void weighting_free(weighting *weights)
{
    if (!weights)
        return;
    g_hash_table_unref(weights->functions);
    g_hash_table_unref(weights->lines);
    g_free(weights);
}

bool weighting_has_speeds(const weighting *weights)
{
    return profile_find_metric(weights->job, "loop_timings") != NULL;
}

double weighting_factor(const weighting *weights, profile_path_id access)
{
    double speed = speed_of(g_hash_table_lookup(weights->lines, frame_at(weights, access)));
    return speed > 0 ? speed / weights->usual_speed : 1;
}

void weighting_add(weighting *weights, profile_path_id access, double wasted, double judged)
{
    const struct profile_frame *frame = frame_at(weights, access);
    const bool is_timed = speed_of(g_hash_table_lookup(weights->lines, frame)) > 0;
    struct function *function = function_of(weights, frame);
    function->wasted[is_timed] += wasted;
    function->judged[is_timed] += judged;
}

static double scale_margin(double margin_at_half, double fraction)
{
    const double p = MIN(fraction, 1);
    return margin_at_half * 2 * sqrt(p * (1 - p));
}

double weighting_margin_of_function(double fraction)
{
    return scale_margin(MARGIN_OF_ONE_FUNCTION, fraction);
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
    const double doubt = weighting_has_speeds(weights) ? DOUBT_IF_ESTIMATED : DOUBT_BY_TIME_ALONE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, weights->functions);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const struct function *function = value;
        g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(name));
        for (size_t is_timed = 0; is_timed <= 1; is_timed++) {
            for (size_t i = 0; i < DRAWS && function->judged[is_timed] > 0; i++) {
                double factor = exp((is_timed ? DOUBT_IF_TIMED : doubt) * draw_normal(random));
                wasted[i] += factor * function->wasted[is_timed];
                judged[i] += factor * function->judged[is_timed];
            }
            all_wasted += function->wasted[is_timed];
            all_judged += function->judged[is_timed];
        }
    }
    g_auto(distribution) gaps = {0};
    for (size_t i = 0; i < DRAWS; i++)
        distribution_add(
            &gaps, fabs(fraction_of(wasted[i], judged[i]) - fraction_of(all_wasted, all_judged)),
            1);
    const double within =
        scale_margin(MARGIN_WITHIN_FUNCTIONS, fraction_of(all_wasted, all_judged));
    return hypot((double)distribution_at(&gaps, DRAWS_WITHIN),
                 weighting_has_speeds(weights) ? within : 0);
}
