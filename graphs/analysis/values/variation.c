#include "graphs/analysis/values/variation.h"

#include <float.h>
#include <math.h>

#include "graphs/analysis/values/clocks.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/passing.h"
#include "graphs/render/words.h"

/* Two runs are a small sample of rounding, so a real difference must be far beyond theirs. */
static const double margin = 1e4;

/* Of doubles, after some cancellation. */
static const double least_rounding = 1e-10;

static float *measure(const struct pairs *pairs)
{
    const struct profile_rank *good = pairs->ranks[GOOD], *other = pairs->ranks[BAD];
    bool is_whole =
        !other->common->fingerprints.state.is_full && other->header.flags & RECORD_FINALIZED;
    float *distances = g_new(float, good->common->fingerprints.log_count);
    for (size_t i = 0; i < good->common->fingerprints.log_count; i++)
        distances[i] = is_whole ? INFINITY : NAN;
    for (size_t i = 0; i < pairs->count; i++) {
        enum likeness likeness = pairs->likeness[i];
        if (pairs->partners[i])
            distances[pairs->partners[i] - 1] = likeness == LIKE_SAME      ? 0
                                                : likeness == LIKE_UNKNOWN ? NAN
                                                : likeness == LIKE_CLOCK
                                                    ? INFINITY
                                                    : (float)pairs_distance(pairs, i);
    }
    return distances;
}

struct variation *variation_new(const struct job_pairs *all)
{
    struct variation *variation = g_new(struct variation, 1);
    *variation = (struct variation){.job = all->jobs[BAD],
                                    .distances = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < all->count; i++)
        g_hash_table_insert(variation->distances, GINT_TO_POINTER(pairs_rank(&all->ranks[i])),
                            measure(&all->ranks[i]));
    return variation;
}

void variation_free(struct variation *variation)
{
    if (variation)
        g_hash_table_unref(variation->distances);
    g_free(variation);
}

/* ---- All good runs together ---- */

/* Of what the bad run gave at a call path. */
struct tally {
    uint32_t agreements, differences;
};

struct learning {
    const profile *good;
    const GPtrArray *variations;
    bool lasts, is_all_varying;
    bool has_other_texts, has_other_second; /* the bad run, where the good ones agree */
    struct tally *tallies;                  /* by the bad run's paths */
    float *noise;    /* the largest distance, by the first good run's paths */
    double rounding; /* of the coarsest kind of number that varies */
};

/* The largest of each fingerprint's distances. */
static float *join(const struct learning *learning, const struct profile_rank *good)
{
    float *largest = g_new(float, good->common->fingerprints.log_count);
    for (size_t i = 0; i < good->common->fingerprints.log_count; i++)
        largest[i] = NAN;
    for (guint run = 0; run < learning->variations->len; run++) {
        const struct variation *variation = learning->variations->pdata[run];
        const float *own =
            g_hash_table_lookup(variation->distances, GINT_TO_POINTER(good->header.rank));
        for (size_t i = 0; own && i < good->common->fingerprints.log_count; i++)
            largest[i] = fmaxf(largest[i], own[i]);
    }
    return largest;
}

static void learn(struct learning *learning, const struct pairs *pairs)
{
    const struct profile_rank *good = pairs->ranks[GOOD];
    for (size_t i = 0; i < pairs->count; i++) {
        const struct record_fingerprint *print = pairs_bad(pairs, i);
        struct tally *tally = &learning->tallies[print->path];
        tally->differences += pairs_gives_other(pairs, i);
        tally->agreements += pairs->likeness[i] == LIKE_SAME && !fingerprint_is_received(print);
    }
    g_autofree float *distances = join(learning, good);
    for (size_t i = 0; i < good->common->fingerprints.log_count; i++) {
        const struct record_fingerprint *print = &good->common->fingerprints.log[i];
        learning->noise[print->path] = fmaxf(learning->noise[print->path], distances[i]);
        bool may_vary = !learning->variations->len || (distances[i] > 0 && isfinite(distances[i]));
        if (may_vary && print->flags & RECORD_OF_FLOATS)
            learning->rounding = FLT_EPSILON;
    }
}

/* From where on most of a rank's data varies, so that what still agrees may do so by chance. */
static size_t find_divergence(const struct profile_fingerprints *good, const float *distances)
{
    size_t start = good->log_count;
    double balance = 0, best = 0;
    for (size_t i = good->log_count; i-- > 0;) {
        double bytes = (double)good->log[i].bytes;
        balance += distances[i] > 0 ? bytes : distances[i] == 0 ? -bytes : 0;
        if (balance > best) {
            best = balance;
            start = i;
        }
    }
    return start;
}

static bool share_a_period(const struct learning *learning, const struct pairs *pairs, uint64_t ns)
{
    uint64_t period = pairs->ranks[GOOD]->header.start_unix_ns / ns;
    for (guint run = 0; run < learning->variations->len; run++) {
        const struct variation *variation = learning->variations->pdata[run];
        if (profile_rank_at(variation->job, 0)->header.start_unix_ns / ns != period)
            return false;
    }
    return pairs->ranks[BAD]->header.start_unix_ns / ns != period;
}

/* Whether the good runs have something in common that the bad one lacks, and that programs send as
 * text: hosts, the command or the date. */
static bool have_other_texts(const struct learning *learning, const struct job_pairs *all)
{
    enum { DAY = 86400 };
    const struct pairs *first = &all->ranks[0];
    for (const struct pairs *pairs = first; pairs < first + all->count; pairs++)
        if (!g_str_equal(pairs->ranks[GOOD]->header.host, pairs->ranks[BAD]->header.host))
            return true;
    return g_strcmp0(first->ranks[GOOD]->common->command, first->ranks[BAD]->common->command) !=
               0 ||
           share_a_period(learning, first, DAY * SECOND_NS);
}

