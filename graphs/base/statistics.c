#include "graphs/base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Five standard deviations. The variance of a count of random events is the count. */
enum { LEAST_VARIANCES = 25 };

void distribution_add(distribution *values, long double value, int64_t ranks)
{
    if (ranks <= 0)
        return;
    if (!values->bins)
        values->bins = g_array_new(FALSE, FALSE, sizeof(struct bin));
    guint count = values->bins->len;
    /* Neighbouring ranks mostly agree, which leaves little to sort. */
    if (count && g_array_index(values->bins, struct bin, count - 1).value == value)
        g_array_index(values->bins, struct bin, count - 1).ranks += ranks;
    else
        g_array_append_val(values->bins, ((struct bin){value, ranks}));
    values->ranks += ranks;
    values->is_sorted = false;
}

void distribution_clear(distribution *values)
{
    g_clear_pointer(&values->bins, g_array_unref);
    values->ranks = 0;
}

static int by_value(const void *first, const void *second)
{
    const struct bin *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

const struct bin *distribution_bins(distribution *values, size_t *count)
{
    *count = 0;
    if (!values->bins)
        return NULL;
    struct bin *bins = (void *)values->bins->data;
    if (!values->is_sorted) {
        qsort(bins, values->bins->len, sizeof *bins, by_value);
        guint last = 0;
        for (guint i = 1; i < values->bins->len; i++) {
            if (bins[i].value == bins[last].value)
                bins[last].ranks += bins[i].ranks;
            else
                bins[++last] = bins[i];
        }
        g_array_set_size(values->bins, last + 1);
        values->is_sorted = true;
    }
    *count = values->bins->len;
    return bins;
}

const struct bin *distribution_find(distribution *values, long double value)
{
    size_t count;
    const struct bin *bins = distribution_bins(values, &count);
    return bins ? bsearch(&(struct bin){value, 0}, bins, count, sizeof *bins, by_value) : NULL;
}

struct bin distribution_mode(distribution *values)
{
    size_t count;
    const struct bin *bins = distribution_bins(values, &count);
    struct bin mode = {0};
    for (size_t i = 0; i < count; i++)
        if (bins[i].ranks >= mode.ranks)
            mode = bins[i];
    return mode;
}

static void swap_bins(struct bin *a, struct bin *b)
{
    struct bin held = *a;
    *a = *b;
    *b = held;
}

/* Narrows the bins down to those around the wanted value, without sorting them. */
static long double select_value(struct bin *bins, size_t count, int64_t below)
{
    for (uint64_t draw = 1; count;) {
        draw = draw * 6364136223846793005U + 1442695040888963407U;
        long double pivot = bins[(draw >> 32) % count].value;
        size_t less = 0, more = count;
        int64_t lower = 0, equal = 0;
        for (size_t i = 0; i < more;)
            if (bins[i].value < pivot) {
                lower += bins[i].ranks;
                swap_bins(&bins[i++], &bins[less++]);
            } else if (bins[i].value > pivot) {
                swap_bins(&bins[i], &bins[--more]);
            } else {
                equal += bins[i++].ranks;
            }
        if (below < lower) {
            count = less;
        } else if (below < lower + equal) {
            return pivot;
        } else {
            below -= lower + equal;
            bins += more, count -= more;
        }
    }
    return 0;
}

long double distribution_at(distribution *values, int64_t below)
{
    if (!values->bins)
        return 0;
    struct bin *bins = (void *)values->bins->data;
    if (!values->is_sorted)
        return select_value(bins, values->bins->len, MAX(below, 0));
    for (size_t i = 0; i < values->bins->len; i++)
        if ((below -= bins[i].ranks) < 0)
            return bins[i].value;
    return 0;
}

long double distribution_median(distribution *values, enum middle middle)
{
    return distribution_at(values, (values->ranks - (middle == MIDDLE_LOWER)) / 2);
}

double distribution_deviation(distribution *values, long double usual, enum middle middle)
{
    g_auto(distribution)
        distances = {values->bins ? g_array_copy(values->bins) : NULL, values->ranks, false};
    for (guint i = 0; distances.bins && i < distances.bins->len; i++) {
        struct bin *bin = &g_array_index(distances.bins, struct bin, i);
        bin->value = fabsl(bin->value - usual);
    }
    return (double)distribution_median(&distances, middle);
}

bool norm_is_odd(const struct norm *norm, long double value)
{
    double gap = (double)fabsl(value - norm->usual);
    return gap > norm->scatter && gap >= norm->least_gap &&
           gap >= norm->least_share * (double)norm->usual &&
           gap * gap >= LEAST_VARIANCES * norm->grain * (double)MAX(value, norm->usual);
}

bool samples_exceed(double count, double usual)
{
    struct norm norm = {.usual = usual, .least_share = 0.25, .grain = 1};
    return count > usual && norm_is_odd(&norm, count);
}
