#include "graphs/analysis/diagnosis/onsets.h"

#include <math.h>

#include "graphs/base/statistics.h"

enum {
    /* A lap's count may be off by one step, or its length by one window. */
    LAP_SIZE = 4,
    /* A checkpoint spoils two laps at most. */
    LEAST_SLOW_LAPS = 3,
    LEAST_EARLIER_LAPS = 2,
    /* A program's pace drifts, so a sudden change is judged by the laps around it. */
    NEAR_LAPS = 6,
    MOST_ONSETS = 4,
    /* A sound record has fewer. */
    MOST_LAPS = 256,
};

#define LEAST_SLOW_NS 0.7e9
#define OUTLIER_RATIO 1.7

GArray *laps_find(const timeline *course, struct steps steps)
{
    GArray *laps = g_array_new(false, false, sizeof(struct lap));
    struct lap lap = {{0, 0}, 0};
    size_t windows = 0;
    for (size_t w = 0; w < course->count && laps->len < MOST_LAPS; w++) {
        struct span window = course->windows[w];
        double done = steps_in(course, steps, window);
        if (lap.span.from) {
            lap.span.to = window.to;
            lap.steps += done;
            windows++;
        }
        if (done < 0.5 || (lap.span.from && lap.steps < LAP_SIZE && windows < LAP_SIZE))
            continue;
        /* The stepping may have ended in the middle of the window. */
        if (lap.span.from && steps_in(course, steps, (struct span){window.to, course->run.to}) > 0)
            g_array_append_val(laps, lap);
        lap = (struct lap){{window.to, window.to}, 0};
        windows = 0;
    }
    return laps;
}

static const struct lap *lap_at(const GArray *laps, size_t index)
{
    return &g_array_index(laps, struct lap, index);
}

static double median_of(const double *values, size_t first, size_t end)
{
    g_auto(distribution) all = {0};
    for (size_t i = first; i < end; i++)
        distribution_add(&all, values[i], 1);
    return (double)(distribution_median(&all, MIDDLE_LOWER) +
                    distribution_median(&all, MIDDLE_UPPER)) /
           2;
}

static double mean_of(const double *values, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += values[i];
    return sum / (double)(end - first);
}

/* The median of each three keeps an edge where it is, and drops a single spike. */
static double *without_spikes(const double *values, size_t count)
{
    double *smooth = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        smooth[i] = i == 0 || i + 1 == count ? values[i] : median_of(values, i - 1, i + 2);
    return smooth;
}

/* How clearly the values from `split` on lie above those before it. */
static double contrast(const double *values, size_t first, size_t split, size_t end)
{
    double weight = (double)((split - first) * (end - split)) / (double)(end - first);
    return sqrt(weight) * (mean_of(values, split, end) - mean_of(values, first, split));
}

int64_t onset_locate(const GArray *laps, size_t first, size_t end, const double *values)
{
    g_autofree double *smooth = without_spikes(values + first, end - first);
    size_t split = 1;
    for (size_t i = 2; first + i < end; i++)
        if (contrast(smooth, 0, i, end - first) > contrast(smooth, 0, split, end - first))
            split = i;
    split += first;
    /* The two laps at the split may each lie partly on the other side. */
    double low = median_of(values, first, split), rise = median_of(values, split, end) - low;
    struct span last = lap_at(laps, split - 1)->span, next = lap_at(laps, split)->span;
    return next.from - (int64_t)(span_length(last) * fraction_of(values[split - 1] - low, rise)) +
           (int64_t)(span_length(next) * fraction_of(low + rise - values[split], rise));
}

static struct period period_of(const GArray *laps, const double *levels, size_t first, size_t end)
{
    struct period period = {first, end, .spans = g_new(struct span, end - first)};
    double most = median_of(levels, first, end) + log(OUTLIER_RATIO);
    for (size_t i = first; i < end; i++) {
        const struct lap *lap = lap_at(laps, i);
        if (levels[i] > most)
            continue;
        if (period.span_count && period.spans[period.span_count - 1].to == lap->span.from)
            period.spans[period.span_count - 1].to = lap->span.to;
        else
            period.spans[period.span_count++] = lap->span;
        period.ns += span_length(lap->span);
        period.steps += lap->steps;
    }
    return period;
}

