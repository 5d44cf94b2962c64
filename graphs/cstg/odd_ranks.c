#include "graphs/cstg/odd_ranks.h"

#include "graphs/base/statistics.h"
#include "graphs/cstg/noise.h"
#include "graphs/cstg/roles.h"

#include <math.h>

/* A rank on a face of a three-dimensional domain lacks one neighbour of six. */
#define FAR_SHARE 0.15

/* Of samples: so many times the usual number is far, and a rank hardly misses so many by chance. */
enum { FAR_FACTOR = 10, UNMISSABLE_SAMPLES = 10 };

static void odd_ranks_free(void *pointer)
{
    odd_ranks *odd = pointer;
    if (odd)
        rankset_free(odd->ranks);
    g_free(odd);
}

/* Fills an empty tally with what each rank did by itself, and with 0 for those that did nothing. */
static void take_own_part(const cstg *graph, const struct cstg_edge *edge, struct tally *own)
{
    /* Waiting can be taken out of a sum only. */
    if ((graph->metric.combine != RECORD_COMBINE_SUM && edge->waiting.has_total) ||
        !tally_subtract(own, &edge->weight, &edge->waiting))
        tally_clear(own);
    size_t count;
    const struct rank_range *ranges = rankset_ranges(graph->ranks, &count);
    for (size_t i = 0; i < count; i++)
        tally_add_run(own, (struct profile_run){ranges[i].first, ranges[i].last, 0},
                      RECORD_COMBINE_SUM);
    tally_settle(own, RECORD_COMBINE_SUM);
}

static int64_t usual_value(const struct profile_run *runs, size_t count, enum middle middle)
{
    g_auto(distribution) values = {0};
    for (size_t i = 0; i < count; i++)
        distribution_add(&values, runs[i].value, (int64_t)runs[i].last - runs[i].first + 1);
    return (int64_t)distribution_median(&values, middle);
}

static struct deviation find_deviation(const cstg *graph, const struct tally *own)
{
    size_t count;
    const struct profile_run *runs = tally_runs(own, &count);
    struct deviation found = {graph->is_diff ? 0 : usual_value(runs, count, MIDDLE_LOWER),
                              rankset_new(), rankset_new(), rankset_new(), 0};
    bool is_sampled = graph->metric.depends_on_timing;
    double usual = (double)found.usual, grain = noise_grain(&graph->metric);
    for (const struct profile_run *run = runs; count--; run++) {
        double value = (double)run->value;
        if (is_sampled && run->value == 0 && usual >= UNMISSABLE_SAMPLES * grain)
            rankset_add_range(found.absent, run->first, run->last);
        if (is_sampled ? !samples_exceed(value / grain, usual / grain) : run->value == found.usual)
            continue;
        rankset_add_range(found.ranks, run->first, run->last);
        if (is_sampled ? value > FAR_FACTOR * usual
                       : fabs(value - usual) >= FAR_SHARE * fabs(usual))
            rankset_add_range(found.far, run->first, run->last);
        if (fabs(value - usual) > fabs(found.gap))
            found.gap = value - usual;
    }
    return found;
}

/* In a diff of samples: the ranks that have far more in the longer run, where their peers do not.
 * That shows work which moved from rank to rank, though the sum is the same. */
static struct deviation find_growth(const cstg *graph, const struct cstg_edge *edge,
                                    const struct tally *own, bool is_first_longer)
{
    size_t count;
    const struct profile_run *runs = tally_runs(own, &count);
    struct deviation found = {
        .usual = usual_value(runs, count, is_first_longer ? MIDDLE_LOWER : MIDDLE_UPPER),
        .ranks = rankset_new()};
    double grain = noise_grain(&graph->metric), unit = is_first_longer ? grain : -grain;
    double both_runs = (fabs((double)edge->first_weight) + fabs((double)edge->second_weight)) /
                       grain / (double)rankset_count(graph->ranks);
    for (const struct profile_run *run = runs; count--; run++) {
        double growth = (double)run->value / unit;
        if (growth >= UNMISSABLE_SAMPLES &&
            samples_exceed(both_runs + growth - (double)found.usual / unit, both_runs))
            rankset_add_range(found.ranks, run->first, run->last);
    }
    return found;
}

/* Unless it clearly has, the second run is taken for the slow one. */
static bool has_more_in_first(const cstg *diff)
{
    double first = 0, second = 0;
    for (guint i = 0; i < diff->edges->len; i++) {
        const struct cstg_edge *edge = diff->edges->pdata[i];
        first += (double)edge->first_weight;
        second += (double)edge->second_weight;
    }
    double weight = (double)MAX(diff->metric.sample_weight, 1);
    return samples_exceed(first / weight, second / weight);
}

static odd_ranks *odd_ranks_new(const struct tally *own, const struct deviation *found)
{
    odd_ranks *odd = g_new(odd_ranks, 1);
    *odd = (odd_ranks){rankset_copy(found->ranks), INT64_MAX, INT64_MIN, found->usual};
    size_t count;
    for (const struct profile_run *run = tally_runs(own, &count); count--; run++) {
        int rank = rankset_next(odd->ranks, run->first - 1);
        if (rank >= 0 && rank <= run->last) {
            odd->least = MIN(odd->least, run->value);
            odd->most = MAX(odd->most, run->value);
        }
    }
    return odd;
}

GPtrArray *odd_ranks_find(const cstg *graph)
{
    guint count = graph->edges->len;
    GPtrArray *odd = g_ptr_array_new_with_free_func(odd_ranks_free);
    g_ptr_array_set_size(odd, (int)count);
    bool is_sampled = graph->metric.depends_on_timing;
    if (!graph->ranks || (is_sampled && !noise_is_sampled(&graph->metric)))
        return odd;
    g_autofree struct deviation *found = g_new(struct deviation, count + 1);
    bool is_first_longer = has_more_in_first(graph);
    for (guint i = 0; i < count; i++) {
        struct tally own = {0};
        take_own_part(graph, graph->edges->pdata[i], &own);
        found[i] = graph->is_diff && is_sampled
                       ? find_growth(graph, graph->edges->pdata[i], &own, is_first_longer)
                       : find_deviation(graph, &own);
        tally_clear(&own);
    }
    int64_t ranks = (int64_t)rankset_count(graph->ranks);
    if (!graph->is_diff)
        roles_excuse(graph, found);
    for (guint i = 0; i < count; i++) {
        struct tally own = {0};
        if (ranks > 1 && ranks_are_few((int64_t)rankset_count(found[i].ranks), ranks)) {
            take_own_part(graph, graph->edges->pdata[i], &own);
            odd->pdata[i] = odd_ranks_new(&own, &found[i]);
        }
        tally_clear(&own);
        rankset_free(found[i].ranks);
        rankset_free(found[i].far);
        rankset_free(found[i].absent);
    }
    return odd;
}
