#include "plugin/watch/sharing/thinning.h"

#include <string.h>

/* A note takes 200 ns, or 0.4% of the time, unless its path has left the caches. */
enum { NS_PER_NOTE = 50000, MOST_CREDIT = 16384, FORGETTING_NS = NS_PER_SECOND };

/* Where credit would serve fewer than one block in so many, it names next to nothing, and each of
 * its notes is of another path. A pause ends such a flood. */
enum { FLOOD = 10, PAUSE_NS = 50 * NS_PER_MS };

THREAD_LOCAL int64_t thinning_credit;
uint8_t thinning_places[(1 << THINNING_PLACE_BITS) / CHAR_BIT];

bool thinning_refill(void)
{
    static THREAD_LOCAL uint64_t refilled_ns;
    static uint64_t forgotten_ns;
    const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
    const uint64_t earned = (now_ns - refilled_ns) / NS_PER_NOTE;
    if (!earned)
        return false;
    refilled_ns = now_ns;
    const bool is_flooded =
        earned < PAUSE_NS / NS_PER_NOTE && (uint64_t)-thinning_credit / FLOOD > earned;
    thinning_credit = is_flooded ? -1 : (int64_t)MINIMUM(earned, MOST_CREDIT);
    if (now_ns >= LOAD(forgotten_ns) + FORGETTING_NS) {
        STORE(forgotten_ns, now_ns);
        memset(thinning_places, 0, sizeof thinning_places);
    }
    return !is_flooded;
}
