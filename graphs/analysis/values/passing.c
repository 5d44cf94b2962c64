/* All differences at one call path are judged together, by how they began and what came after.
 * Some are *telling*, and stay whatever follows. The others pass if the data agree again before the
 * next telling one, or if all ranks differ so as the run closes. */
#include "graphs/analysis/values/passing.h"

#include <float.h>
#include <math.h>

#include "graphs/analysis/values/fingerprints.h"

enum {
    PERSISTENT = 3,   /* so many differences of a rank, up to its last turn, have lasted */
    LARGEST_ID = 256, /* bytes, as of a host's name */
    SCALAR = 8,       /* bytes that leave no room for any that are unset */
    GIVE = 4,         /* what a rank gives says so much more of its state than what it gets */
};

/* Two measurements of a time or a size differ by more than this, and rounding by less. */
static const double coarse = 1e-4;

/* Data that agree, and are not what their call had the last time: a constant proves nothing. */
struct agreement {
    uint64_t any, of_numbers, of_reductions;
};

struct site {
    uint32_t first_turn; /* in which any rank differs, from 1; 0 if none does */
    uint32_t givers;     /* in that turn */
    uint32_t dissenters; /* those of them that differ */
    uint32_t witnesses;  /* what the ranks gave and was the same, up to that turn */
    uint32_t agreements; /* likewise, in all turns */
    uint32_t takers, misled_takers;
    bool has_results; /* floating-point numbers differ, and are no counters */
    bool is_coarse, is_rounded, is_last_bits, is_bulky, is_flipped, is_reduced;
    bool is_early, is_persistent, agrees_again, lasts;

    /* Of the rank that is being walked. */
    const struct pairs *rank;
    uint32_t turn, differences;
    uint64_t last_hashes[2]; /* given and received */
    bool last_differs;
    struct agreement before; /* its first difference */
};

struct judging {
    struct job_pairs *all;
    const struct value_options *options;
    struct site *sites; /* by path */
    bool sends_unset_numbers;
};

static bool agrees(const struct pairs *pairs, size_t index)
{
    return pairs->likeness[index] <= LIKE_ROUNDING ||
           (pairs->likeness[index] == LIKE_VARYING && pairs_distance(pairs, index) <= coarse);
}

/* Counts the turn. */
static struct site *visit(const struct judging *judging, const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *print = pairs_bad(pairs, index);
    struct site *site = &judging->sites[print->path];
    if (site->rank != pairs) {
        site->rank = pairs;
        site->turn = site->differences = 0;
        site->last_hashes[0] = site->last_hashes[1] = 0;
    }
    site->turn += !fingerprint_is_received(print);
    return site;
}

static void walk(const struct judging *judging,
                 void (*step)(const struct judging *judging, struct pairs *pairs))
{
    for (size_t i = 0; i < profile_path_count(judging->all->jobs[BAD]); i++)
        judging->sites[i].rank = NULL;
    for (size_t i = 0; i < judging->all->count; i++)
        step(judging, &judging->all->ranks[i]);
}

/* ---- How they began ---- */

static bool is_closing(const struct pairs *pairs, size_t index)
{
    const struct profile_rank *rank = pairs->ranks[BAD];
    return rank->header.flags & RECORD_FINALIZED &&
           (double)pairs_bad(pairs, index)->call >
               CLOSING_PROGRESS * (double)rank->common->fingerprints.state.calls;
}

static void find_first_turns(const struct judging *judging, struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        struct site *site = visit(judging, pairs, i);
        if (!pairs_gives_other(pairs, i))
            continue;
        if (!site->first_turn || site->turn < site->first_turn)
            site->first_turn = site->turn;
        site->is_early |= !is_closing(pairs, i);
    }
}

/* Large whole numbers, such as cycles. Of many numbers, the sums tell. */
static bool is_counter(const struct record_fingerprint *print)
{
    enum { LEAST = 100000 };
    double largest = 0;
    for (size_t i = 0; i < MIN(print->number_count, RECORD_OWN_NUMBERS); i++) {
        if (print->numbers[i] != floor(print->numbers[i]))
            return false;
        largest = MAX(largest, print->numbers[i]);
    }
    return largest >= LEAST;
}

