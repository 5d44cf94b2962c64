/* Sums the wait-for graph up in a few lines, whatever the number of ranks. */
#ifndef ODDRANK_DIAGNOSIS_WAIT_GROUPS_H
#define ODDRANK_DIAGNOSIS_WAIT_GROUPS_H

#include "graphs/analysis/diagnosis/waits.h"

/* An array of struct wait_group, those nearest to the first suspect first. */
GArray *wait_groups_build(const struct facts *facts, const struct rank_state *suspect);

#endif
