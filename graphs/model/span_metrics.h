/* What the windows hold of a span of the run, as ordinary metrics. */
#ifndef ODDRANK_MODEL_SPAN_METRICS_H
#define ODDRANK_MODEL_SPAN_METRICS_H

#include "graphs/model/timeline.h"

/* Time in MPI and outside it, so it shows a wait as well as a function that takes longer. */
#define SPAN_USUAL_METRIC "wall_time"

/* The sampler's usual period, by which times are counted as samples where it had no clock. */
#define SPAN_SAMPLE_NS 1e7

double span_sample_ns(const struct record_sampling *sampling);

/* The most periods that one sample stands for, in the whole run or in a span: 1 unless the rate has
 * fallen. A function may run only at the lowest rate, so that one sets the noise of all. */
double sample_weight_of(const profile *job);
double span_sample_weight(const timeline *course, struct span span);

/* How many periods of wall time a sample stands for: more than one where ranks wait for a core. */
double span_sample_stretch(const timeline *course, struct span span);

/* Whether only the windows have the metric that a user spells so, even for a whole run. */
bool span_metric_is_own(const char *name);

/* For metric_free(). Fails if the windows do not have it. */
struct profile_metric *span_metric_new(const timeline *course, struct span span, const char *name,
                                       GError **error);

#endif
