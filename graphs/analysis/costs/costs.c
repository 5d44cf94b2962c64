#include "graphs/analysis/costs/costs.h"

#include "graphs/base/parallel.h"
#include "graphs/base/statistics.h"

/* A late rank waits less than this part of the usual time, and the difference is worth a look. */
#define LATE_RATIO 0.5
#define LEAST_SHARE_OF_RUN 0.02
#define LEAST_DELAY_NS 1e7

struct survey {
    const profile *job;
    const int64_t *totals; /* the time in MPI, for each profile_rank_at() */
    int64_t run_ns;
    const int32_t *shown; /* likewise the rank, or -1 if it is not shown */
    const GArray *sites;
    struct site_cost *costs; /* for each of them; zeros if it has none */
};

static int64_t value_at(const int64_t *values, size_t index)
{
    return values ? values[index] : 0;
}

static int32_t rank_at(const profile *job, size_t index)
{
    return profile_rank_at(job, index)->header.rank;
}

/* `count` includes this rank. */
static void spread_add(struct time_spread *spread, size_t count, int32_t rank, int64_t time)
{
    if (count == 1 || time < spread->least) {
        spread->least = time;
        spread->least_rank = rank;
    }
    if (count == 1 || time > spread->most) {
        spread->most = time;
        spread->most_rank = rank;
    }
    values_add(&spread->total, time);
}

/* Less time means a later arrival only in a call that waits, among ranks that asked the same of it.
 * The parts of a collective may differ in size; a rank at a boundary exchanges less. */
static bool is_comparable(const profile *job, const struct report_site *site, const int64_t *calls,
                          const int64_t *bytes)
{
    uint32_t class = site->frame->call_class;
    if (class != RECORD_CALL_COLLECTIVE && class != RECORD_CALL_WAIT_ALL &&
        class != RECORD_CALL_WAIT_ANY && class != RECORD_CALL_RECEIVE &&
        class != RECORD_CALL_SEND_RECEIVE)
        return false;
    size_t first = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        if (!calls[first])
            first = i;
        bool has_same_bytes = value_at(bytes, i) == value_at(bytes, first);
        if (calls[i] &&
            (calls[i] != calls[first] || (class != RECORD_CALL_COLLECTIVE && !has_same_bytes)))
            return false;
    }
    return true;
}

/* `calls` tells which ranks count; NULL for all. */
static double usual_time(const profile *job, const int64_t *time, const int64_t *calls)
{
    g_auto(distribution) times = {0};
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (!calls || calls[i])
            distribution_add(&times, time[i], 1);
    return (double)distribution_median(&times, MIDDLE_UPPER);
}

/* A rank that came late only because it was kept waiting elsewhere is not to blame: at least half
 * of the delay must be missing from its time in all of MPI. */
static rankset *find_late(const struct survey *survey, const int64_t *time, const int64_t *calls)
{
    rankset *late = rankset_new();
    double least_delay = MAX(LEAST_SHARE_OF_RUN * (double)survey->run_ns, LEAST_DELAY_NS);
    int64_t longest = 0;
    for (size_t i = 0, count = profile_rank_count(survey->job); i < count; i++)
        longest = MAX(longest, time[i]);
    /* Most sites are brief, and not worth the sorting. */
    if ((double)longest < least_delay)
        return late;
    double usual = usual_time(survey->job, time, calls);
    double usual_total = usual_time(survey->job, survey->totals, calls);
    for (size_t i = 0; i < profile_rank_count(survey->job); i++) {
        double delay = usual - (double)time[i];
        if ((!calls || calls[i]) && (double)time[i] < LATE_RATIO * usual && delay >= least_delay &&
            usual_total - (double)survey->totals[i] >= delay / 2)
            rankset_add(late, rank_at(survey->job, i));
    }
    return late;
}

static bool is_counted(const struct report_site *site)
{
    return site->frame->kind == PROFILE_FRAME_CALL && !site_starts_or_ends(site);
}

