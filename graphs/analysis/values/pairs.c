#include "graphs/analysis/values/pairs.h"

#include <float.h>
#include <math.h>

#include "graphs/analysis/values/clocks.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/ignore.h"
#include "graphs/render/words.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void pairing_init(struct pairing *shared, const struct paired_sites *sites,
                  const struct value_options *options)
{
    *shared = (struct pairing){
        sites, options, {NULL}, ignore_find_paths(sites->jobs[BAD], options->ignored)};
    for (int side = GOOD; side < SIDES; side++) {
        shared->sites_by_path[side] = g_new0(uint32_t, profile_path_count(sites->jobs[side]));
        for (guint site = 0; site < sites->all->len; site++) {
            const GArray *paths = paired_sites_at(sites, site)->paths[side];
            for (guint i = 0; i < paths->len; i++)
                shared->sites_by_path[side][g_array_index(paths, profile_path_id, i)] = site + 1;
        }
    }
}

void pairing_clear(struct pairing *shared)
{
    g_free(shared->sites_by_path[GOOD]);
    g_free(shared->sites_by_path[BAD]);
    g_free(shared->is_ignored);
}

/* ---- Pairing ---- */

/* A key does not depend on the order in which a rank serves its peers. */
static int compare_keys(const struct record_fingerprint *a, const struct record_fingerprint *b)
{
    int order = COMPARE(a->position, b->position);
    order = order ? order : COMPARE(a->role, b->role);
    order = order ? order : COMPARE(fingerprint_is_collective(a), fingerprint_is_collective(b));
    order = order ? order : COMPARE(a->communicator, b->communicator);
    order = order ? order : COMPARE(a->tag, b->tag);
    return order || fingerprint_is_collective(a) ? order : COMPARE(a->peer, b->peer);
}

static int by_call(const void *a, const void *b, void *prints)
{
    const struct record_fingerprint *log = prints;
    return COMPARE(log[*(const uint32_t *)a].call, log[*(const uint32_t *)b].call);
}

static int by_key(const void *a, const void *b, void *prints)
{
    const struct record_fingerprint *log = prints;
    int order = compare_keys(&log[*(const uint32_t *)a], &log[*(const uint32_t *)b]);
    return order ? order : by_call(a, b, prints);
}

/* The indices of those that have all of `flags`. */
static GArray *sort_log(const struct profile_rank *rank, unsigned flags, GCompareDataFunc order)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < rank->common->fingerprints.log_count; i++)
        if ((rank->common->fingerprints.log[i].flags & flags) == flags)
            g_array_append_val(indices, i);
    g_array_sort_with_data(indices, order, rank->common->fingerprints.log);
    return indices;
}

static void find_partners(struct pairs *pairs)
{
    const struct profile_fingerprints *good = &pairs->ranks[GOOD]->common->fingerprints;
    g_autoptr(GArray) sorted = sort_log(pairs->ranks[GOOD], 0, by_key);
    pairs->by_key = (uint32_t *)g_array_free(sort_log(pairs->ranks[BAD], 0, by_key), FALSE);
    pairs->first_lacked = good->log_count;
    for (size_t i = 0, j = 0; i < sorted->len;) {
        uint32_t index = g_array_index(sorted, uint32_t, i);
        int order = j < pairs->count
                        ? compare_keys(&good->log[index], pairs_bad(pairs, pairs->by_key[j]))
                        : -1;
        if (order < 0)
            pairs->first_lacked = MIN(pairs->first_lacked, index);
        if (order == 0)
            pairs->partners[pairs->by_key[j]] = index + 1;
        pairs->paired_count += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
}

/* ---- Judging ---- */

static bool is_near(double good, double bad, double room)
{
    return isnan(good) ? isnan(bad) : good == bad || (isfinite(room) && fabs(good - bad) <= room);
}

size_t numbers_first_difference(const double *good, const double *bad, size_t count,
                                double tolerance)
{
    size_t i = 0;
    while (i < count && is_near(good[i], bad[i], tolerance * MAX(fabs(good[i]), fabs(bad[i]))))
        i++;
    return i;
}

/* If every number is within the tolerance, so are these sums. */
static bool has_near_sums(const struct record_fingerprint *good,
                          const struct record_fingerprint *bad, double tolerance)
{
    double room = tolerance * MAX(good->numbers[1], bad->numbers[1]);
    return isfinite(good->numbers[1] + bad->numbers[1]) &&
           is_near(good->numbers[0], bad->numbers[0], room) &&
           is_near(good->numbers[1], bad->numbers[1], room);
}

static enum likeness judge_numbers(const struct pairs *pairs, size_t index, double tolerance)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    if (good->other_hash != bad->other_hash || good->number_count != bad->number_count ||
        !bad->number_count || tolerance == 0)
        return LIKE_DIFFERENT;
    const double *before = fingerprint_numbers(pairs->ranks[GOOD], good);
    const double *now = fingerprint_numbers(pairs->ranks[BAD], bad);
    bool is_alike = before && now ? numbers_first_difference(before, now, bad->number_count,
                                                             tolerance) == bad->number_count
                                  : has_near_sums(good, bad, tolerance);
    return is_alike ? LIKE_ROUNDING : LIKE_DIFFERENT;
}

/* Another build may make the same call from anywhere. */
static bool is_same_call(const struct pairing *shared, profile_path_id good, profile_path_id bad)
{
    const profile *const *jobs = shared->sites->jobs;
    if (!shared->sites->builds_differ)
        return shared->sites_by_path[GOOD][good] == shared->sites_by_path[BAD][bad];
    return g_str_equal(words_callee(jobs[GOOD], good), words_callee(jobs[BAD], bad));
}