static size_t count_above(const double *levels, size_t first, size_t end, double level)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += levels[i] > level;
    return count;
}

static void clear_onset(void *onset)
{
    g_free(((struct onset *)onset)->before.spans);
    g_free(((struct onset *)onset)->after.spans);
}

/* `levels` are the logarithms of the step's length. */
struct search {
    const GArray *laps;
    const double *levels, *smooth;
    double least_ratio;
    GArray *onsets;
};

static void try_split(const struct search *search, size_t first, size_t split, size_t near_end)
{
    const double *levels = search->levels;
    size_t count = search->laps->len, end = count;
    double low = median_of(levels, first, split), high = median_of(levels, split, near_end);
    double middle = (low + high) / 2;
    while (end > split && search->smooth[end - 1] <= middle)
        end--;
    bool has_passed = count - end >= LEAST_SLOW_LAPS;
    size_t slow = count_above(levels, split, end, middle);
    if (high - low < log(search->least_ratio) || slow < LEAST_SLOW_LAPS ||
        3 * slow < 2 * (end - split))
        return;
    /* The lap before the split may be partly slow, and the one after it partly quick. */
    struct onset onset = {
        period_of(search->laps, levels, first, split - (split - first > LEAST_SLOW_LAPS)),
        period_of(search->laps, levels, split + (end - split > LEAST_SLOW_LAPS), end), has_passed,
        count_above(search->smooth, 0, split - 1, middle) >= LEAST_SLOW_LAPS};
    if (onset.after.ns >= LEAST_SLOW_NS &&
        period_step_ns(&onset.after) >= search->least_ratio * period_step_ns(&onset.before))
        g_array_append_val(search->onsets, onset);
    else
        clear_onset(&onset);
}

/* Tries the clearest splits, each judged by up to `reach` laps on either side. */
static void try_splits(const struct search *search, size_t reach, size_t tries)
{
    size_t count = search->laps->len;
    g_autofree double *scores = g_new0(double, count);
    for (size_t i = LEAST_EARLIER_LAPS; i + LEAST_SLOW_LAPS <= count; i++)
        scores[i] = contrast(search->smooth, i - MIN(i, reach), i, MIN(count, i + reach));
    while (tries--) {
        size_t best = 0;
        for (size_t i = 0; i < count; i++)
            best = scores[i] > scores[best] ? i : best;
        if (!best)
            return;
        try_split(search, best - MIN(best, reach), best, MIN(count, best + reach));
        /* The slopes of a peak are the same onset, misplaced. */
        size_t from = best, to = best;
        while (from > 0 && scores[from] > 0 && scores[from - 1] <= scores[from])
            from--;
        while (to + 1 < count && scores[to] > 0 && scores[to + 1] <= scores[to])
            to++;
        for (size_t i = from; i <= to; i++)
            scores[i] = MIN(scores[i], 0);
    }
}

GArray *onsets_find(const GArray *laps, double least_ratio)
{
    GArray *onsets = g_array_new(false, false, sizeof(struct onset));
    g_array_set_clear_func(onsets, clear_onset);
    g_autofree double *levels = g_new(double, laps->len);
    for (size_t i = 0; i < laps->len; i++)
        levels[i] = log(span_length(lap_at(laps, i)->span) / lap_at(laps, i)->steps);
    g_autofree double *smooth = without_spikes(levels, laps->len);
    struct search search = {laps, levels, smooth, least_ratio, onsets};
    try_splits(&search, NEAR_LAPS, MOST_ONSETS - 1);
    try_splits(&search, laps->len, 1); /* for a job that slows down by degrees */
    return onsets;
}
