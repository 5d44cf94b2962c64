/* What is usual among ranks, and which ranks are odd. */
#ifndef ODDRANK_BASE_STATISTICS_H
#define ODDRANK_BASE_STATISTICS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct bin {
    long double value; /* holds any double, and any int64_t */
    int64_t ranks;
};

/* How many ranks have each value. Starts as {0}; ends with distribution_clear(), or g_auto(). */
typedef struct distribution {
    GArray *bins;
    int64_t ranks;
    bool is_sorted;
} distribution;

void distribution_add(distribution *values, long double value, int64_t ranks);
void distribution_clear(distribution *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(distribution, distribution_clear)

/* The distinct values in rising order, valid until the next is added. */
const struct bin *distribution_bins(distribution *values, size_t *count);

/* NULL if no rank has that value. */
const struct bin *distribution_find(distribution *values, long double value);

/* The most common value, or the largest of those. */
struct bin distribution_mode(distribution *values);

/* The value that `below` others come before, in rising order; 0 if there is none. */
long double distribution_at(distribution *values, int64_t below);

/* Which of two middle values to take. With two ranks, the lower makes the quicker the measure. */
enum middle { MIDDLE_LOWER, MIDDLE_UPPER };

/* 0 of no values. */
long double distribution_median(distribution *values, enum middle middle);

/* The median distance from `usual`. */
double distribution_deviation(distribution *values, long double usual, enum middle middle);

/* Whether so many ranks are few enough to be the odd ones: one, or up to a quarter. */
static inline bool ranks_are_few(int64_t count, int64_t of_all)
{
    return count > 0 && count <= MAX(1, of_all / 4);
}

/* From 0 to 1; 0 of nothing. */
static inline double fraction_of(double part, double whole)
{
    return whole > 0 ? CLAMP(part / whole, 0, 1) : 0;
}

/* Five standard deviations, if the scatter is normal, in median deviations. */
#define ODD_DEVIATIONS 7.5

/* An odd value clears every bar that is set. With none, any value but the usual one is odd. */
struct norm {
    long double usual;
    double scatter;     /* a gap no larger is normal; see distribution_deviation() */
    double least_gap;   /* below which nobody cares */
    double least_share; /* likewise, as a share of `usual` */
    double grain;       /* if the values count random events, such as samples: what one adds */
};

/* On either side of the usual value. */
bool norm_is_odd(const struct norm *norm, long double value);

/* Whether a count of samples is a quarter above the usual one, and not by chance. */
bool samples_exceed(double count, double usual);

#endif
