#include "graphs/cstg/odd_ranks.h"

#include "graphs/base/noise.h"

void odd_ranks_free(odd_ranks *odd)
{
    if (!odd)
        return;
    rankset_free(odd->ranks);
    g_free(odd);
}

static int64_t run_length(const struct profile_run *run)
{
    return (int64_t)run->last - run->first + 1;
}

/* The value of most ranks, if there is such a value: a majority vote, by whole runs. */
static int64_t vote(const struct profile_run *runs, size_t count, int64_t rank_count)
{
    int64_t leader = 0, lead = rank_count;
    for (size_t i = 0; i < count; i++)
        lead -= run_length(&runs[i]);
    for (size_t i = 0; i < count; i++) {
        lead += runs[i].value == leader ? run_length(&runs[i]) : -run_length(&runs[i]);
        if (lead < 0) {
            leader = runs[i].value;
            lead = -lead;
        }
    }
    return leader;
}

static void note_value(odd_ranks *odd, int64_t value)
{
    odd->least = MIN(odd->least, value);
    odd->most = MAX(odd->most, value);
}

static odd_ranks *find_in(const cstg *graph, const struct tally *steady, int64_t rank_count)
{
    size_t count;
    const struct profile_run *runs = tally_runs(steady, &count);
    int64_t usual = graph->is_diff ? 0 : vote(runs, count, rank_count);
    int64_t differing = usual == 0 ? 0 : rank_count;
    for (size_t i = 0; i < count; i++)
        differing += run_length(&runs[i]) * ((runs[i].value != usual) - (usual != 0));
    if (differing <= 0 || differing > MAX(1, rank_count / 4))
        return NULL;

    odd_ranks *odd = g_new(odd_ranks, 1);
    *odd = (odd_ranks){rankset_new(), INT64_MAX, INT64_MIN, usual};
    g_autoptr(rankset) present = rankset_new();
    for (size_t i = 0; i < count; i++) {
        rankset_add_range(present, runs[i].first, runs[i].last);
        if (runs[i].value != usual) {
            rankset_add_range(odd->ranks, runs[i].first, runs[i].last);
            note_value(odd, runs[i].value);
        }
    }
    if (usual != 0 && (int64_t)rankset_count(present) < rank_count) {
        g_autoptr(rankset) absent = rankset_difference(graph->ranks, present);
        rankset_add_all(odd->ranks, absent);
        note_value(odd, 0);
    }
    return odd;
}

static int by_falling_value(const void *first, const void *second)
{
    const struct profile_run *a = first, *b = second;
    return (a->value < b->value) - (a->value > b->value);
}

/* The lower median; ranks in no run have 0. */
static int64_t median(const struct profile_run *runs, size_t count, int64_t rank_count)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof *runs);
    g_array_sort(g_array_append_vals(sorted, runs, count), by_falling_value);
    int64_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        const struct profile_run *run = &g_array_index(sorted, struct profile_run, i);
        if ((passed += run_length(run)) > rank_count / 2)
            return run->value;
    }
    return 0;
}

static odd_ranks *find_in_samples(const struct tally *weight, int64_t rank_count)
{
    size_t count;
    const struct profile_run *runs = tally_runs(weight, &count);
    odd_ranks *odd = g_new(odd_ranks, 1);
    *odd = (odd_ranks){rankset_new(), INT64_MAX, INT64_MIN, median(runs, count, rank_count)};
    for (size_t i = 0; i < count; i++) {
        if (noise_is_exceeded((double)runs[i].value, (double)odd->usual)) {
            rankset_add_range(odd->ranks, runs[i].first, runs[i].last);
            note_value(odd, runs[i].value);
        }
    }
    int64_t differing = (int64_t)rankset_count(odd->ranks);
    if (differing == 0 || differing > MAX(1, rank_count / 4))
        g_clear_pointer(&odd, odd_ranks_free);
    return odd;
}

odd_ranks *odd_ranks_find(const cstg *graph, const struct cstg_edge *edge)
{
    int64_t rank_count = graph->ranks ? (int64_t)rankset_count(graph->ranks) : 0;
    if (rank_count >= 3 && !graph->is_diff && g_strcmp0(graph->metric.name, "samples") == 0)
        return find_in_samples(&edge->weight, rank_count);
    if (rank_count < (graph->is_diff ? 2 : 3) || graph->metric.depends_on_timing)
        return NULL;
    /* Polling can be taken out of a sum only. */
    if (graph->metric.combine != RECORD_COMBINE_SUM && edge->polls.has_total)
        return NULL;
    struct tally steady = {0};
    odd_ranks *odd = NULL;
    if (tally_subtract(&steady, &edge->weight, &edge->polls))
        odd = find_in(graph, &steady, rank_count);
    tally_clear(&steady);
    return odd;
}
