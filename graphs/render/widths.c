#include "graphs/render/widths.h"

#include <glib.h>
#include <math.h>

/* The logarithmic part of a width tells a million from a thousand beside a billion. The linear
 * part sets the heaviest paths apart from those that have a third of their weight. */
enum { LEAST_PART = 30, LOGARITHMIC_PART = 250, LINEAR_PART = 500, MOST_NUDGE = 200 };

/* Sizes that are all much alike are not spread over the whole scale. */
#define LEAST_RANGE 1000.0

static int by_size(const void *first, const void *second)
{
    uint64_t a = **(const uint64_t *const *)first, b = **(const uint64_t *const *)second;
    return (a > b) - (a < b);
}

static int width_of(double size, double lightest, double heaviest)
{
    double range = MAX(heaviest / lightest, LEAST_RANGE);
    return THINNEST_LINE + LEAST_PART +
           (int)(LOGARITHMIC_PART * log(size / lightest) / log(range) +
                 LINEAR_PART * size / heaviest);
}

int *widths_find(const uint64_t *sizes, size_t count)
{
    int *widths = g_new(int, count + 1);
    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        widths[i] = THINNEST_LINE;
        if (sizes[i])
            g_ptr_array_add(rising, (void *)&sizes[i]);
    }
    g_ptr_array_sort(rising, by_size);
    const uint64_t *const *sorted = (const void *)rising->pdata;
    for (guint i = 0; i < rising->len; i++) {
        int width =
            width_of((double)*sorted[i], (double)*sorted[0], (double)*sorted[rising->len - 1]);
        int least = i ? widths[sorted[i - 1] - sizes] + (*sorted[i] > *sorted[i - 1]) : 0;
        widths[sorted[i] - sizes] = CLAMP(least, width, width + MOST_NUDGE);
    }
    return widths;
}
