/* Whether another order of messages is where a rank's data began to differ. */
#ifndef ODDRANK_VALUES_WILDCARDS_H
#define ODDRANK_VALUES_WILDCARDS_H

#include "graphs/analysis/values/pairs.h"

/* Makes at most one pair LIKE_OTHER_MATCH. Call it after all excuses. */
void wildcards_judge(struct pairs *pairs);

#endif
