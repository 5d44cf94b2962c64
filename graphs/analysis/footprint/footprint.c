#include "graphs/analysis/footprint/footprint.h"

/* An odd rank lies this far from the median, by each of these measures. */
#define LEAST_SHARE 0.1
enum { LEAST_GAP = 32 };

const struct owned_metric footprint_metrics[] = {
    {"data_blocks", METRIC_OWNED},
    {"data_pages", METRIC_OWNED},
    {"instruction_blocks", METRIC_OWNED},
    {"instruction_pages", METRIC_OWNED},
    {0},
};

const char *footprint_count_name(enum footprint_count count)
{
    return footprint_metrics[count].name;
}

int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count)
{
    const uint64_t values[] = {footprint->data_blocks, footprint->data_pages,
                               footprint->instruction_blocks, footprint->instruction_pages};
    return (int64_t)MIN(values[count], INT64_MAX);
}

const struct record_footprint *footprint_of(const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->footprint_count; i++)
        if (rank->footprints[i].span == RECORD_SPAN_RUN)
            return &rank->footprints[i];
    return NULL;
}

struct norm footprint_norm(const profile *job, enum footprint_count count)
{
    g_auto(distribution) values = {0};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct record_footprint *footprint = footprint_of(profile_rank_at(job, i));
        if (footprint)
            distribution_add(&values, footprint_value(footprint, count), 1);
    }
    long double usual = distribution_median(&values, MIDDLE_LOWER);
    return (struct norm){
        .usual = usual,
        .scatter = MAX(ODD_DEVIATIONS * distribution_deviation(&values, usual, MIDDLE_LOWER),
                       LEAST_SHARE * (double)usual),
        .least_gap = LEAST_GAP};
}