static void describe_beginnings(const struct judging *judging, struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        struct site *site = visit(judging, pairs, i);
        const struct record_fingerprint *print = pairs_bad(pairs, i);
        if (!site->first_turn || fingerprint_is_received(print))
            continue;
        site->givers += site->turn == site->first_turn;
        site->witnesses += site->turn <= site->first_turn && agrees(pairs, i);
        site->agreements += agrees(pairs, i);
        site->last_differs = pairs_gives_other(pairs, i);
        site->differences += site->last_differs;
        if (site->turn != site->first_turn || !pairs_gives_other(pairs, i))
            continue;
        const struct record_fingerprint *good = pairs_good(pairs, i);
        double distance = pairs_distance(pairs, i);
        site->dissenters++;
        site->has_results |= print->number_count && print->other_hash == good->other_hash &&
                             !(is_counter(print) && is_counter(good));
        /* The sums of many numbers may hide rounding. Among few, only an address is so small. */
        bool is_hidden = distance < DBL_EPSILON * DBL_EPSILON;
        site->is_coarse |=
            distance > coarse || (is_hidden && print->number_count <= RECORD_KEPT_NUMBERS);
        site->is_rounded |= !is_hidden && distance <= coarse;
        site->is_last_bits |= pairs_is_rounding(pairs, i);
        site->is_reduced |= print->flags & RECORD_OF_REDUCTION;
        site->is_bulky |= print->bytes > LARGEST_ID;
        site->is_flipped |= fingerprint_is_flipped(print, good);
    }
    for (size_t i = 0; i < pairs->count; i++) {
        struct site *site = &judging->sites[pairs_bad(pairs, i)->path];
        site->is_persistent |= site->last_differs && site->differences >= PERSISTENT;
    }
}

static bool is_on_all(const struct site *site)
{
    return site->dissenters > 1 && site->dissenters == site->givers;
}

/* Where no floating-point numbers were seen to agree, the integers are the result. */
static bool sums_up(const struct site *site)
{
    return !site->is_early && is_on_all(site) && !site->has_results &&
           site->before.of_numbers >= WITNESSES;
}

/* Programs move numbers that they never set, but do not reduce them. */
static bool are_results_telling(const struct site *site, const struct record_fingerprint *print,
                                bool is_spoilt, bool is_steady, bool may_be_unset)
{
    if (print->flags & RECORD_OF_REDUCTION)
        return is_spoilt || is_steady || !is_on_all(site) || !site->is_coarse ||
               site->witnesses >= WITNESSES;
    if (print->bytes <= SCALAR && (is_spoilt || is_steady || site->witnesses >= WITNESSES))
        return true;
    return fingerprint_is_message(print) &&
           ((site->witnesses >= WITNESSES && !may_be_unset) || site->is_persistent ||
            (site->is_rounded && is_on_all(site)));
}

static bool are_bytes_telling(const struct site *site, const struct record_fingerprint *print,
                              bool is_flipped, bool is_steady)
{
    bool is_all_set = is_flipped || print->bytes <= SCALAR || site->is_reduced;
    bool is_partial = site->dissenters < site->givers;
    if (is_steady)
        return true;
    if (is_on_all(site))
        return false;
    if (is_flipped && site->witnesses &&
        (print->bytes > SCALAR || fingerprint_is_message(print) ||
         (site->is_reduced && site->dissenters == 1)))
        return true;
    return (is_all_set || fingerprint_is_message(print)) &&
           (site->witnesses >= WITNESSES || (is_partial && site->is_persistent) ||
            (is_partial && is_all_set && site->agreements >= WITNESSES));
}

static bool is_telling(const struct judging *judging, const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *print = pairs_bad(pairs, index),
                                    *good = pairs_good(pairs, index);
    const struct site *site = &judging->sites[print->path];
    const enum habit habit = pairs->habits[index];
    const bool is_flipped = fingerprint_is_flipped(print, good);
    if (site->lasts)
        return true;
    if (habit == HABIT_UNSTEADY)
        return is_flipped && print->bytes > LARGEST_ID;
    if (habit == HABIT_UNLIKE || print->role == RECORD_SHOWN ||
        (print->number_count && judging->options->compares_timings))
        return true;
    if (!site->has_results)
        return are_bytes_telling(site, print, is_flipped, habit == HABIT_STEADY);
    return is_flipped || pairs_has_rounded_number(pairs, index) ||
           are_results_telling(site, print, fingerprint_is_spoilt(print, good),
                               habit == HABIT_STEADY,
                               judging->sends_unset_numbers && site->is_coarse);
}

/* ---- What came after ---- */

/* How a stretch without telling differences ends on a rank. */
enum ending {
    ENDING_QUIET,
    ENDING_CUT,      /* the rank did not finish, or made other calls */
    ENDING_FLIP,     /* in one bit, which is no effect of unset data */
    ENDING_OWN,      /* in another difference that no other rank has at that call */
    ENDING_SHARED,   /* in one that may be the effect of anything before */
    ENDING_ROUNDING, /* in the last bits, which are no effect of a large error */
};

static enum ending ending_at(const struct site *site)
{
    if (site->is_last_bits)
        return ENDING_ROUNDING;
    if (site->is_flipped)
        return ENDING_FLIP;
    if (site->dissenters == 1 && site->givers > 1)
        return ENDING_OWN;
    return ENDING_SHARED;
}

static bool may_have_caused(const struct site *site, enum ending ending)
{
    return site->is_flipped || (ending == ENDING_ROUNDING ? !site->has_results || !site->is_coarse
                                                          : ending != ENDING_FLIP);
}

