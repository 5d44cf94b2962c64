/* Where a run's NaNs and infinities began. */
#ifndef ODDRANK_VALUES_NON_FINITE_H
#define ODDRANK_VALUES_NON_FINITE_H

#include "graphs/model/profile.h"

struct non_finite {
    int32_t rank;
    bool is_nan;
    bool follows_infinity; /* the rank had received one before it sent this NaN */
    /* A received one only if no rank sent one first, as when a sum overflows. */
    const struct record_fingerprint *print;
};

/* Of struct non_finite, earliest first. `receivers` gets those that received one; it may be NULL.
 */
GArray *non_finite_find(const profile *job, rankset *receivers);

/* A sentence, which the caller frees. */
char *non_finite_reason(const profile *job, const struct non_finite *origin);

#endif
