#include "graphs/analysis/waste/waste.h"

#include <math.h>

#include "graphs/analysis/waste/groups.h"
#include "graphs/analysis/waste/weighting.h"
#include "graphs/base/statistics.h"
#include "graphs/model/pair.h"

#define Z 1.96          /* standard deviations that hold 95% */
#define SPEED_DOUBT 1.8 /* a factor, at 95% */
#define WIDE_MARGIN 0.1
#define USEFUL_MARGIN 0.2 /* fewer samples than the fewest reach it if they all agree */
/* An odd rank lies this far above the median rank, by both measures. */
#define LEAST_ODD_GAP 0.1
#define LEAST_ODD_MARGINS 2

/* A figure needs the fewest, and is rough with less than enough. */
enum { FEWEST_SAMPLES = 10, ENOUGH_SAMPLES = 30, PARTS_OF_A_SAMPLE = 1000 };

/* Where it takes more tries than this for a sample, watchpoints or second accesses are lacking. */
enum { MOST_TRIES_PER_SAMPLE = 8, USUAL_RATE = 100, RATE_FACTOR = 10, HIGHEST_RATE = 10000 };

/* Silent stores that were compared with memory. Their metrics follow those of the kinds. */
enum { SAME_STORES = WASTE_KINDS };

enum column { WASTED, APPROXIMATE, JUDGED, SHARES, SQUARES, TRIES, DOUBTFUL, COLUMNS };

#define METRICS_OF(kind)                                                                           \
    {kind, METRIC_OWNED}, {kind "_approximate", METRIC_OWNED}, {kind "_judged", METRIC_AUXILIARY}, \
        {kind "_shares", METRIC_AUXILIARY}, {kind "_squares", METRIC_AUXILIARY},                   \
        {kind "_tries", METRIC_AUXILIARY},                                                         \
    {                                                                                              \
        kind "_doubtful", METRIC_AUXILIARY                                                         \
    }

/* For each kind, one for each column. */
const struct owned_metric waste_metrics[] = {
    METRICS_OF("dead_stores"),          METRICS_OF("silent_stores"),
    METRICS_OF("silent_loads"),         METRICS_OF("same_stores"),
    {"loop_timings", METRIC_AUXILIARY}, {"loop_steps", METRIC_AUXILIARY},
    {"loop_ns", METRIC_AUXILIARY},      {0}};

struct sums {
    double of[COLUMNS];
};

struct accumulator {
    const profile *job;
    const rankset *shown;
    waste *found;
    weighting *weights;
    struct sums whole;
    struct sums *by_rank;  /* for profile_rank_at(), shown or not */
    GHashTable *by_site;   /* a first path -> struct sums */
    GHashTable *by_pair;   /* a pair of paths -> its index in found->pairs */
    GHashTable *stand_ins; /* a caller and a routine -> the first path that was met there */
};

/* Wilson's interval, for the effective number of samples: half its width, and its middle. */
static double half_width(double p, double n)
{
    return Z * sqrt(n * p * (1 - p) + Z * Z / 4) / (n + Z * Z);
}

static double middle(double p, double n)
{
    return (n * p + Z * Z / 2) / (n + Z * Z);
}

static struct waste_estimate estimate(const struct sums *sums, bool is_sampled)
{
    const double *of = sums->of;
    double p = fraction_of(of[WASTED], of[JUDGED]);
    double n = of[SQUARES] > 0 ? of[SHARES] * of[SHARES] / (PARTS_OF_A_SAMPLE * of[SQUARES]) : 0;
    double margin = is_sampled ? half_width(p, n) : 0;
    bool is_known = of[JUDGED] > 0 && (n >= FEWEST_SAMPLES || margin <= USEFUL_MARGIN);
    return (struct waste_estimate){is_known, p, fraction_of(of[APPROXIMATE], of[JUDGED]), margin,
                                   n};
}

static double doubtful_fraction(const struct sums *sums)
{
    return fraction_of(sums->of[DOUBTFUL], sums->of[DOUBTFUL] + sums->of[JUDGED]);
}

/* The doubtful stores are no fair sample: all of them may be wasted, or none. Their own weight is
 * in doubt too, as any code's speed is. */