static bool outweighs(const struct site *site, struct agreement now, enum ending ending)
{
    if (!may_have_caused(site, ending))
        return true;
    bool may_be_result =
        (site->has_results && (ending > ENDING_CUT || site->is_reduced)) ||
        (site->is_persistent && (site->has_results || site->is_bulky || site->is_reduced));
    uint64_t since =
        may_be_result ? now.of_numbers - site->before.of_numbers : now.any - site->before.any;
    /* Other parts of a result agree until they are put together. */
    if (ending != ENDING_QUIET &&
        ((site->is_flipped && !is_on_all(site)) || (may_be_result && ending >= ENDING_SHARED) ||
         (ending == ENDING_ROUNDING && !is_on_all(site))) &&
        now.of_reductions == site->before.of_reductions)
        return false;
    return since >= GIVE && 2 * since >= (uint64_t)GIVE * site->differences;
}

static void weigh(GPtrArray *open, struct agreement now, enum ending ending)
{
    for (guint i = 0; i < open->len; i++) {
        struct site *site = open->pdata[i];
        site->agrees_again |= outweighs(site, now, ending);
    }
    g_ptr_array_set_size(open, 0);
}

static void count_takers(GPtrArray *taken, enum ending ending)
{
    for (guint i = 0; i < taken->len; i++) {
        struct site *site = taken->pdata[i];
        site->takers++;
        site->misled_takers += ending >= ENDING_FLIP && may_have_caused(site, ending);
    }
    g_ptr_array_set_size(taken, 0);
}

static void agree(struct agreement *agreed, const struct record_fingerprint *print)
{
    uint64_t weight = fingerprint_is_received(print) ? 1 : GIVE;
    agreed->any += weight;
    agreed->of_numbers += print->number_count ? weight : 0;
    agreed->of_reductions += print->number_count && print->flags & RECORD_OF_REDUCTION;
}

static void follow_up(const struct judging *judging, struct pairs *pairs)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    struct agreement agreed = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        struct site *site = visit(judging, pairs, i);
        const struct record_fingerprint *print = pairs_bad(pairs, i);
        const bool is_received = fingerprint_is_received(print);
        const bool is_news = print->bytes && print->hash != site->last_hashes[is_received];
        site->last_hashes[is_received] = print->hash;
        if (is_news && agrees(pairs, i)) {
            agree(&agreed, print);
            if (!is_received)
                count_takers(taken, ENDING_QUIET);
        } else if (is_received) {
            if (pairs->likeness[i] != LIKE_DIFFERENT && pairs->likeness[i] != LIKE_VARYING)
                continue;
            struct source source = source_find(judging->all, pairs_rank(pairs), print);
            if (source.likeness != LIKE_DIFFERENT)
                continue;
            struct site *origin = &judging->sites[source.given->path];
            g_ptr_array_add(taken, origin);
            if (origin->is_flipped && origin->has_results)
                weigh(open, agreed, ending_at(origin));
        } else if (pairs->likeness[i] != LIKE_DIFFERENT) {
            continue;
        } else if (is_telling(judging, pairs, i)) {
            weigh(open, agreed, ending_at(site));
            count_takers(taken, ending_at(site));
        } else if (site->differences++ == 0) {
            site->before = agreed;
            g_ptr_array_add(open, site);
        }
    }
    bool is_whole =
        pairs->ranks[BAD]->header.flags & RECORD_FINALIZED && pairs->paired_count == pairs->count;
    weigh(open, agreed, is_whole ? ENDING_QUIET : ENDING_CUT);
    count_takers(taken, ENDING_QUIET);
}

/* A rank may go on as before, while all that it told go astray. */
static bool has_misled(const struct site *site)
{
    return site->dissenters == 1 && site->takers && site->misled_takers == site->takers;
}

static void excuse(const struct judging *judging, struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const struct site *site = &judging->sites[pairs_bad(pairs, i)->path];
        if (!pairs_gives_other(pairs, i) || is_telling(judging, pairs, i))
            continue;
        if (sums_up(site) || (!site->is_early && pairs->habits[i] == HABIT_UNSTEADY) ||
            (site->agrees_again && !has_misled(site)))
            pairs->likeness[i] = LIKE_PASSING;
    }
}

void passing_excuse(struct job_pairs *all, const struct value_options *options)
{
    g_autofree struct site *sites = g_new0(struct site, profile_path_count(all->jobs[BAD]));
    struct judging judging = {all, options, sites, false};
    sources_update(all);
    walk(&judging, find_first_turns);
    walk(&judging, describe_beginnings);
    walk(&judging, follow_up);
    size_t unset = 0;
    /* Results that stay different are telling too, for what came before them. */
    for (size_t i = 0; i < profile_path_count(all->jobs[BAD]); i++) {
        unset += sites[i].has_results && sites[i].is_coarse && !sites[i].is_reduced &&
                 sites[i].agrees_again;
        sites[i].lasts = sites[i].has_results && sites[i].is_early && !sites[i].agrees_again &&
                         sites[i].is_persistent;
        sites[i].takers = sites[i].misled_takers = 0;
        sites[i].agrees_again = false;
    }
    judging.sends_unset_numbers = unset > 1;
    walk(&judging, follow_up);
    walk(&judging, excuse);
}
