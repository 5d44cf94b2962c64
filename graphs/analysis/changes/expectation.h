/* What value each rank of the bad run should have had, going by the good run and by its peers.
 * A rank is odd if its value is not the expected one. A value of 0 means that it took no part. */
#ifndef ODDRANK_CHANGES_EXPECTATION_H
#define ODDRANK_CHANGES_EXPECTATION_H

#include <stdbool.h>
#include <stddef.h>

/* One measure at one site, for each rank. */
struct column {
    size_t count;
    double *values;
};

struct shift {
    size_t active;  /* ranks with a value in either run */
    size_t changed; /* of those */
    double ratio;   /* the median of bad / good, where there are both; 0 if nowhere */
};

/* The next three take columns of the same ranks. */
struct shift expectation_shift(struct column good, struct column bad);

/* Whether the same values only went to other ranks. */
bool expectation_is_shuffled(struct column good, struct column bad);

/* For when the ranks changed together, by `ratio`: each should do as those that it used to equal.
 */
void expectation_from_peers(struct column good, struct column bad, double ratio, double *expected);

/* For runs of different rank counts: each rank should do as some ranks did before, or as most do
 * now. A size may also differ a little, as it does when a mesh is divided anew. */
void expectation_from_roles(struct column good, struct column bad, bool is_size, double *expected);

/* 0 if no value is above 0. */
double expectation_median(struct column column);

#endif