static void allow_for_doubtful(struct waste_estimate *found, const struct sums *sums)
{
    const double most = SPEED_DOUBT * sums->of[DOUBTFUL];
    const double reach =
        fraction_of(most, most + sums->of[JUDGED]) * MAX(found->fraction, 1 - found->fraction);
    found->margin = MIN(found->margin + reach, 1);
}

/* Without lines, a place is a whole function. */
static struct waste_estimate estimate_site(const struct accumulator *accumulator,
                                           const struct sums *sums, bool is_function)
{
    struct waste_estimate found = estimate(sums, accumulator->found->is_sampled);
    if (is_function && accumulator->found->has_speeds)
        found.margin = hypot(found.margin, weighting_margin_of_function(found.fraction));
    allow_for_doubtful(&found, sums);
    return found;
}

static bool lacks_line(const profile *job, profile_path_id place)
{
    const struct profile_frame *frame = profile_path_at(job, place)->frame;
    return frame && !frame->line;
}

/* One path for all instructions of a function that has no lines, or none that the user could
 * change, such as memset. */
static profile_path_id stand_in(const struct accumulator *accumulator, profile_path_id id)
{
    const struct profile_path *path = profile_path_at(accumulator->job, id);
    if (!path->frame || (path->frame->file && !frame_is_system(path->frame)))
        return id;
    void *key = pair_key(path->parent, g_quark_from_string(path->frame->routine));
    if (!g_hash_table_contains(accumulator->stand_ins, key))
        g_hash_table_insert(accumulator->stand_ins, key, GUINT_TO_POINTER(id));
    return GPOINTER_TO_UINT(g_hash_table_lookup(accumulator->stand_ins, key));
}

static struct sums *site_at(const struct accumulator *accumulator, profile_path_id first)
{
    if (!g_hash_table_contains(accumulator->by_site, GUINT_TO_POINTER(first)))
        g_hash_table_insert(accumulator->by_site, GUINT_TO_POINTER(first), g_new0(struct sums, 1));
    return g_hash_table_lookup(accumulator->by_site, GUINT_TO_POINTER(first));
}

static struct waste_pair *pair_at(const struct accumulator *accumulator, profile_path_id first,
                                  profile_path_id second)
{
    GArray *pairs = accumulator->found->pairs;
    void *key = pair_key(first, second);
    if (!g_hash_table_contains(accumulator->by_pair, key)) {
        g_hash_table_insert(accumulator->by_pair, key, GUINT_TO_POINTER(pairs->len));
        g_array_append_vals(pairs, &(struct waste_pair){.first = first, .second = second}, 1);
    }
    return &g_array_index(pairs, struct waste_pair,
                          GPOINTER_TO_UINT(g_hash_table_lookup(accumulator->by_pair, key)));
}

/* A pair's shares are amounts until finish_pairs(). */
static void add_series(struct accumulator *accumulator, enum column column,
                       const struct profile_series *series)
{
    double factor = column == TRIES ? 1 : weighting_factor(accumulator->weights, series->path);
    if (column == SQUARES)
        factor *= factor;
    for (size_t r = 0; r < series->run_count; r++) {
        struct profile_run run = profile_series_run(series, r);
        struct sums *of_rank = accumulator->by_rank + run_first_index(accumulator->job, run);
        for (int64_t rank = run.first; rank <= run.last; rank++)
            of_rank++->of[column] += factor * (double)run.value;
    }
    double value = (double)series_sum(series, accumulator->shown);
    if (value <= 0)
        return;
    profile_path_id first = stand_in(accumulator, series->path);
    accumulator->whole.of[column] += factor * value;
    site_at(accumulator, first)->of[column] += factor * value;
    weighting_add(accumulator->weights, series->path, column == WASTED ? factor * value : 0,
                  column == JUDGED ? factor * value : 0);
    if (column == WASTED)
        pair_at(accumulator, first, stand_in(accumulator, series->second_path))->share +=
            factor * value;
    else if (column == APPROXIMATE)
        pair_at(accumulator, first, stand_in(accumulator, series->second_path))
            ->approximate_share += factor * value;
}

