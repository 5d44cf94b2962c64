/* A weight, with each rank's part in it where that is known. A zeroed tally is empty.
 * Functions that return FALSE met a value that does not fit in 64 bits. */
#ifndef ODDRANK_GRAPHS_CSTG_TALLY_H
#define ODDRANK_GRAPHS_CSTG_TALLY_H

#include "graphs/model/profile.h"

struct tally {
    int64_t total;
    bool has_total; /* a minimum of nothing is not 0 */
    GArray *runs;   /* of struct profile_run; may be NULL */
    guint settled;  /* so many runs at the start are in rising order and do not overlap */
};

void tally_clear(struct tally *tally);

gboolean tally_add_total(struct tally *tally, int64_t value, enum record_combine how);

/* These leave the total alone. Runs may come in any order and overlap, at a cost that follows what
 * is added; tally_settle() then puts them in order. */
gboolean tally_add_run(struct tally *tally, struct profile_run run, enum record_combine how);
gboolean tally_add_runs(struct tally *tally, const struct tally *other, enum record_combine how);
gboolean tally_settle(struct tally *tally, enum record_combine how);

/* The rest take settled tallies. */

const struct profile_run *tally_runs(const struct tally *tally, size_t *count);

/* Sets the total to what the runs come to. */
gboolean tally_total_runs(struct tally *tally, enum record_combine across_ranks);

/* These fill an empty tally: with `a` minus `b`, and with the part of `whole` that is `only`'s. */
gboolean tally_subtract(struct tally *result, const struct tally *a, const struct tally *b);
gboolean tally_narrow(struct tally *result, const struct tally *whole, const rankset *only,
                      enum record_combine across_ranks);

/* Fills an empty tally with a share, from 0 to 1, of a sum. */
gboolean tally_scale(struct tally *result, const struct tally *whole, double share);

/* Runs as text: "0-3:100 4:90". Parsing fills an empty tally, and fails on any other text. */
char *tally_format_runs(const struct tally *tally);
gboolean tally_parse_runs(struct tally *tally, const char *text);

#endif