static bool may_be_circumstance(const struct learning *learning,
                                const struct record_fingerprint *good,
                                const struct record_fingerprint *bad)
{
    enum { LONGEST_TEXT = 4096, LONGEST_TIME = 16, SECONDS_APART = 4096 };
    if (good->flags & RECORD_OF_REDUCTION)
        return false;
    return (learning->has_other_texts && good->bytes <= LONGEST_TEXT) ||
           (learning->has_other_second && good->bytes <= LONGEST_TIME &&
            (good->parity ^ bad->parity) < SECONDS_APART);
}

/* Counters come in a row, and a slow one may have stood still between the good runs. */
static bool is_amid_noise(const struct learning *learning, const struct pairs *pairs,
                          const float *distances, size_t partner)
{
    enum { NEARBY = 8 };
    const struct profile_fingerprints *good = &pairs->ranks[GOOD]->common->fingerprints;
    const char *call = words_callee(learning->good, good->log[partner].path);
    for (size_t i = partner - MIN(partner, NEARBY); i < MIN(partner + NEARBY, good->log_count); i++)
        if (distances[i] > 0 && good->log[i].role == good->log[partner].role &&
            good->log[i].bytes == good->log[partner].bytes &&
            good->log[i].number_count == good->log[partner].number_count &&
            g_str_equal(words_callee(learning->good, good->log[i].path), call))
            return true;
    return false;
}

/* Good runs that go the same way differ in unset numbers, and those are not one bit apart. Those
 * that do not differ by rounding. */
static bool is_unlike(const struct learning *learning, const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    if (!learning->variations->len)
        return false;
    if (!learning->lasts)
        return good->number_count > RECORD_OWN_NUMBERS && fingerprint_is_flipped(bad, good);
    double noise = MAX(learning->noise[good->path], learning->rounding);
    double distance = pairs_distance(pairs, index);
    return isfinite(distance) ? distance > margin * noise
                              : isfinite(noise) && fingerprint_is_spoilt(bad, good);
}

/* Once the runs have gone different ways, a call may agree by chance. But not in all its turns on
 * all ranks, save for one bit that is no rounding. */
static bool is_lone_flip(const struct learning *learning, const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *good = pairs_good(pairs, index),
                                    *bad = pairs_bad(pairs, index);
    const struct tally *tally = &learning->tallies[bad->path];
    bool is_steady = learning->variations->len ? learning->noise[good->path] == 0
                                               : tally->agreements >= WITNESSES;
    return is_steady && tally->differences == 1 && fingerprint_is_flipped(bad, good) &&
           pairs_distance(pairs, index) > learning->rounding;
}

static void excuse(const struct learning *learning, struct pairs *pairs)
{
    g_autofree float *distances = join(learning, pairs->ranks[GOOD]);
    size_t divergence = learning->is_all_varying ? 0
                        : learning->lasts
                            ? find_divergence(&pairs->ranks[GOOD]->common->fingerprints, distances)
                            : SIZE_MAX;
    for (size_t i = 0; i < pairs->count; i++) {
        if (pairs->likeness[i] != LIKE_DIFFERENT)
            continue;
        size_t partner = pairs->partners[i] - 1;
        const struct record_fingerprint *good = pairs_good(pairs, i);
        if (learning->noise[good->path] == 0 && partner < divergence) {
            bool may_be_chance =
                !good->number_count && (may_be_circumstance(learning, good, pairs_bad(pairs, i)) ||
                                        is_amid_noise(learning, pairs, distances, partner));
            if (distances[partner] == 0 && !may_be_chance)
                pairs->habits[i] = HABIT_STEADY;
        } else if (clocks_are_broken(pairs, i) ||
                   (is_lone_flip(learning, pairs, i) &&
                    !is_amid_noise(learning, pairs, distances, partner))) {
            pairs->habits[i] = HABIT_UNLIKE;
        } else if (is_unlike(learning, pairs, i)) {
            pairs->habits[i] = learning->lasts ? HABIT_STEADY : HABIT_UNLIKE;
        } else if (distances[partner] > 0 || learning->lasts) {
            pairs->likeness[i] = LIKE_VARYING;
        } else {
            pairs->habits[i] = HABIT_UNSTEADY;
        }
    }
}

void variations_excuse(const GPtrArray *variations, struct job_pairs *all, bool is_all_varying)
{
    if ((!variations->len && !is_all_varying) || !all->count)
        return;
    g_autofree float *noise = g_new0(float, profile_path_count(all->jobs[GOOD]));
    g_autofree struct tally *tallies = g_new0(struct tally, profile_path_count(all->jobs[BAD]));
    struct learning learning = {.good = all->jobs[GOOD],
                                .variations = variations,
                                .lasts = is_all_varying,
                                .is_all_varying = is_all_varying,
                                .noise = noise,
                                .tallies = tallies,
                                .rounding = least_rounding};
    learning.has_other_texts = have_other_texts(&learning, all);
    learning.has_other_second = share_a_period(&learning, &all->ranks[0], SECOND_NS);
    for (guint run = 0; run < variations->len; run++)
        learning.lasts |= ((const struct variation *)variations->pdata[run])->lasts;
    for (size_t i = 0; i < all->count; i++)
        learn(&learning, &all->ranks[i]);
    for (size_t i = 0; i < all->count; i++)
        excuse(&learning, &all->ranks[i]);
}
