#include "graphs/cstg/noise.h"

#include "graphs/model/span_metrics.h"

#include <math.h>

/* A clock is exact, but what it measures is not: a wait grows by whole time slices. */
#define TIME_SLICE_NS 3e6

bool noise_is_sampled(const struct cstg_metric *metric)
{
    return g_strcmp0(metric->name, "samples") == 0 ||
           g_strcmp0(metric->name, SPAN_USUAL_METRIC) == 0;
}

double noise_grain(const struct cstg_metric *metric)
{
    double weight = noise_is_sampled(metric) ? (double)MAX(metric->sample_weight, 1) : 1;
    if (metric->unit != RECORD_UNIT_DURATION && metric->unit != RECORD_UNIT_MOMENT)
        return weight;
    if (!noise_is_sampled(metric))
        return TIME_SLICE_NS;
    return weight * (metric->sample_ns ? (double)metric->sample_ns : SPAN_SAMPLE_NS);
}

double noise_grain_in(const profile *job, const struct profile_metric *metric)
{
    return noise_grain(&(struct cstg_metric){.name = metric->name,
                                             .unit = metric->unit,
                                             .sample_weight = (int64_t)sample_weight_of(job)});
}

bool noise_explains(const struct cstg_metric *metric, int64_t first, int64_t second)
{
    if (!metric->depends_on_timing)
        return first == second;
    /* The variance of a count of random events is the count. */
    double sum = fabs((double)first) + fabs((double)second);
    double chance = NOISE_DEVIATIONS * sqrt(sum * noise_grain(metric));
    return fabs((double)first - (double)second) <= hypot(chance, NOISE_DRIFT * sum / 2);
}
