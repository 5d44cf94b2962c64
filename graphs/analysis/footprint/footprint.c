#include "graphs/analysis/footprint/footprint.h"

#include "graphs/base/statistics.h"

/* An odd rank lies this far from the median, by each of these measures. Of two ranks, the larger is
 * named. */
#define LEAST_SHARE 0.1
enum { LEAST_GAP = 32 };

const struct owned_metric footprint_metrics[] = {
    {"data_blocks", METRIC_OWNED},
    {"data_pages", METRIC_OWNED},
    {"instruction_blocks", METRIC_OWNED},
    {"instruction_pages", METRIC_OWNED},
    {0},
};

int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count)
{
    const uint64_t values[] = {footprint->data_blocks, footprint->data_pages,
                               footprint->instruction_blocks, footprint->instruction_pages};
    return value_bounded(values[count]);
}

const struct record_footprint *footprint_of(const struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->common->footprint_count; i++)
        if (rank->common->footprints[i].span == RECORD_SPAN_RUN)
            return &rank->common->footprints[i];
    return NULL;
}

static struct norm footprint_norm(const profile *job, enum footprint_count count)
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

void *footprints_new(const report *found)
{
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(struct rank_footprint));
    for (guint i = 0; i < found->records->len; i++) {
        const struct profile_rank *rank = found->records->pdata[i];
        struct rank_footprint own = {.rank = rank, .whole = footprint_of(rank)};
        if (own.whole)
            g_array_append_val(ranks, own);
    }
    if (ranks->len == 0)
        return NULL;
    footprints *all = g_new(footprints, 1);
    for (size_t count = 0; count < FOOTPRINT_COUNTS; count++) {
        struct norm norm = footprint_norm(found->job, count);
        all->usual[count] = (int64_t)norm.usual;
        /* Ranks that were caught midway differ merely by how far each had come. */
        for (guint i = 0; found->is_finished && i < ranks->len; i++) {
            struct rank_footprint *own = &g_array_index(ranks, struct rank_footprint, i);
            own->is_odd[count] = norm_is_odd(&norm, footprint_value(own->whole, count));
        }
    }
    all->ranks = g_steal_pointer(&ranks);
    return all;
}

void footprints_free(footprints *all)
{
    if (all)
        g_array_unref(all->ranks);
    g_free(all);
}
