/* Which ranks got slower or faster, and where. None of it is a finding. */
#ifndef ODDRANK_SPEED_SPEED_H
#define ODDRANK_SPEED_SPEED_H

#include "graphs/analysis/accounts/accounts.h"
#include "graphs/analysis/comparison.h"

struct speed_change {
    enum account_part part; /* ACCOUNT_COMPUTING for a function; else of the main thread's time */
    enum side side;         /* that took longer */
    profile_path_id path;   /* the function's busiest, on that side */
    const char *routine;
    rankset *ranks;
    enum record_unit unit;
    int32_t rank;          /* the one that changed most, */
    int64_t values[SIDES]; /* and its amounts */
};

extern const struct analysis speed_analysis;

/* A GArray of struct speed_change: what got slower first, and the largest change first. */
void *speed_compare(const comparison *compared);

#endif
