#include "graphs/analysis/samples/samples.h"

#include <string.h>

#include "graphs/base/statistics.h"
#include "graphs/model/span_metrics.h"

#define METRIC "samples"

struct sample_scale sample_scale_of(const profile *job)
{
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        struct record_sampling sampling = rank->header.sampling;
        if (sampling.period && sampling.kind == RECORD_SAMPLES_EVENT)
            return (struct sample_scale){RECORD_UNIT_COUNT, (double)sampling.period,
                                         profile_rank_setting(rank, "ODDRANK_SAMPLE"), 1};
        if (sampling.period)
            return (struct sample_scale){RECORD_UNIT_DURATION, (double)sampling.period, NULL,
                                         sample_weight_of(job)};
    }
    return (struct sample_scale){RECORD_UNIT_COUNT, 1, NULL, 1};
}

int64_t *samples_of_work(const profile *job, const struct report_site *site)
{
    if (site->frame->kind == PROFILE_FRAME_CALL || site->frame->traits & FRAME_OPENMP)
        return NULL;
    return site_values(job, site, profile_find_metric(job, METRIC));
}

profile_path_id samples_busiest_path(const profile *job, const struct report_site *site,
                                     int32_t rank)
{
    const struct profile_metric *metric = profile_find_metric(job, METRIC);
    profile_path_id busiest = site->path;
    int64_t most = 0;
    for (guint i = 0; i < site->paths->len; i++) {
        profile_path_id path = g_array_index(site->paths, profile_path_id, i);
        int64_t value = profile_series_value(profile_find_series(metric, path, PROFILE_ROOT), rank);
        if (value > most) {
            most = value;
            busiest = path;
        }
    }
    return busiest;
}

/* ---- Functions ---- */

struct tallied_function {
    struct hot_function public;
    int64_t most_on_a_frame;
    size_t times_on_stack;
};

struct counts {
    const profile *job;
    int64_t *own;        /* by path */
    int64_t *below;      /* by path, with `own` */
    int64_t *on_frame;   /* by frame */
    GHashTable *by_name; /* of struct tallied_function */
};

static void enter(const struct counts *counts, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(counts->job, path)->frame;
    struct tallied_function *function = g_hash_table_lookup(counts->by_name, frame->routine);
    if (!function) {
        function = g_new0(struct tallied_function, 1);
        function->public.frame = frame;
        g_hash_table_insert(counts->by_name, (char *)frame->routine, function);
    }
    values_add(&function->public.self, counts->own[path]);
    /* A recursive function counts once. */
    if (function->times_on_stack++ == 0)
        values_add(&function->public.with_callees, counts->below[path]);
    values_add(&counts->on_frame[frame->index], counts->own[path]);
    if (counts->on_frame[frame->index] > function->most_on_a_frame) {
        function->most_on_a_frame = counts->on_frame[frame->index];
        function->public.frame = frame;
    }
}

static void walk_tree(const struct counts *counts)
{
    profile_path_id path = profile_path_at(counts->job, PROFILE_ROOT)->first_child;
    while (path != PROFILE_ROOT) {
        enter(counts, path);
        profile_path_id next = profile_path_at(counts->job, path)->first_child;
        while (next == PROFILE_ROOT && path != PROFILE_ROOT) {
            const struct profile_path *left = profile_path_at(counts->job, path);
            struct tallied_function *function =
                g_hash_table_lookup(counts->by_name, left->frame->routine);
            function->times_on_stack--;
            next = left->next_sibling;
            path = left->parent;
        }
        path = next;
    }
}

static int compare_functions(const void *first, const void *second)
{
    const struct hot_function *a = first, *b = second;
    if (a->self != b->self)
        return a->self < b->self ? 1 : -1;
    if (a->with_callees != b->with_callees)
        return a->with_callees < b->with_callees ? 1 : -1;
    return strcmp(a->frame->routine, b->frame->routine);
}

static void count_functions(sample_summary *summary, const profile *job,
                            const struct profile_metric *metric, const rankset *shown)
{
    g_autofree int64_t *own = g_new0(int64_t, profile_path_count(job));
    g_autofree int64_t *below = g_new0(int64_t, profile_path_count(job));
    g_autofree int64_t *on_frame = g_new0(int64_t, profile_frame_count(job) + 1);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (profile_path_id path = profile_path_count(job) - 1; path > PROFILE_ROOT; path--) {
        own[path] = series_sum(profile_find_series(metric, path, PROFILE_ROOT), shown);
        values_add(&below[path], own[path]);
        values_add(&below[profile_path_at(job, path)->parent], below[path]);
    }
    summary->total = below[PROFILE_ROOT];
    walk_tree(&(struct counts){job, own, below, on_frame, by_name});

    GHashTableIter each;
    g_hash_table_iter_init(&each, by_name);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct hot_function *function = value;
        if (function->self > 0 || (function->with_callees > 0 && !function->frame->startup))
            g_array_append_val(summary->functions, *function);
    }
    g_array_sort(summary->functions, compare_functions);
}

/* ---- Slow ranks ---- */

