/* Programs send their timings, which differ in any two runs. This recognises them. */
#ifndef ODDRANK_VALUES_CLOCKS_H
#define ODDRANK_VALUES_CLOCKS_H

#include "graphs/analysis/values/pairs.h"

/* Changes LIKE_DIFFERENT to LIKE_CLOCK where the rank sent its timings. */
void clocks_excuse(struct pairs *pairs);

/* Whether a pair has a clock's readings, and a number beside or in place of one that no clock can
 * account for. */
bool clocks_are_broken(const struct pairs *pairs, size_t index);

#endif
