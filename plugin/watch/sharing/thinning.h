/* Which allocations are worth their call path. A thread that allocates too often for all to be
 * noted keeps the large ones, and the first of each size from each place. */
#ifndef ODDRANK_WATCH_SHARING_THINNING_H
#define ODDRANK_WATCH_SHARING_THINNING_H

#include <limits.h>

#include "plugin/support/arch.h"
#include "plugin/support/basics.h"

enum { THINNING_LARGE_BLOCK = 1024, THINNING_PLACE_BITS = 15, THINNING_CLOCK_CALLS = 1024 };

/* Goes on counting calls below 0. */
extern THREAD_LOCAL int64_t thinning_credit;
/* A bit for each place, so that they stay in the caches. */
extern uint8_t thinning_places[(1 << THINNING_PLACE_BITS) / CHAR_BIT];

/* Whether any credit has accrued. */
bool thinning_refill(void);

static inline bool thinning_keeps(size_t size, struct registers caller)
{
    if (size >= THINNING_LARGE_BLOCK)
        return true;
    const int64_t credit = thinning_credit--;
    if (credit > 0 || (UNLIKELY(credit % THINNING_CLOCK_CALLS == 0) && thinning_refill()))
        return true;
    const uint64_t place =
        hash_add(caller.ip + (size << 32), caller.sp << 8) >> (64 - THINNING_PLACE_BITS);
    uint8_t *seen = &thinning_places[place / CHAR_BIT];
    if (LIKELY(LOAD(*seen) >> place % CHAR_BIT & 1))
        return false;
    SET_BITS(*seen, (uint8_t)(1U << place % CHAR_BIT));
    return true;
}

#endif
