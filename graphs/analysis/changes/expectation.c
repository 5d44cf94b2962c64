#include "graphs/analysis/changes/expectation.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A rank with no equals is odd if its ratio is this far from the median, and also this many times
 * as far as is usual. */
static const double RATIO_TOLERANCE = 0.25;
enum { SPREADS = 8, LEAST_FOR_SPREAD = 4 };

/* A value is rare beside one that this many times as many ranks have. */
enum { RARITY = 3 };
static const double NEAR = 0.02; /* a skipped step, not another role */
static const double FAR = 2;     /* more than the remainder of a division */

struct tally {
    double value;
    size_t ranks;
};

static int compare_values(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The distinct values in rising order, as struct tally. */
static GArray *tally_values(struct column column)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct tally));
    for (size_t i = 0; i < column.count; i++) {
        if (i == 0 || column.values[i] != column.values[i - 1])
            g_array_append_val(runs, ((struct tally){column.values[i], 0}));
        g_array_index(runs, struct tally, runs->len - 1).ranks++;
    }
    g_array_sort(runs, compare_values);
    struct tally *all = (struct tally *)runs->data;
    guint kept = 0;
    for (guint i = 0; i < runs->len; i++) {
        if (kept && all[kept - 1].value == all[i].value)
            all[kept - 1].ranks += all[i].ranks;
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(runs, kept);
}

static const struct tally *find_tally(const GArray *tallies, double value)
{
    return bsearch(&value, tallies->data, tallies->len, sizeof(struct tally), compare_values);
}

static struct tally most_common(const GArray *tallies)
{
    struct tally best = {0};
    for (guint i = 0; i < tallies->len; i++)
        if (g_array_index(tallies, struct tally, i).ranks >= best.ranks)
            best = g_array_index(tallies, struct tally, i);
    return best;
}

double expectation_median(struct column column)
{
    g_autoptr(GArray) tallies = tally_values(column);
    size_t above = 0, passed = 0;
    for (size_t i = 0; i < column.count; i++)
        above += column.values[i] > 0;
    for (guint i = 0; i < tallies->len; i++) {
        const struct tally *tally = &g_array_index(tallies, struct tally, i);
        passed += tally->value > 0 ? tally->ranks : 0;
        if (2 * passed > above)
            return tally->value;
    }
    return 0;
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
    g_autoptr(GArray) before = tally_values(good);
    g_autoptr(GArray) after = tally_values(bad);
    return before->len == after->len &&
           memcmp(before->data, after->data, before->len * sizeof(struct tally)) == 0;
}

/* ---- The same ranks ---- */

struct member {
    double good; /* first, for compare_values() */
    size_t index;
};

static double ratio_tolerance(struct column good, struct column bad, double ratio)
{
    g_autofree double *distances = g_new(double, good.count);
    size_t count = 0;
    for (size_t i = 0; i < good.count; i++)
        if (good.values[i] > 0)
            distances[count++] = fabs(bad.values[i] / good.values[i] - ratio);
    if (count < LEAST_FOR_SPREAD)
        return INFINITY;
    qsort(distances, count, sizeof *distances, compare_values);
    return MAX(RATIO_TOLERANCE * ratio, SPREADS * distances[count / 2]);
}

/* What most of these ranks have now; with half against half, what the ratio foretold. Else -1. */
static double consensus(const struct member *members, size_t count, struct column bad, double ratio)
{
    if (count < 2)
        return -1;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = bad.values[members[i].index];
    g_autoptr(GArray) tallies = tally_values((struct column){count, values});
    struct tally most = most_common(tallies);
    if (2 * most.ranks > count && most.ranks > 1 &&
        (tallies->len <= 3 || 4 * most.ranks >= 3 * count))
        return most.value;
    const struct tally *foretold = find_tally(tallies, round(members[0].good * ratio));
    return foretold && tallies->len == 2 && count <= 4 ? foretold->value : -1;
}

void expectation_from_peers(struct column good, struct column bad, double ratio, double *expected)
{
    g_autofree struct member *members = g_new(struct member, good.count);
    for (size_t i = 0; i < good.count; i++)
        members[i] = (struct member){good.values[i], i};
    qsort(members, good.count, sizeof *members, compare_values);
    double tolerance = ratio_tolerance(good, bad, ratio);
    for (size_t first = 0, end = 0; first < good.count; first = end) {
        double before = members[first].good;
        while (end < good.count && members[end].good == before)
            end++;
        double common = consensus(members + first, end - first, bad, ratio);
        for (size_t i = first; i < end; i++) {
            double now = bad.values[members[i].index];
            bool is_far = before > 0 && fabs(now / before - ratio) > tolerance;
            expected[members[i].index] = common >= 0 ? common
                                         : is_far    ? round(before * ratio)
                                                     : now;
        }
    }
}

/* ---- Other rank counts ---- */

/* A neighbouring value beside which `own` is rare and nearly the same; else its own value. */
static double usual_neighbour(const GArray *tallies, const struct tally *own)
{
    const struct tally *first = (struct tally *)tallies->data, *last = first + tallies->len - 1;
    for (const struct tally *other = own - MIN(2, own - first); other <= MIN(own + 2, last);
         other++)
        if (other->ranks >= RARITY * own->ranks &&
            fabs(other->value - own->value) <= NEAR * other->value)
            return other->value;
    return own->value;
}

void expectation_from_roles(struct column good, struct column bad, bool is_size, double *expected)
{
    g_autoptr(GArray) before = tally_values(good);
    g_autoptr(GArray) after = tally_values(bad);
    struct tally was = most_common(before), is = most_common(after);
    bool was_regular = 2 * was.ranks >= good.count && before->len <= 3;
    bool is_regular = 2 * is.ranks > bad.count;
    bool is_fixed = is.value == was.value && before->len == 1;
    for (size_t i = 0; i < bad.count; i++) {
        double value = expected[i] = bad.values[i];
        const struct tally *own = find_tally(after, value);
        /* What the first rank does, or the last, often grows with the job. */
        bool is_at_end = i == 0 || i == bad.count - 1;
        bool had_own_role = is_at_end && good.values[i ? good.count - 1 : 0] != was.value;
        bool is_known = find_tally(before, value) ||
                        (is.value > 0 && find_tally(before, value * was.value / is.value));
        if (!was_regular || is_known || had_own_role)
            continue;
        bool is_rare = is_regular && is.ranks >= RARITY * own->ranks;
        if (is_size) {
            bool is_far = value > FAR * is.value || value * FAR < is.value;
            if (is_rare && value > 0 && is.value > 0 && (is_fixed || is_far))
                expected[i] = is.value;
        } else if (is_regular && is_fixed && (is_rare || own->ranks == 1) && good.count > 2 &&
                   !is_at_end) {
            expected[i] = is.value;
        } else {
            expected[i] = usual_neighbour(after, own);
        }
    }
}