/* Each rank's time at the sites that `is_chosen`. */
static int64_t *sum_times(const profile *job, const GArray *sites,
                          bool (*is_chosen)(const struct report_site *site))
{
    int64_t *sums = g_new0(int64_t, profile_rank_count(job));
    for (guint s = 0; s < sites->len; s++) {
        const struct report_site *site = &g_array_index(sites, struct report_site, s);
        g_autofree int64_t *time =
            is_chosen(site) ? site_values(job, site, profile_find_metric(job, "time")) : NULL;
        for (size_t i = 0, count = time ? profile_rank_count(job) : 0; i < count; i++)
            values_add(&sums[i], MAX(time[i], 0));
    }
    return sums;
}

static int64_t mean_run_time(const profile *job, const GArray *sites)
{
    g_autofree int64_t *outside = sum_times(job, sites, site_starts_or_ends);
    int64_t total = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        int64_t life = value_bounded(MAX(header->heartbeat, header->ending.when));
        values_add(&total, MAX(life - outside[i], 0));
    }
    return total / (int64_t)MAX(profile_rank_count(job), 1);
}

static void find_cost(void *context, size_t index)
{
    const struct survey *survey = context;
    const struct report_site *site = &g_array_index(survey->sites, struct report_site, index);
    if (!is_counted(site))
        return;
    const profile *job = survey->job;
    g_autofree int64_t *calls = site_values(job, site, profile_find_metric(job, "calls"));
    g_autofree int64_t *bytes = site_values(job, site, profile_find_metric(job, "bytes"));
    g_autofree int64_t *time = site_values(job, site, profile_find_metric(job, "time"));
    struct site_cost cost = {.site = site};
    for (size_t i = 0, count = calls ? profile_rank_count(job) : 0; i < count; i++) {
        if (!calls[i] || survey->shown[i] < 0)
            continue;
        values_add(&cost.calls, calls[i]);
        values_add(&cost.bytes, value_at(bytes, i));
        spread_add(&cost.time, ++cost.rank_count, survey->shown[i], value_at(time, i));
    }
    if (cost.rank_count == 0)
        return;
    cost.time.mean = cost.time.total / (int64_t)cost.rank_count;
    cost.late = time && is_comparable(job, site, calls, bytes) ? find_late(survey, time, calls)
                                                               : rankset_new();
    survey->costs[index] = cost;
}

static int compare_costs(const void *first, const void *second)
{
    const struct site_cost *a = first, *b = second;
    return (a->time.total < b->time.total) - (a->time.total > b->time.total);
}

static void clear_cost(void *cost)
{
    rankset_free(((struct site_cost *)cost)->late);
}

void *mpi_costs_new(const report *found)
{
    const profile *job = found->job;
    const GArray *sites = found->sites;
    mpi_costs *costs = g_new0(mpi_costs, 1);
    costs->sites = g_array_new(false, false, sizeof(struct site_cost));
    g_array_set_clear_func(costs->sites, clear_cost);
    costs->run_ns = mean_run_time(job, sites);
    g_autofree int64_t *totals = sum_times(job, sites, is_counted);
    g_autofree int32_t *shown = g_new(int32_t, profile_rank_count(job));
    for (size_t i = 0; i < profile_rank_count(job); i++)
        shown[i] = rankset_contains(found->shown, rank_at(job, i)) ? rank_at(job, i) : -1;
    g_autofree struct site_cost *of_sites = g_new0(struct site_cost, sites->len);
    struct survey survey = {job, totals, costs->run_ns, shown, sites, of_sites};
    costs->late = find_late(&survey, totals, NULL);
    parallel_for(sites->len, 1 + PARALLEL_RANKS / profile_rank_count(job), find_cost, &survey);
    for (guint s = 0; s < sites->len; s++)
        if (of_sites[s].site)
            g_array_append_val(costs->sites, of_sites[s]);
    g_array_sort(costs->sites, compare_costs);
    size_t count = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (shown[i] >= 0)
            spread_add(&costs->time, ++count, shown[i], totals[i]);
    costs->time.mean = costs->time.total / (int64_t)MAX(count, 1);
    return costs;
}

void mpi_costs_free(mpi_costs *costs)
{
    if (!costs)
        return;
    g_array_unref(costs->sites);
    rankset_free(costs->late);
    g_free(costs);
}
