/* A double among up to 16 is a clock reading if, in both runs, it is positive, under the rank's age
 * plus age_margin, and a whole number of clock steps without being round; or if it is the time of
 * day during the run. is_timing() weighs that against what else its call gave. */
#include "graphs/analysis/values/clocks.h"

#include <math.h>
#include <string.h>

#include "graphs/analysis/values/fingerprints.h"

enum { NEARBY_CALLS = 4, READINGS_AROUND = 3, REPEATS = 4 };

/* A rank's age is known up to its last heartbeat. */
static const double age_margin = 5;

static bool is_multiple(double number, double unit)
{
    return fabs(number / unit - round(number / unit)) < 0.01;
}

/* Clocks count nanoseconds; the seconds since 1970 in a double count in steps of 2^-22. */
static bool could_be_reading(double seconds, const struct profile_rank *rank)
{
    double since_start = seconds - (double)rank->header.start_unix_ns / 1e9;
    if (since_start > -age_margin &&
        since_start < (double)rank->header.heartbeat / 1e9 + age_margin)
        return true;
    bool is_round = fmod(round(seconds * 1e9), 1e5) == 0 || fmod(seconds, 0x1p-14) == 0;
    return seconds > 0 && seconds < (double)rank->header.heartbeat / 1e9 + age_margin &&
           !is_round && (is_multiple(seconds, 1e-9) || fmod(seconds, 0x1p-22) == 0);
}

/* Unlike a number that somebody typed. */
static bool has_last_digits(double seconds)
{
    return seconds > 1e9 || (seconds > 1e-7 && fmod(round(seconds * 1e9), 1e3) != 0);
}

static bool sends_few_doubles(const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    return good && bad->role == RECORD_SENT && !(bad->flags & RECORD_OF_FLOATS) &&
           good->number_count == bad->number_count && good->peer == bad->peer &&
           fingerprint_numbers(pairs->ranks[GOOD], good) &&
           fingerprint_numbers(pairs->ranks[BAD], bad) && good->other_hash == bad->other_hash;
}

static bool is_reading(const struct pairs *pairs, size_t index)
{
    if (pairs->likeness[index] != LIKE_DIFFERENT || !sends_few_doubles(pairs, index))
        return false;
    const double *good = fingerprint_numbers(pairs->ranks[GOOD], pairs_good(pairs, index));
    const double *bad = fingerprint_numbers(pairs->ranks[BAD], pairs_bad(pairs, index));
    bool has_one = false;
    for (size_t i = 0; i < pairs_bad(pairs, index)->number_count; i++) {
        if (good[i] == bad[i])
            continue;
        if (!could_be_reading(good[i], pairs->ranks[GOOD]) ||
            !could_be_reading(bad[i], pairs->ranks[BAD]) || fabs(good[i] - bad[i]) < 0.5e-9 ||
            (!has_last_digits(good[i]) && !has_last_digits(bad[i])))
            return false;
        has_one = true;
    }
    return has_one;
}

static bool is_count(double number)
{
    return !signbit(number) && number < 1e6 && number == floor(number);
}

static bool are_one_bit_apart(double a, double b)
{
    uint64_t bits[2];
    memcpy(bits, (double[]){a, b}, sizeof bits);
    return __builtin_popcountll(bits[0] ^ bits[1]) == 1;
}

bool clocks_are_broken(const struct pairs *pairs, size_t index)
{
    if (!sends_few_doubles(pairs, index))
        return false;
    const double *good = fingerprint_numbers(pairs->ranks[GOOD], pairs_good(pairs, index));
    const double *bad = fingerprint_numbers(pairs->ranks[BAD], pairs_bad(pairs, index));
    bool has_reading = false, is_broken = false;
    for (size_t i = 0; i < pairs_bad(pairs, index)->number_count; i++) {
        if (could_be_reading(good[i], pairs->ranks[GOOD]) && has_last_digits(good[i])) {
            has_reading = true;
            is_broken |= bad[i] != 0 && !(bad[i] > 1e-15 && bad[i] < 1e15);
        } else {
            is_broken |=
                is_count(good[i]) && !is_count(bad[i]) && are_one_bit_apart(good[i], bad[i]);
        }
    }
    return has_reading && is_broken;
}

/* `step` is 1 or -1. A call has at most two fingerprints. */
static size_t count_nearby(const struct pairs *pairs, const bool *readings, size_t index, int step)
{
    size_t count = 0;
    for (int away = 1; away <= 2 * NEARBY_CALLS; away++) {
        size_t other = index + (size_t)(away * step);
        if (other >= pairs->count || !fingerprint_is_collective(pairs_bad(pairs, other)))
            break;
        count += readings[other];
    }
    return count;
}

static bool is_amid_readings(const struct pairs *pairs, const bool *readings, size_t index)
{
    size_t before = count_nearby(pairs, readings, index, -1);
    size_t after = count_nearby(pairs, readings, index, 1);
    return before && after && before + after >= READINGS_AROUND;
}

static bool has_only_magnitudes(const struct pairs *pairs, size_t index)
{
    const double *good = fingerprint_numbers(pairs->ranks[GOOD], pairs_good(pairs, index));
    const double *bad = fingerprint_numbers(pairs->ranks[BAD], pairs_bad(pairs, index));
    for (size_t i = 0; i < pairs_bad(pairs, index)->number_count; i++)
        if (!isfinite(good[i]) || !isfinite(bad[i]) || good[i] < 0 || bad[i] < 0)
            return false;
    return true;
}

/* What a rank gave at one call path. */
struct path_counts {
    uint32_t readings, differences; /* in all */
    uint32_t repeats;               /* so far; a share of none or all proves nothing */
};

static struct path_counts *counts_at(GHashTable *paths, const struct pairs *pairs, size_t index)
{
    void *path = GUINT_TO_POINTER(pairs_bad(pairs, index)->path);
    struct path_counts *counts = g_hash_table_lookup(paths, path);
    if (!counts)
        g_hash_table_insert(paths, path, counts = g_new0(struct path_counts, 1));
    return counts;
}

/* One number in fifty has the marks of a reading by chance. Sums of readings lose them, but share
 * their path with readings; squares, shares and rates are reduced amid readings. */
static bool is_timing(const struct pairs *pairs, const bool *readings, size_t index,
                      const struct path_counts *path)
{
    bool is_timed = path->readings >= READINGS_AROUND && 2 * path->readings >= path->differences;
    if (readings[index])
        return is_timed || path->repeats < REPEATS;
    return has_only_magnitudes(pairs, index) && !clocks_are_broken(pairs, index) &&
           (is_timed || (fingerprint_is_collective(pairs_bad(pairs, index)) && !path->repeats &&
                         is_amid_readings(pairs, readings, index)));
}

void clocks_excuse(struct pairs *pairs)
{
    g_autofree bool *readings = g_new(bool, pairs->count);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < pairs->count; i++) {
        readings[i] = is_reading(pairs, i);
        if (pairs_gives_other(pairs, i)) {
            counts_at(paths, pairs, i)->differences++;
            counts_at(paths, pairs, i)->readings += readings[i];
        }
    }
    for (size_t i = 0; i < pairs->count; i++) {
        if (!sends_few_doubles(pairs, i))
            continue;
        struct path_counts *path = counts_at(paths, pairs, i);
        double first = pairs_bad(pairs, i)->numbers[0];
        path->repeats += pairs->likeness[i] == LIKE_SAME && first != 0 && first != 1;
        if (pairs->likeness[i] == LIKE_DIFFERENT && is_timing(pairs, readings, i, path))
            pairs->likeness[i] = LIKE_CLOCK;
    }
}
