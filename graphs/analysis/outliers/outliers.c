/* Ranks that stand out from their class at some site, on any metric. What counts as standing out
 * follows from the metric's declaration alone. An exact count must also be odd in the job's graph,
 * which tells a rank's role from a fault. */
#include "graphs/analysis/classes/classes.h"
#include "graphs/analysis/costs/costs.h"
#include "graphs/base/statistics.h"
#include "graphs/cstg/names.h"
#include "graphs/cstg/noise.h"
#include "graphs/cstg/odd_ranks.h"
#include "graphs/cstg/read.h"
#include "graphs/model/sites.h"
#include "graphs/render/sections.h"

struct outlier {
    const struct profile_metric *metric;
    const struct report_site *site;
    rankset *ranks; /* all above `usual`, or all below */
    int64_t least;
    int64_t most;
    int64_t usual; /* the class's median */
    double weight;
};

enum { SMALLEST_CLASS = 3 };

/* Where values scatter, an outlier lies this far from the median, by each of these measures. */
#define LEAST_SHARE_OF_USUAL 0.5
#define LEAST_SHARE_OF_TOTAL 0.05
#define LEAST_DURATION_NS 1e8

struct search {
    const profile *job;
    const rankset *shown;
    const struct profile_metric *metric;
    double total; /* of the metric, for the mean rank */
    double grain;
    GArray *found;
    GHashTable *odd_edges; /* an edge_key() -> a rankset; NULL until it is needed */
};

static char *edge_key(const char *caller, const char *callee)
{
    return g_strconcat(caller, "\n", callee, NULL);
}

static GHashTable *find_odd_edges(const profile *job, const struct profile_metric *metric)
{
    GHashTable *edges =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)rankset_free);
    g_autoptr(cstg) graph = cstg_from_profile(job, metric->name, CSTG_NODES_FUNCTIONS, NULL);
    g_autoptr(GPtrArray) odd = graph ? odd_ranks_find(graph) : NULL;
    for (guint i = 0; odd && i < odd->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        if (odd->pdata[i])
            g_hash_table_insert(edges, edge_key(edge->caller->name, edge->callee->name),
                                rankset_copy(((const odd_ranks *)odd->pdata[i])->ranks));
    }
    return edges;
}

/* The ranks that are odd on an edge into the site. */
static rankset *find_odd_in_graph(struct search *search, const struct report_site *site)
{
    if (!search->odd_edges)
        search->odd_edges = find_odd_edges(search->job, search->metric);
    rankset *ranks = rankset_new();
    for (guint i = 0; i < site->paths->len; i++) {
        const struct profile_path *path =
            profile_path_at(search->job, g_array_index(site->paths, profile_path_id, i));
        const struct profile_frame *above = profile_path_at(search->job, path->parent)->frame;
        if (!above) {
            rankset_add_all(ranks, search->shown);
            continue;
        }
        g_autofree char *caller = node_name_from_frame(above, CSTG_NODES_FUNCTIONS);
        g_autofree char *callee = node_name_from_frame(path->frame, CSTG_NODES_FUNCTIONS);
        g_autofree char *key = edge_key(caller, callee);
        const rankset *odd = g_hash_table_lookup(search->odd_edges, key);
        if (odd)
            rankset_add_all(ranks, odd);
    }
    return ranks;
}

/* If the metric does not depend on timing and at most a quarter of the class (or one rank)
 * deviates, any difference counts. False if none is odd. */
static bool find_norm(const struct search *search, const GArray *members, const int64_t *values,
                      struct norm *norm)
{
    bool is_time = search->metric->unit == RECORD_UNIT_DURATION;
    double least_gap = MAX(LEAST_SHARE_OF_TOTAL * search->total, is_time ? LEAST_DURATION_NS : 0);
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (guint i = 0; i < members->len; i++) {
        least = MIN(least, values[g_array_index(members, size_t, i)]);
        most = MAX(most, values[g_array_index(members, size_t, i)]);
    }
    if (least == most ||
        (search->metric->depends_on_timing && (double)((long double)most - least) < least_gap))
        return false;
    g_auto(distribution) all = {0};
    for (guint i = 0; i < members->len; i++)
        distribution_add(&all, values[g_array_index(members, size_t, i)], 1);
    *norm = (struct norm){.usual = distribution_median(&all, MIDDLE_UPPER)};
    int64_t others = 0, usual = (int64_t)norm->usual;
    for (guint i = 0; i < members->len; i++)
        others += values[g_array_index(members, size_t, i)] != usual;
    if (search->metric->depends_on_timing || !ranks_are_few(others, all.ranks)) {
        norm->scatter = ODD_DEVIATIONS * distribution_deviation(&all, norm->usual, MIDDLE_UPPER);
        norm->least_gap = least_gap;
        norm->least_share = LEAST_SHARE_OF_USUAL;
        norm->grain = search->metric->depends_on_timing && !is_time ? search->grain : 0;
    }
    return norm_is_odd(norm, least) || norm_is_odd(norm, most);
}