static int compare_pairs(const void *first, const void *second)
{
    const struct waste_pair *a = first, *b = second;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void finish_pairs(const struct accumulator *accumulator)
{
    GArray *pairs = accumulator->found->pairs;
    const double *whole = accumulator->whole.of;
    if (!accumulator->found->whole.is_known)
        g_array_set_size(pairs, 0);
    for (guint i = 0; i < pairs->len; i++) {
        struct waste_pair *pair = &g_array_index(pairs, struct waste_pair, i);
        pair->weight =
            fraction_of(pair->share + pair->approximate_share, whole[WASTED] + whole[APPROXIMATE]);
        pair->share = fraction_of(pair->share, whole[WASTED]);
        pair->approximate_share = fraction_of(pair->approximate_share, whole[APPROXIMATE]);
        pair->site = estimate_site(accumulator, site_at(accumulator, pair->first),
                                   lacks_line(accumulator->job, pair->first));
    }
    g_array_sort(pairs, compare_pairs);
}

static void estimate_groups(const struct accumulator *accumulator, enum waste_grouping by)
{
    g_autoptr(GHashTable) by_group = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, accumulator->by_site);
    for (void *first, *site; g_hash_table_iter_next(&each, &first, &site);) {
        struct waste_group *group =
            waste_group_of(accumulator->found->groups, by, GPOINTER_TO_UINT(first));
        if (!group)
            continue;
        struct sums *sums = g_hash_table_lookup(by_group, group);
        if (!sums)
            g_hash_table_insert(by_group, group, sums = g_new0(struct sums, 1));
        for (size_t column = 0; column < COLUMNS; column++)
            sums->of[column] += ((const struct sums *)site)->of[column];
        group->site =
            estimate_site(accumulator, sums,
                          by == WASTE_BY_FUNCTION || lacks_line(accumulator->job, group->place));
    }
}

static int compare_fractions(const void *first, const void *second)
{
    const struct waste_estimate *a = first, *b = second;
    return (a->fraction > b->fraction) - (a->fraction < b->fraction);
}

static void find_odd_ranks(const struct accumulator *accumulator)
{
    waste *found = accumulator->found;
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(struct waste_estimate));
    for (size_t i = 0; i < profile_rank_count(accumulator->job); i++) {
        struct waste_estimate own = estimate(&accumulator->by_rank[i], found->is_sampled);
        if (own.is_known)
            g_array_append_val(known, own);
    }
    if (known->len == 0)
        return;
    g_array_sort(known, compare_fractions);
    struct waste_estimate usual = g_array_index(known, struct waste_estimate, (known->len - 1) / 2);
    struct sums odd = {0};
    for (size_t i = 0; i < profile_rank_count(accumulator->job); i++) {
        struct waste_estimate own = estimate(&accumulator->by_rank[i], found->is_sampled);
        int32_t rank = profile_rank_at(accumulator->job, i)->header.rank;
        double least_gap = MAX(LEAST_ODD_GAP, LEAST_ODD_MARGINS * hypot(own.margin, usual.margin));
        if (!own.is_known || own.fraction - usual.fraction < least_gap ||
            (accumulator->shown && !rankset_contains(accumulator->shown, rank)))
            continue;
        rankset_add(found->odd_ranks, rank);
        for (size_t column = 0; column < COLUMNS; column++)
            odd.of[column] += accumulator->by_rank[i].of[column];
    }
    found->odd = estimate(&odd, found->is_sampled);
    found->usual_fraction = usual.fraction;
}

/* A few heavy samples of fast code make the whole rough, and must not hide such a site. */
static bool has_well_sampled_site(const struct accumulator *accumulator)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, accumulator->by_site);
    for (void *site; g_hash_table_iter_next(&each, NULL, &site);)
        if (estimate(site, true).samples >= ENOUGH_SAMPLES)
            return true;
    return false;
}

/* Where all samples fell in slow code, a loop that takes too little time to be met may still make
 * most of the accesses. One that deserves Z * Z samples is still missed now and then, so the
 * margin allows for as many in a loop that streams. */
static double reach_of_missed_samples(const struct sums *whole)
{
    const double streaming_shares = Z * Z * 64 * PARTS_OF_A_SAMPLE;
    const double p = fraction_of(whole->of[WASTED], whole->of[JUDGED]);
    return MAX(p, 1 - p) * streaming_shares / (streaming_shares + whole->of[SHARES]);
}

