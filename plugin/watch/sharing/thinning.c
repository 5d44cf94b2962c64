#include "plugin/watch/sharing/thinning.h"

#include <string.h>

/* Among a program's own data a note takes up to 200 ns, so this is at most 0.4% of the time. */
enum { NS_PER_NOTE = 50000, MOST_CREDIT = 16384, FORGETTING_NS = NS_PER_SECOND };

THREAD_LOCAL int64_t thinning_credit;
bool thinning_places[1 << THINNING_PLACE_BITS];

bool thinning_refill(void)
{
    static THREAD_LOCAL uint64_t refilled_ns;
    static uint64_t forgotten_ns;
    const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
    const uint64_t earned = (now_ns - refilled_ns) / NS_PER_NOTE;
    if (!earned)
        return false;
    refilled_ns = now_ns;
    thinning_credit = (int64_t)MINIMUM(earned, MOST_CREDIT);
    if (now_ns >= LOAD(forgotten_ns) + FORGETTING_NS) {
        STORE(forgotten_ns, now_ns);
        memset(thinning_places, 0, sizeof thinning_places);
    }
    return true;
}
