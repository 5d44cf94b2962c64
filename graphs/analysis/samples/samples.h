/* What the samples say: which functions take the time, and which ranks compute longer. */
#ifndef ODDRANK_SAMPLES_SAMPLES_H
#define ODDRANK_SAMPLES_SAMPLES_H

#include "graphs/analysis/analysis.h"

/* What one unit of the metric stands for: nanoseconds of CPU time, or else events. */
struct sample_scale {
    enum record_unit unit;
    double period;
    const char *event; /* as ODDRANK_SAMPLE had it; NULL for a clock */
    double weight;     /* the units that count as one random event */
};

struct sample_scale sample_scale_of(const profile *job);

static inline int64_t sample_scale_apply(struct sample_scale scale, double samples)
{
    return (int64_t)CLAMP(samples * scale.period, 0, 0x1p62);
}

/* Samples for each profile_rank_at(), which the caller frees. NULL if the site has none, or if it
 * only waits: in MPI or in an OpenMP runtime. */
int64_t *samples_of_work(const profile *job, const struct report_site *site);

/* The site's path on which a rank has the most samples. */
profile_path_id samples_busiest_path(const profile *job, const struct report_site *site,
                                     int32_t rank);

struct hot_function {
    const struct profile_frame *frame; /* the one with the most samples of its own */
    int64_t self;
    int64_t with_callees;
};

/* Ranks that computed longer than the median rank, and most of all at one site. */
struct slow_ranks {
    rankset *ranks;
    int32_t slowest; /* the rest is about this one, in samples */
    int64_t work;
    profile_path_id path;
    int64_t at_site;
    double usual_at_site;
};

typedef struct sample_summary {
    struct sample_scale scale;
    int64_t total;
    int64_t taken;     /* fewer than `total` once the rate has fallen */
    GArray *functions; /* of struct hot_function, by falling `self` */
    int64_t usual_work;
    GArray *slow; /* of struct slow_ranks, the slowest first */
} sample_summary;

/* A sample_summary of the shown ranks; NULL if they have no samples. Slow ones are sought among all
 * ranks, whatever their classes. */
void *sample_summary_new(const report *found);
void sample_summary_free(sample_summary *summary);

#endif
