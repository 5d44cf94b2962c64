/* How far sampled and timed weights vary by chance. */
#ifndef ODDRANK_GRAPHS_CSTG_NOISE_H
#define ODDRANK_GRAPHS_CSTG_NOISE_H

#include "graphs/cstg/cstg.h"

/* Among the thousand edges of a large program, chance takes few beyond this. */
#define NOISE_DEVIATIONS 3

/* However long the runs, a machine's speed varies by this much between them. */
#define NOISE_DRIFT 0.05

/* Whether the metric comes from the sampler: samples or wall time. */
bool noise_is_sampled(const struct cstg_metric *metric);

/* The weight that counts as one random event. */
double noise_grain(const struct cstg_metric *metric);
double noise_grain_in(const profile *job, const struct profile_metric *metric);

/* Whether two runs that do the same may well have these weights. Exact ones must be equal. */
bool noise_explains(const struct cstg_metric *metric, int64_t first, int64_t second);

#endif
