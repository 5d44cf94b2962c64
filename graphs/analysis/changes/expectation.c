#include "graphs/analysis/changes/expectation.h"

#include <math.h>
#include <stdlib.h>

#include "graphs/base/statistics.h"

/* A rank with no equals is odd if its ratio is this far from the median, and also this many times
 * as far as is usual. */
static const double RATIO_TOLERANCE = 0.25;
enum { SPREADS = 8, LEAST_FOR_SPREAD = 4 };

/* A value is rare beside one that this many times as many ranks have. */
enum { RARITY = 3 };

/* Between rank counts, a size must differ from the peers' by FAR, or by any amount if it did not
 * depend on the rank count. */
static const double NEAR = 0.02; /* a skipped step, not another role */
static const double FAR = 2;     /* more than the remainder of a division */

static distribution distribution_of(struct column column)
{
    distribution values = {0};
    for (size_t i = 0; i < column.count; i++)
        distribution_add(&values, column.values[i], 1);
    return values;
}

static size_t distinct_count(distribution *values)
{
    size_t count;
    distribution_bins(values, &count);
    return count;
}

double expectation_median(struct column column)
{
    g_auto(distribution) values = {0};
    for (size_t i = 0; i < column.count; i++)
        distribution_add(&values, column.values[i], column.values[i] > 0);
    return (double)distribution_median(&values, MIDDLE_UPPER);
}

struct shift expectation_shift(struct column good, struct column bad)
{
    struct shift shift = {0};
    g_autofree double *ratios = g_new(double, good.count);
    for (size_t i = 0; i < good.count; i++) {
        shift.active += good.values[i] > 0 || bad.values[i] > 0;
        shift.changed += good.values[i] != bad.values[i];
        ratios[i] = good.values[i] > 0 ? bad.values[i] / good.values[i] : 0;
    }
    shift.ratio = expectation_median((struct column){good.count, ratios});
    return shift;
}

bool expectation_is_shuffled(struct column good, struct column bad)
{
    g_auto(distribution) before = distribution_of(good);
    g_auto(distribution) after = distribution_of(bad);
    for (size_t i = 0; i < bad.count; i++) {
        const struct bin *was = distribution_find(&before, bad.values[i]);
        if (!was || was->ranks != distribution_find(&after, bad.values[i])->ranks)
            return false;
    }
    return true;
}

/* ---- The same ranks ---- */

struct member {
    double good;
    size_t index;
};

static int by_good_value(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    return (a->good > b->good) - (a->good < b->good);
}

static struct norm norm_of_ratios(struct column good, struct column bad, double ratio)
{
    g_auto(distribution) ratios = {0};
    for (size_t i = 0; i < good.count; i++)
        if (good.values[i] > 0)
            distribution_add(&ratios, bad.values[i] / good.values[i], 1);
    double spread = ratios.ranks < LEAST_FOR_SPREAD
                        ? INFINITY
                        : distribution_deviation(&ratios, ratio, MIDDLE_UPPER);
    return (struct norm){.usual = ratio, .scatter = MAX(RATIO_TOLERANCE * ratio, SPREADS * spread)};
}

/* What most of these ranks have now; with half against half, what the ratio foretold. Else -1. */
static double consensus(const struct member *members, size_t count, struct column bad, double ratio)
{
    if (count < 2)
        return -1;
    g_auto(distribution) values = {0};
    for (size_t i = 0; i < count; i++)
        distribution_add(&values, bad.values[members[i].index], 1);
    struct bin most = distribution_mode(&values);
    if (2 * most.ranks > values.ranks && most.ranks > 1 &&
        (distinct_count(&values) <= 3 || 4 * most.ranks >= 3 * values.ranks))
        return (double)most.value;
    double foretold = round(members[0].good * ratio);
    return distribution_find(&values, foretold) && distinct_count(&values) == 2 && count <= 4
               ? foretold
               : -1;
}

void expectation_from_peers(struct column good, struct column bad, double ratio, double *expected)
{
    g_autofree struct member *members = g_new(struct member, good.count);
    for (size_t i = 0; i < good.count; i++)
        members[i] = (struct member){good.values[i], i};
    qsort(members, good.count, sizeof *members, by_good_value);
    struct norm norm = norm_of_ratios(good, bad, ratio);
    for (size_t first = 0, end = 0; first < good.count; first = end) {
        double before = members[first].good;
        while (end < good.count && members[end].good == before)
            end++;
        double common = consensus(members + first, end - first, bad, ratio);
        for (size_t i = first; i < end; i++) {
            double now = bad.values[members[i].index];
            bool is_far = before > 0 && norm_is_odd(&norm, now / before);
            expected[members[i].index] = common >= 0 ? common
                                         : is_far    ? round(before * ratio)
                                                     : now;
        }
    }
}

/* ---- Other rank counts ---- */

/* A neighbouring value beside which `own` is rare and nearly the same; else its own value. */
static double usual_neighbour(distribution *values, const struct bin *own)
{
    size_t count;
    const struct bin *bins = distribution_bins(values, &count);
    size_t at = (size_t)(own - bins);
    for (size_t i = at - MIN(2, at); i < MIN(at + 3, count); i++)
        if (bins[i].ranks >= RARITY * own->ranks &&
            (double)fabsl(bins[i].value - own->value) <= NEAR * (double)bins[i].value)
            return (double)bins[i].value;
    return (double)own->value;
}

void expectation_from_roles(struct column good, struct column bad, bool is_size, double *expected)
{
    g_auto(distribution) before = distribution_of(good);
    g_auto(distribution) after = distribution_of(bad);
    struct bin old_mode = distribution_mode(&before), mode = distribution_mode(&after);
    double was = (double)old_mode.value, is = (double)mode.value;
    bool was_regular = 2 * old_mode.ranks >= before.ranks && distinct_count(&before) <= 3;
    bool is_regular = 2 * mode.ranks > after.ranks;
    bool is_fixed = is == was && distinct_count(&before) == 1;
    for (size_t i = 0; i < bad.count; i++) {
        double value = expected[i] = bad.values[i];
        const struct bin *own = distribution_find(&after, value);
        /* What the first rank does, or the last, often grows with the job. */
        bool is_at_end = i == 0 || i == bad.count - 1;
        bool had_own_role = is_at_end && good.values[i ? good.count - 1 : 0] != was;
        bool is_known = distribution_find(&before, value) ||
                        (is > 0 && distribution_find(&before, value * was / is));
        if (!was_regular || is_known || had_own_role)
            continue;
        bool is_rare = is_regular && mode.ranks >= RARITY * own->ranks;
        if (is_size) {
            bool is_far = value > FAR * is || value * FAR < is;
            if (is_rare && value > 0 && is > 0 && (is_fixed || is_far))
                expected[i] = is;
        } else if (is_regular && is_fixed && (is_rare || own->ranks == 1) && good.count > 2 &&
                   !is_at_end) {
            expected[i] = is;
        } else {
            expected[i] = usual_neighbour(&after, own);
        }
    }
}
