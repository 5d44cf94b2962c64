/* Gathers a metric's values into series of runs. */
#ifndef ODDRANK_MODEL_METRICS_H
#define ODDRANK_MODEL_METRICS_H

#include "graphs/model/profile.h"

/* Copies the name. */
struct profile_metric *metric_new(struct profile_metric declaration);
void metric_free(struct profile_metric *metric);

/* Ranks must never fall. Values of one rank on one path combine as across_paths says. */
void metric_add(struct profile_metric *metric, profile_path_id path, profile_path_id second_path,
                int32_t rank, int64_t value);

/* Ends the adding, and readies the metric for the functions of profile.h. */
void metric_finish(struct profile_metric *metric);

#endif
