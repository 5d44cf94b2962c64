/* Tells a difference between two counts of samples from chance. */
#ifndef ODDRANK_BASE_NOISE_H
#define ODDRANK_BASE_NOISE_H

#include <stdbool.h>

/* Whether `count` is a quarter above `usual`, and five standard deviations. The variance of a count
 * of random events is the count. */
static inline bool noise_is_exceeded(double count, double usual)
{
    double gap = count - usual;
    return gap > 0 && gap >= usual / 4 && gap * gap >= 25 * count;
}

#endif
