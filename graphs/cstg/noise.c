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
    if (metric->unit != RECORD_UNIT_DURATION && metric->unit != RECORD_UNIT_MOMENT)
        return 1;
    if (!noise_is_sampled(metric))
        return TIME_SLICE_NS;
    return metric->sample_ns ? (double)metric->sample_ns : SPAN_SAMPLE_NS;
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
