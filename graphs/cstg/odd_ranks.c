#include "graphs/cstg/odd_ranks.h"

#include "graphs/base/statistics.h"
#include "graphs/model/span_metrics.h"

void odd_ranks_free(odd_ranks *odd)
{
    if (!odd)
        return;
    rankset_free(odd->ranks);
    g_free(odd);
}

/* Ranks in no run have 0. */
static int64_t usual_value(const struct profile_run *runs, size_t count, int64_t rank_count)
{
    g_auto(distribution) values = {0};
    for (size_t i = 0; i < count; i++)
        distribution_add(&values, runs[i].value, (int64_t)runs[i].last - runs[i].first + 1);
    distribution_add(&values, 0, rank_count - values.ranks);
    return (int64_t)distribution_median(&values, MIDDLE_LOWER);
}

/* `sample` is the weight of one, or 0 if the values are exact. */
static odd_ranks *find_in(const cstg *graph, const struct tally *values, double sample)
{
    bool are_samples = sample > 0;
    size_t count;
    const struct profile_run *runs = tally_runs(values, &count);
    int64_t rank_count = (int64_t)rankset_count(graph->ranks);
    int64_t usual = graph->is_diff ? 0 : usual_value(runs, count, rank_count);
    odd_ranks *odd = g_new(odd_ranks, 1);
    *odd = (odd_ranks){rankset_new(), INT64_MAX, INT64_MIN, usual};
    g_autoptr(rankset) present = rankset_new();
    for (const struct profile_run *run = runs; count--; run++) {
        rankset_add_range(present, run->first, run->last);
        if (are_samples ? samples_exceed((double)run->value / sample, (double)usual / sample)
                        : run->value != usual) {
            rankset_add_range(odd->ranks, run->first, run->last);
            odd->least = MIN(odd->least, run->value);
            odd->most = MAX(odd->most, run->value);
        }
    }
    g_autoptr(rankset) absent =
        !are_samples && usual ? rankset_difference(graph->ranks, present) : NULL;
    if (absent && rankset_count(absent)) {
        rankset_add_all(odd->ranks, absent);
        odd->least = MIN(odd->least, 0);
        odd->most = MAX(odd->most, 0);
    }
    if (!ranks_are_few((int64_t)rankset_count(odd->ranks), rank_count))
        g_clear_pointer(&odd, odd_ranks_free);
    return odd;
}

odd_ranks *odd_ranks_find(const cstg *graph, const struct cstg_edge *edge)
{
    int64_t rank_count = graph->ranks ? (int64_t)rankset_count(graph->ranks) : 0;
    double sample = g_strcmp0(graph->metric.name, "samples") == 0           ? 1
                    : g_strcmp0(graph->metric.name, SPAN_USUAL_METRIC) == 0 ? SPAN_SAMPLE_NS
                                                                            : 0;
    if (rank_count >= 3 && !graph->is_diff && sample > 0)
        return find_in(graph, &edge->weight, sample);
    if (rank_count < (graph->is_diff ? 2 : 3) || graph->metric.depends_on_timing)
        return NULL;
    /* Polling can be taken out of a sum only. */
    if (graph->metric.combine != RECORD_COMBINE_SUM && edge->polls.has_total)
        return NULL;
    struct tally steady = {0};
    odd_ranks *odd = NULL;
    if (tally_subtract(&steady, &edge->weight, &edge->polls))
        odd = find_in(graph, &steady, 0);
    tally_clear(&steady);
    return odd;
}
