/* A double among up to 16 is a clock reading if, in both runs, it is positive, under the rank's age
 * plus age_margin, and a whole number of clock steps without being round; or if it is the time of
 * day during the run. So is a finite,
 * non-negative input to a collective with READINGS_AROUND readings within NEARBY_CALLS calls, on
 * both sides of it, unless its path has been repeatable before; and one on a path with so many
 * readings. */
#include "graphs/analysis/values/clocks.h"

#include <math.h>
#include <string.h>

#include "graphs/analysis/values/fingerprints.h"

enum { NEARBY_CALLS = 4, READINGS_AROUND = 3 };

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

static unsigned count_on(GHashTable *counts, const void *path)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, path));
}

/* Squares, shares and rates lose the marks of a reading, but are reduced amid readings. A path
 * that has been repeatable before carries none of them; a share of none or all proves nothing.
 * Sums of readings lose those marks too, but share their path with readings. */
void clocks_excuse(struct pairs *pairs)
{
    g_autofree bool *readings = g_new(bool, pairs->count);
    g_autoptr(GHashTable) repeatable = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) timed = g_hash_table_new(NULL, NULL); /* readings, by path */
    for (size_t i = 0; i < pairs->count; i++) {
        void *path = GUINT_TO_POINTER(pairs_bad(pairs, i)->path);
        readings[i] = is_reading(pairs, i);
        if (readings[i])
            g_hash_table_insert(timed, path, GUINT_TO_POINTER(count_on(timed, path) + 1));
    }
    for (size_t i = 0; i < pairs->count; i++) {
        const struct record_fingerprint *print = pairs_bad(pairs, i);
        void *path = GUINT_TO_POINTER(print->path);
        if (!sends_few_doubles(pairs, i))
            continue;
        if (pairs->likeness[i] == LIKE_SAME && print->numbers[0] != 0 && print->numbers[0] != 1)
            g_hash_table_add(repeatable, path);
        if (pairs->likeness[i] != LIKE_DIFFERENT)
            continue;
        bool is_among_readings =
            count_on(timed, path) >= READINGS_AROUND ||
            (fingerprint_is_collective(print) && !g_hash_table_contains(repeatable, path) &&
             is_amid_readings(pairs, readings, i));
        if (readings[i] ||
            (is_among_readings && has_only_magnitudes(pairs, i) && !clocks_are_broken(pairs, i)))
            pairs->likeness[i] = LIKE_CLOCK;
    }
}