static int find_better_rate(const struct accumulator *accumulator)
{
    const struct record_sampling *sampling = &profile_rank_at(accumulator->job, 0)->header.sampling;
    bool has_rate = sampling->kind != RECORD_SAMPLES_EVENT && sampling->period;
    double rate = has_rate ? round(1e9 / (double)sampling->period) : USUAL_RATE;
    double tries = accumulator->whole.of[TRIES], samples = accumulator->found->whole.samples;
    if (rate >= HIGHEST_RATE || tries > MAX(ENOUGH_SAMPLES, MOST_TRIES_PER_SAMPLE * samples))
        return 0;
    return (int)MIN(RATE_FACTOR * MAX(rate, 1), HIGHEST_RATE);
}

/* `family` is a kind, or SAME_STORES. */
static waste *find_waste(const profile *job, size_t family, const rankset *shown)
{
    const struct profile_metric *metrics[COLUMNS];
    for (size_t column = 0; column < COLUMNS; column++)
        metrics[column] = profile_find_metric(job, waste_metrics[family * COLUMNS + column].name);
    if (!metrics[WASTED])
        return NULL;
    waste *found = g_new(waste, 1);
    g_autoptr(weighting) weights = weighting_new(job);
    const bool is_by_time = metrics[WASTED]->unit == RECORD_UNIT_DURATION;
    *found = (waste){.weight = is_by_time ? "time" : "bytes",
                     .has_speeds = weighting_has_speeds(weights),
                     .is_compared = family == SAME_STORES,
                     .is_sampled = metrics[SHARES] != NULL,
                     .has_approximate = metrics[APPROXIMATE] != NULL,
                     .pairs = g_array_new(false, false, sizeof(struct waste_pair)),
                     .odd_ranks = rankset_new()};
    g_autofree struct sums *by_rank = g_new0(struct sums, profile_rank_count(job));
    g_autoptr(GHashTable) by_site = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_pair = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) stand_ins = g_hash_table_new(pair_hash, NULL);
    struct accumulator accumulator = {job,     shown,   found,   weights,  {{0}},
                                      by_rank, by_site, by_pair, stand_ins};
    for (size_t column = 0; column < COLUMNS; column++)
        for (size_t i = 0; metrics[column] && i < profile_series_count(metrics[column]); i++)
            add_series(&accumulator, column, profile_series_at(metrics[column], i));
    found->whole = estimate(&accumulator.whole, found->is_sampled);
    found->whole.is_known |= has_well_sampled_site(&accumulator);
    if (found->has_speeds)
        found->whole.margin = MAX(found->whole.margin, reach_of_missed_samples(&accumulator.whole));
    if (found->is_sampled && (!found->whole.is_known || found->whole.margin > WIDE_MARGIN))
        found->better_rate = find_better_rate(&accumulator);
    if (found->whole.is_known && is_by_time)
        found->whole.margin = hypot(found->whole.margin, weighting_margin(weights));
    found->doubtful = doubtful_fraction(&accumulator.whole);
    allow_for_doubtful(&found->whole, &accumulator.whole);
    finish_pairs(&accumulator);
    found->groups =
        waste_groups_new(job, RECORD_DEAD_STORES + family, shown, found->pairs, weights);
    estimate_groups(&accumulator, WASTE_BY_LINE);
    estimate_groups(&accumulator, WASTE_BY_FUNCTION);
    find_odd_ranks(&accumulator);
    return found;
}

/* Pairs tell more, but those that lie far apart may be too few. */
waste *waste_new(const profile *job, enum waste_kind kind, const rankset *shown)
{
    waste *paired = find_waste(job, kind, shown);
    if (!paired || !paired->is_sampled || paired->whole.samples >= ENOUGH_SAMPLES ||
        kind != WASTE_SILENT_STORES)
        return paired;
    waste *compared = find_waste(job, SAME_STORES, shown);
    bool is_better = compared && compared->whole.samples > 2 * paired->whole.samples;
    /* Comparisons leave some stores out, and only the pairs tell how much that may matter. */
    if (is_better && compared->whole.is_known) {
        double p = paired->whole.fraction, n = paired->whole.samples;
        double reach = fabs(compared->whole.fraction - middle(p, n)) + half_width(p, n);
        compared->whole.margin = MAX(compared->whole.margin, reach);
    }
    waste_free(is_better ? paired : compared);
    return is_better ? compared : paired;
}

void waste_free(waste *found)
{
    if (!found)
        return;
    g_array_unref(found->pairs);
    waste_groups_free(found->groups);
    rankset_free(found->odd_ranks);
    g_free(found);
}
