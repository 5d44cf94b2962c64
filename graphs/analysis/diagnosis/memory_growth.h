/* Whether a rank's resident memory grows steadily up to the end of its run, and since when. */
#ifndef ODDRANK_DIAGNOSIS_MEMORY_GROWTH_H
#define ODDRANK_DIAGNOSIS_MEMORY_GROWTH_H

#include "graphs/model/timeline.h"

struct memory_growth {
    struct span span;
    double bytes;       /* without one-off allocations */
    double resident;    /* at the end of the span */
    double latest_rate; /* in bytes a second; 0 unless it is far from the mean */
};

/* False if it does not, or by less than `least_bytes`. A rank that `has_exited` may have freed its
 * data, or gathered its results, just before. */
bool memory_growth_find(const timeline *course, size_t rank, bool has_exited, double least_bytes,
                        struct memory_growth *found);

/* What the rank has gained in the span, steadily or not, without one-off allocations. */
struct memory_growth memory_growth_within(const timeline *course, size_t rank, struct span span);

/* Whether it only came to use memory that it had all along, such as an array or a mapped file. */
bool memory_growth_is_first_use(const timeline *course, size_t rank,
                                const struct memory_growth *growth);

/* In bytes a second. */
static inline double memory_growth_rate(const struct memory_growth *growth)
{
    return growth->bytes * 1e9 / MAX(span_length(growth->span), 1);
}

/* What is to be expected from now on. */
static inline double memory_growth_next_rate(const struct memory_growth *growth)
{
    return growth->latest_rate > 0 ? growth->latest_rate : memory_growth_rate(growth);
}

#endif
