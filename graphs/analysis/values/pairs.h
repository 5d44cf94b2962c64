/* Pairs one rank's fingerprints with those of the good run, and says how alike each pair is. */
#ifndef ODDRANK_VALUES_PAIRS_H
#define ODDRANK_VALUES_PAIRS_H

#include "graphs/model/paired_sites.h"

struct value_options {
    double tolerance; /* relative */
    char **ignored;   /* patterns of functions and tags, then NULL; may be NULL */
    gboolean compares_timings;
};

/* From the least to the most telling. */
enum likeness {
    LIKE_SAME,
    LIKE_ROUNDING,
    LIKE_CLOCK,
    LIKE_IGNORED,
    LIKE_VARYING,     /* the good runs differ in it too */
    LIKE_PASSING,     /* the difference did not last */
    LIKE_UNKNOWN,     /* not read, or beyond the other log */
    LIKE_OTHER_CALL,  /* the good run made no such call */
    LIKE_OTHER_MATCH, /* a wildcard took another message */
    LIKE_DIFFERENT,
};

/* What further good runs show of the call at which a pair differs. */
enum habit {
    HABIT_UNKNOWN,
    HABIT_STEADY,   /* they agree there, or differ by far less */
    HABIT_UNLIKE,   /* they differ there too, but not in this way */
    HABIT_UNSTEADY, /* they agree in this turn of it, but not in all */
};

/* What the ranks of one comparison share. */
struct pairing {
    const struct paired_sites *sites;
    const struct value_options *options;
    uint32_t *sites_by_path[SIDES]; /* an index in `sites` plus 1, or 0 */
    bool *is_ignored;               /* by the bad run's paths */
};

/* A wildcard that took another message than the one posted in its place in the good run. */
struct other_match {
    uint32_t index, counterpart;
};

/* The arrays have a place for each fingerprint in the bad run's log. */
struct pairs {
    const struct profile_rank *ranks[SIDES];
    size_t count;
    size_t paired_count;
    uint32_t *by_key;
    uint32_t *partners; /* an index in the good run's log plus 1, or 0 */
    uint8_t *likeness;
    uint8_t *habits;
    GArray *other_matches; /* of struct other_match, as they were posted */
    size_t first_lacked;   /* the first of the good run's that has no partner, or their count */
};

void pairing_init(struct pairing *shared, const struct paired_sites *sites,
                  const struct value_options *options);
void pairing_clear(struct pairing *shared);

void pairs_init(struct pairs *pairs, const struct pairing *shared, const struct profile_rank *good,
                const struct profile_rank *bad);
void pairs_clear(struct pairs *pairs);

static inline int32_t pairs_rank(const struct pairs *pairs)
{
    return pairs->ranks[BAD]->header.rank;
}

static inline const struct record_fingerprint *pairs_bad(const struct pairs *pairs, size_t index)
{
    return &pairs->ranks[BAD]->common->fingerprints.log[index];
}

/* NULL if it has no partner. */
static inline const struct record_fingerprint *pairs_good(const struct pairs *pairs, size_t index)
{
    uint32_t partner = pairs->partners[index];
    return partner ? &pairs->ranks[GOOD]->common->fingerprints.log[partner - 1] : NULL;
}

static inline bool pairs_gives_other(const struct pairs *pairs, size_t index)
{
    return pairs->likeness[index] == LIKE_DIFFERENT &&
           pairs_bad(pairs, index)->role != RECORD_RECEIVED;
}

/* The fingerprint with the role, communicator, peer, tag and position of `wanted`; else `count`. */
size_t pairs_find(const struct pairs *pairs, const struct record_fingerprint *wanted);

/* How far apart the numbers of a pair that differs are, as a share of the largest: from FLT_MIN
 * to 2. INFINITY if they differ in anything but finite floating-point numbers. */
double pairs_distance(const struct pairs *pairs, size_t index);

/* Whether that is as little as another order of a sum makes. */
bool pairs_is_rounding(const struct pairs *pairs, size_t index);

/* Whether one of its numbers is known to differ by so little. */
bool pairs_has_rounded_number(const struct pairs *pairs, size_t index);

/* The first number that differs by more than the tolerance; `count` if there is none. */
size_t numbers_first_difference(const double *good, const double *bad, size_t count,
                                double tolerance);

#endif