/* How a rank's work compares with that of the ranks that are not slow. */
struct workload {
    int64_t work;
    bool is_slow;
    const struct report_site *site; /* where it has the most samples over theirs */
    int64_t at_site;
    double usual_at_site;
};

/* Returns the median. Of two ranks, the quicker is the measure. */
static int64_t sum_work(const profile *job, const GArray *sites, struct workload *loads)
{
    size_t count = profile_rank_count(job);
    for (guint s = 0; s < sites->len; s++) {
        g_autofree int64_t *values =
            samples_of_work(job, &g_array_index(sites, struct report_site, s));
        for (size_t i = 0; values && i < count; i++)
            values_add(&loads[i].work, values[i]);
    }
    g_auto(distribution) all = {0};
    for (size_t i = 0; i < count; i++)
        distribution_add(&all, loads[i].work, 1);
    return (int64_t)distribution_median(&all, MIDDLE_LOWER);
}

static void weigh_site(const profile *job, const struct report_site *site, struct workload *loads)
{
    g_autofree int64_t *values = samples_of_work(job, site);
    if (!values)
        return;
    double sum = 0, peers = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        sum += loads[i].is_slow ? 0 : (double)values[i];
        peers += !loads[i].is_slow;
    }
    for (size_t i = 0; peers > 0 && i < profile_rank_count(job); i++)
        if ((double)values[i] - sum / peers > (double)loads[i].at_site - loads[i].usual_at_site)
            loads[i] =
                (struct workload){loads[i].work, loads[i].is_slow, site, values[i], sum / peers};
}

static void add_slow_rank(GArray *slow, GHashTable *places, const profile *job, int32_t rank,
                          const struct workload *load)
{
    if (!g_hash_table_contains(places, load->site)) {
        g_hash_table_insert(places, (void *)load->site, GUINT_TO_POINTER(slow->len));
        g_array_append_vals(slow, &(struct slow_ranks){.ranks = rankset_new()}, 1);
    }
    struct slow_ranks *group = &g_array_index(
        slow, struct slow_ranks, GPOINTER_TO_UINT(g_hash_table_lookup(places, load->site)));
    rankset_add(group->ranks, rank);
    if (load->work > group->work)
        *group = (struct slow_ranks){group->ranks,  rank,
                                     load->work,    samples_busiest_path(job, load->site, rank),
                                     load->at_site, load->usual_at_site};
}

static int compare_slow(const void *first, const void *second)
{
    const struct slow_ranks *a = first, *b = second;
    return (a->work < b->work) - (a->work > b->work);
}

static void find_slow(sample_summary *summary, const profile *job, const GArray *sites,
                      const rankset *shown)
{
    size_t count = profile_rank_count(job);
    g_autofree struct workload *loads = g_new0(struct workload, count);
    summary->usual_work = sum_work(job, sites, loads);
    bool has_slow = false;
    for (size_t i = 0; i < count; i++) {
        loads[i].is_slow = samples_exceed((double)loads[i].work / summary->scale.weight,
                                          (double)summary->usual_work / summary->scale.weight);
        has_slow |= loads[i].is_slow;
    }
    for (guint s = 0; has_slow && s < sites->len; s++)
        weigh_site(job, &g_array_index(sites, struct report_site, s), loads);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        int32_t rank = profile_rank_at(job, i)->header.rank;
        if (loads[i].is_slow && loads[i].site && rankset_contains(shown, rank))
            add_slow_rank(summary->slow, places, job, rank, &loads[i]);
    }
    g_array_sort(summary->slow, compare_slow);
}

static void clear_slow(void *slow)
{
    rankset_free(((struct slow_ranks *)slow)->ranks);
}

static int64_t count_taken(const profile *job, const rankset *shown, int64_t total)
{
    uint64_t taken = (uint64_t)MAX(total, 0);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        if (rank->header.sampling.weight <= 1 || !rankset_contains(shown, rank->header.rank))
            continue;
        struct profile_entries tasks = profile_rank_entries(rank, RECORD_TASKS);
        for (size_t t = 0; t < tasks.count; t++)
            taken -= MIN(((const struct record_task *)tasks.start)[t].spared_samples, taken);
    }
    return (int64_t)taken;
}

void *sample_summary_new(const report *found)
{
    const profile *job = found->job;
    const struct profile_metric *metric = profile_find_metric(job, METRIC);
    if (!metric)
        return NULL;
    sample_summary *summary = g_new(sample_summary, 1);
    *summary = (sample_summary){.scale = sample_scale_of(job),
                                .functions = g_array_new(false, false, sizeof(struct hot_function)),
                                .slow = g_array_new(false, false, sizeof(struct slow_ranks))};
    g_array_set_clear_func(summary->slow, clear_slow);
    count_functions(summary, job, metric, found->shown);
    summary->taken = count_taken(job, found->shown, summary->total);
    find_slow(summary, job, found->sites, found->shown);
    if (summary->total <= 0)
        g_clear_pointer(&summary, sample_summary_free);
    return summary;
}

void sample_summary_free(sample_summary *summary)
{
    if (!summary)
        return;
    g_array_unref(summary->functions);
    g_array_unref(summary->slow);
    g_free(summary);
}