static void add_side(const struct search *search, const struct report_site *site,
                     const GArray *members, const int64_t *values, const struct norm *norm,
                     const rankset *eligible, bool above)
{
    g_autoptr(rankset) ranks = rankset_new();
    int64_t usual = (int64_t)norm->usual;
    struct outlier outlier = {search->metric, site, NULL, INT64_MAX, INT64_MIN, usual, 0};
    for (guint i = 0; i < members->len; i++) {
        size_t index = g_array_index(members, size_t, i);
        if ((values[index] > usual) != above || !norm_is_odd(norm, values[index]))
            continue;
        int32_t rank = profile_rank_at(search->job, index)->header.rank;
        if (!rankset_contains(search->shown, rank) || !rankset_contains(eligible, rank))
            continue;
        rankset_add(ranks, rank);
        outlier.least = MIN(outlier.least, values[index]);
        outlier.most = MAX(outlier.most, values[index]);
    }
    if (rankset_count(ranks) == 0)
        return;
    outlier.weight =
        ABS((double)(above ? outlier.most : outlier.least) - (double)usual) / MAX(search->total, 1);
    /* One call more or less is a different course of the program, however small its share. */
    bool is_exact = norm->least_share == 0; /* find_norm() has set no bars */
    if (is_exact && search->metric->unit == RECORD_UNIT_COUNT)
        outlier.weight += 1.0 / (double)rankset_count(ranks);
    outlier.ranks = g_steal_pointer(&ranks);
    g_array_append_val(search->found, outlier);
}

static void search_site(struct search *search, const struct report_site *site,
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
    g_autoptr(rankset) odd = NULL;
    for (guint c = 0; values && c < classes->len; c++) {
        const GArray *members = ((const struct rank_class *)classes->pdata[c])->members;
        struct norm norm;
        if (members->len < SMALLEST_CLASS || !find_norm(search, members, values, &norm))
            continue;
        if (!odd && !search->metric->depends_on_timing)
            odd = find_odd_in_graph(search, site);
        add_side(search, site, members, values, &norm, odd ? odd : search->shown, true);
        add_side(search, site, members, values, &norm, odd ? odd : search->shown, false);
    }
}

static double mean_total(const profile *job, const struct profile_metric *metric)
{
    double total = 0;
    for (size_t s = 0; s < profile_series_count(metric); s++) {
        const struct profile_series *series = profile_series_at(metric, s);
        for (size_t r = 0; r < series->run_count; r++) {
            struct profile_run run = profile_series_run(series, r);
            total += (double)run.value * ((double)run.last - run.first + 1);
        }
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

/* A GArray of struct outlier, the weightiest first. */
static void *compute(const report *whole)
{
    const profile *job = whole->job;
    const GPtrArray *classes = report_result(whole, &classes_analysis);
    const mpi_costs *costs = report_result(whole, &costs_analysis);
    if (!classes)
        return NULL;
    GArray *found = g_array_new(false, false, sizeof(struct outlier));
    g_array_set_clear_func(found, clear_outlier);
    for (size_t m = 0; m < profile_metric_count(job); m++) {
        const struct profile_metric *metric = profile_metric_at(job, m);
        if (metric->unit == RECORD_UNIT_MOMENT || metric_use(metric) != METRIC_GENERAL)
            continue;
        double total =
            metric->unit == RECORD_UNIT_DURATION ? (double)costs->run_ns : mean_total(job, metric);
        struct search search = {job,   whole->shown, metric, total, noise_grain_in(job, metric),
                                found, NULL};
        for (guint s = 0; s < whole->sites->len; s++)
            search_site(&search, &g_array_index(whole->sites, struct report_site, s), classes);
        g_clear_pointer(&search.odd_edges, g_hash_table_unref);
    }
    g_array_sort(found, compare_outliers);
    return found;
}

static void describe(struct table_row *row, const void *item)
{
    const struct outlier *outlier = item;
    enum record_unit unit = outlier->metric->unit;
    table_ranks(row, "ranks", "Ranks", outlier->ranks);
    table_text(row, "metric", "Metric", outlier->metric->name);
    table_text(row, NULL, "Theirs",
               page_format(row->out, "%s, usually %s",
                           section_range(row->out, unit, outlier->least, outlier->most),
                           section_amount(row->out, unit, outlier->usual)));
    table_site(row, "site", "Site", outlier->site->path);
    table_amount(row, "least", NULL, unit, outlier->least);
    table_amount(row, "most", NULL, unit, outlier->most);
    table_amount(row, "usual", NULL, unit, outlier->usual);
}

static const struct table table = {
    .key = "outliers",
    .heading = "Ranks that differ from others with the same paths (this may be normal)",
    .thing = "difference",
    .usual_rows = 8,
    .describe = describe,
};

const struct analysis outliers_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)g_array_unref,
    .computes_ahead = true,
    .table = &table,
};