static enum likeness judge(const struct pairs *pairs, const struct pairing *shared, size_t index)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    if (!good)
        return LIKE_OTHER_CALL;
    if ((good->flags | bad->flags) & RECORD_UNREAD && good->bytes == bad->bytes)
        return LIKE_UNKNOWN;
    if (good->hash == bad->hash && good->bytes == bad->bytes && good->peer == bad->peer)
        return LIKE_SAME;
    if (shared->is_ignored[bad->path])
        return LIKE_IGNORED;
    if (!fingerprint_is_message(bad) && !is_same_call(shared, good->path, bad->path))
        return LIKE_OTHER_CALL;
    if (good->bytes != bad->bytes || good->peer != bad->peer)
        return LIKE_DIFFERENT;
    return judge_numbers(pairs, index, shared->options->tolerance);
}

/* A wildcard's counterpart is the one that was posted in its place, whatever that received. */
static void find_other_matches(struct pairs *pairs, const struct pairing *shared)
{
    g_autoptr(GArray) before = sort_log(pairs->ranks[GOOD], RECORD_OF_WILDCARD, by_call);
    g_autoptr(GArray) now = sort_log(pairs->ranks[BAD], RECORD_OF_WILDCARD, by_call);
    for (guint i = 0; i < MIN(before->len, now->len); i++) {
        struct other_match match = {g_array_index(now, uint32_t, i),
                                    g_array_index(before, uint32_t, i)};
        const struct record_fingerprint *good =
            &pairs->ranks[GOOD]->common->fingerprints.log[match.counterpart];
        const struct record_fingerprint *bad = pairs_bad(pairs, match.index);
        if ((good->peer != bad->peer || good->tag != bad->tag) && !shared->is_ignored[bad->path])
            g_array_append_val(pairs->other_matches, match);
    }
}

/* Where the good run's log ends early, the bad run's goes on alone. */
static void excuse_tail(struct pairs *pairs)
{
    const struct profile_rank *good = pairs->ranks[GOOD];
    if (!good->common->fingerprints.state.is_full && good->header.flags & RECORD_FINALIZED)
        return;
    for (size_t i = pairs->count; i > 0 && !pairs->partners[i - 1]; i--)
        pairs->likeness[i - 1] = LIKE_UNKNOWN;
}

void pairs_init(struct pairs *pairs, const struct pairing *shared, const struct profile_rank *good,
                const struct profile_rank *bad)
{
    size_t count = bad->common->fingerprints.log_count;
    *pairs = (struct pairs){.ranks = {good, bad},
                            .count = count,
                            .partners = g_new0(uint32_t, count),
                            .likeness = g_new(uint8_t, count),
                            .habits = g_new0(uint8_t, count),
                            .other_matches = g_array_new(FALSE, FALSE, sizeof(struct other_match))};
    find_partners(pairs);
    for (size_t i = 0; i < count; i++)
        pairs->likeness[i] = judge(pairs, shared, i);
    excuse_tail(pairs);
    if (!shared->options->compares_timings)
        clocks_excuse(pairs);
    find_other_matches(pairs, shared);
}

void pairs_clear(struct pairs *pairs)
{
    g_free(pairs->by_key);
    g_free(pairs->partners);
    g_free(pairs->likeness);
    g_free(pairs->habits);
    g_array_unref(pairs->other_matches);
}

size_t pairs_find(const struct pairs *pairs, const struct record_fingerprint *wanted)
{
    for (size_t low = 0, high = wanted->position ? pairs->count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_keys(wanted, pairs_bad(pairs, pairs->by_key[middle]));
        if (order == 0)
            return pairs->by_key[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return pairs->count;
}

double pairs_distance(const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    if (good->other_hash != bad->other_hash || good->number_count != bad->number_count ||
        good->bytes != bad->bytes || good->peer != bad->peer || !bad->number_count)
        return INFINITY;
    const double *before = fingerprint_numbers(pairs->ranks[GOOD], good);
    const double *now = fingerprint_numbers(pairs->ranks[BAD], bad);
    size_t count = before && now ? bad->number_count : RECORD_OWN_NUMBERS;
    if (!before || !now) {
        before = good->numbers;
        now = bad->numbers;
    }
    double gap = 0, size = DBL_MIN;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(before[i]) && isfinite(now[i])) {
            gap = MAX(gap, fabs(before[i] - now[i]));
            size = MAX(size, MAX(fabs(before[i]), fabs(now[i])));
        } else if (!is_near(before[i], now[i], 0)) {
            return INFINITY;
        }
    }
    return MAX(gap / size, FLT_MIN);
}

static double rounding_of(const struct record_fingerprint *print)
{
    enum { ULPS = 1000 };
    return ULPS * (print->flags & RECORD_OF_FLOATS ? FLT_EPSILON : DBL_EPSILON);
}

bool pairs_is_rounding(const struct pairs *pairs, size_t index)
{
    return pairs_distance(pairs, index) < rounding_of(pairs_bad(pairs, index));
}

bool pairs_has_rounded_number(const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *print = pairs_bad(pairs, index);
    const double *before = fingerprint_numbers(pairs->ranks[GOOD], pairs_good(pairs, index));
    const double *now = fingerprint_numbers(pairs->ranks[BAD], print);
    for (size_t i = 0;
         before && now && i < MIN(print->number_count, pairs_good(pairs, index)->number_count); i++)
        if (before[i] != now[i] && fabs(before[i] - now[i]) < rounding_of(print) * fabs(now[i]))
            return true;
    return false;
}
