/* Ranks that crashed, aborted or vanished, told apart from those that were then taken down. */
#ifndef ODDRANK_DIAGNOSIS_FAILURES_H
#define ODDRANK_DIAGNOSIS_FAILURES_H

#include "graphs/analysis/diagnosis/facts.h"

/* The states of the ranks that failed by their own doing, the first to fail first. */
GPtrArray *failures_find(const struct facts *facts);

static inline const struct rank_state *failures_first(const struct facts *facts)
{
    return facts->failures->pdata[0];
}

/* When it threw the exception that it ended by, or else ended, or else was last seen. */
uint64_t failures_time(const struct facts *facts, const struct rank_state *state);

/* The states of those that went silent before the rest, earliest first; or else, without
 * `is_early`, of the largest that did so at a memory limit. */
GPtrArray *failures_find_vanished(const struct facts *facts, bool *is_early);

bool failures_is_near_memory_limit(const struct rank_state *state);

/* Whether the two ended in the same way and place. */
bool failures_are_alike(const struct rank_state *a, const struct rank_state *b);

#endif
