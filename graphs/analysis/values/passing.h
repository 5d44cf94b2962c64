/* Healthy runs differ in process ids, host names, addresses, counters and unset bytes, and their
 * results agree all the same. This tells such differences from those that last. */
#ifndef ODDRANK_VALUES_PASSING_H
#define ODDRANK_VALUES_PASSING_H

#include "graphs/analysis/values/sources.h"

/* After this share of its calls, a rank may be summing up how the run went. */
#define CLOSING_PROGRESS 0.9

/* So many turns that agree show that a call is repeatable. */
enum { WITNESSES = 8 };

/* Changes LIKE_DIFFERENT to LIKE_PASSING in what the ranks gave. */
void passing_excuse(struct job_pairs *all, const struct value_options *options);

#endif
