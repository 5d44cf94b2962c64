#include "graphs/analysis/footprint/footprint.h"

#include <stdlib.h>

/* An odd rank lies this far from the median, by each of these measures. */
#define LEAST_SHARE 0.1
#define LEAST_DEVIATIONS 7.5
enum { LEAST_GAP = 32 };

static const char *const names[] = {"data_blocks", "data_pages", "instruction_blocks",
                                    "instruction_pages", NULL};

const char *footprint_count_name(enum footprint_count count)
{
    return names[count];
}

int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count)
{
    const uint64_t values[] = {footprint->data_blocks, footprint->data_pages,
                               footprint->instruction_blocks, footprint->instruction_pages};
    return (int64_t)MIN(values[count], INT64_MAX);
}

bool footprint_owns_metric(const struct profile_metric *metric)
{
    return g_strv_contains(names, metric->name);
}

const struct record_footprint *footprint_of(const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->footprint_count; i++)
        if (rank->footprints[i].span == RECORD_SPAN_RUN)
            return &rank->footprints[i];
    return NULL;
}

static int compare_values(const void *first, const void *second)
{
    const int64_t *a = first, *b = second;
    return (*a > *b) - (*a < *b);
}

static int64_t lower_median(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return values[(count - 1) / 2];
}

struct footprint_norm footprint_norm(const profile *job, enum footprint_count count)
{
    g_autofree int64_t *values = g_new0(int64_t, profile_rank_count(job));
    size_t ranks = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct record_footprint *footprint = footprint_of(profile_rank_at(job, i));
        if (footprint)
            values[ranks++] = footprint_value(footprint, count);
    }
    int64_t usual = lower_median(values, ranks);
    for (size_t i = 0; i < ranks; i++)
        values[i] = ABS(values[i] - usual);
    return (struct footprint_norm){usual, lower_median(values, ranks)};
}

bool footprint_stands_out(struct footprint_norm norm, int64_t value)
{
    double gap = (double)ABS(value - norm.usual);
    return gap >= LEAST_GAP && gap > LEAST_SHARE * (double)norm.usual &&
           gap > LEAST_DEVIATIONS * (double)norm.deviation;
}
