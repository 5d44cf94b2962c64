#include "graphs/analysis/outliers/outliers.h"

#include "graphs/analysis/footprint/footprint.h"
#include "graphs/analysis/sharing/sharing.h"
#include "graphs/analysis/waste/waste.h"

enum { SMALLEST_CLASS = 3 };

/* Where values scatter, an outlier lies this far from the median, by each of these measures. */
#define LEAST_DEVIATIONS 7.5 /* median deviations: five standard ones, if the scatter is normal */
#define LEAST_SHARE_OF_USUAL 0.5
#define LEAST_SHARE_OF_TOTAL 0.05
#define LEAST_DURATION_NS 1e7
#define LEAST_VARIANCES 25 /* of a count of random events, whose variance is the count */

struct search {
    const profile *job;
    const rankset *shown;
    const struct profile_metric *metric;
    double total; /* of the metric, for the mean rank */
    GArray *found;
};

struct norm {
    int64_t usual;
    double deviation;
    bool is_exact; /* most ranks have just that value, and not by chance */
};

static double distance(int64_t a, int64_t b)
{
    return ABS((double)a - (double)b);
}

static bool stands_out(const struct search *search, const struct norm *norm, int64_t value)
{
    double gap = distance(value, norm->usual);
    if (norm->is_exact)
        return value != norm->usual;
    if (gap <= LEAST_DEVIATIONS * norm->deviation || gap < LEAST_SHARE_OF_TOTAL * search->total ||
        gap < LEAST_SHARE_OF_USUAL * (double)norm->usual)
        return false;
    if (search->metric->unit == RECORD_UNIT_DURATION)
        return gap >= LEAST_DURATION_NS;
    return !search->metric->depends_on_timing ||
           gap * gap >= LEAST_VARIANCES * (double)MAX(value, norm->usual);
}

/* False if all members have the same value. */
static bool find_norm(const struct search *search, const GArray *members, const int64_t *values,
                      struct norm *norm)
{
    g_autofree int64_t *sample = g_new(int64_t, members->len);
    bool varies = false;
    for (guint i = 0; i < members->len; i++) {
        sample[i] = values[g_array_index(members, size_t, i)];
        varies |= sample[i] != sample[0];
    }
    if (!varies)
        return false;
    norm->usual = values_median(sample, members->len);
    size_t others = 0;
    for (guint i = 0; i < members->len; i++) {
        others += sample[i] != norm->usual;
        sample[i] = (int64_t)MIN(distance(sample[i], norm->usual), 0x1p62);
    }
    norm->deviation = (double)values_median(sample, members->len);
    norm->is_exact = !search->metric->depends_on_timing && others <= MAX(members->len / 4, 1);
    return true;
}

static void add_side(const struct search *search, const struct report_site *site,
                     const GArray *members, const int64_t *values, const struct norm *norm,
                     bool above)
{
    g_autoptr(rankset) ranks = rankset_new();
    struct outlier outlier = {search->metric, site, NULL, INT64_MAX, INT64_MIN, norm->usual, 0};
    for (guint i = 0; i < members->len; i++) {
        size_t index = g_array_index(members, size_t, i);
        int32_t rank = profile_rank_at(search->job, index)->header.rank;
        if ((values[index] > norm->usual) != above || !stands_out(search, norm, values[index]) ||
            !rankset_contains(search->shown, rank))
            continue;
        rankset_add(ranks, rank);
        outlier.least = MIN(outlier.least, values[index]);
        outlier.most = MAX(outlier.most, values[index]);
    }
    if (rankset_count(ranks) == 0)
        return;
    outlier.weight =
        distance(above ? outlier.most : outlier.least, norm->usual) / MAX(search->total, 1);
    /* One call more or less is a different course of the program, however small its share. */
    if (norm->is_exact && search->metric->unit == RECORD_UNIT_COUNT)
        outlier.weight += 1.0 / (double)rankset_count(ranks);
    outlier.ranks = g_steal_pointer(&ranks);
    g_array_append_val(search->found, outlier);
}

static void search_site(const struct search *search, const struct report_site *site,
                        const GPtrArray *classes)
{
    bool counts_polls =
        search->metric->unit != RECORD_UNIT_DURATION && profile_path_polls(search->job, site->path);
    /* The time of an MPI call says the same as its samples, and exactly. */
    bool repeats_time =
        site->frame->kind == PROFILE_FRAME_CALL && g_str_equal(search->metric->name, "samples");
    if (counts_polls || repeats_time || site_starts_or_ends(site))
        return;
    g_autofree int64_t *values = site_values(search->job, site, search->metric);
    for (guint c = 0; values && c < classes->len; c++) {
        const GArray *members = ((const struct rank_class *)classes->pdata[c])->members;
        struct norm norm;
        if (members->len < SMALLEST_CLASS || !find_norm(search, members, values, &norm))
            continue;
        add_side(search, site, members, values, &norm, true);
        add_side(search, site, members, values, &norm, false);
    }
}

static double mean_total(const profile *job, const struct profile_metric *metric)
{
    double total = 0;
    for (size_t s = 0; s < profile_series_count(metric); s++) {
        const struct profile_series *series = profile_series_at(metric, s);
        for (const struct profile_run *run = series->runs; run < series->runs + series->run_count;
             run++)
            total += (double)run->value * ((double)run->last - run->first + 1);
    }
    return total / (double)profile_rank_count(job);
}

static int compare_outliers(const void *first, const void *second)
{
    const struct outlier *a = first, *b = second;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void clear_outlier(void *outlier)
{
    rankset_free(((struct outlier *)outlier)->ranks);
}

GArray *outliers_find(const profile *job, const GArray *sites, const GPtrArray *classes,
                      const rankset *shown, int64_t run_ns)
{
    GArray *found = g_array_new(false, false, sizeof(struct outlier));
    g_array_set_clear_func(found, clear_outlier);
    for (size_t m = 0; m < profile_metric_count(job); m++) {
        const struct profile_metric *metric = profile_metric_at(job, m);
        if (metric->unit == RECORD_UNIT_MOMENT || waste_owns_metric(metric) ||
            footprint_owns_metric(metric) || sharing_owns_metric(metric))
            continue;
        double total =
            metric->unit == RECORD_UNIT_DURATION ? (double)run_ns : mean_total(job, metric);
        struct search search = {job, shown, metric, total, found};
        for (guint s = 0; s < sites->len; s++)
            search_site(&search, &g_array_index(sites, struct report_site, s), classes);
    }
    g_array_sort(found, compare_outliers);
    return found;
}
