#include "plugin/record/lease.h"

#include <linux/futex.h>

#include "plugin/record/roster.h"
#include "plugin/support/basics.h"

/* A holder that stands still has more often met a slow file system than been stopped, and a second
 * writer would only add to the load. So the patience is long, grows with the time that the last
 * write took, and doubles with each takeover: some write ends on however slow a disk. */
#define SHORTEST_PATIENCE_NS (5 * NS_PER_SECOND)
#define LONGEST_PATIENCE_NS (120 * NS_PER_SECOND)
enum { WRITES_OF_PATIENCE = 4, MOST_DOUBLINGS = 5 };

static int holding_tid; /* of the thread that took this process's latest lease */

static const struct timespec glance = {0, 50 * NS_PER_MS};

/* The roster has the number in the high half, and in the low one the holder's seat plus 1, or 0. */
static uint64_t held_by_us(uint64_t lease)
{
    return lease * (UINT64_C(1) << 32) + (uint64_t)(roster_own_seat - roster->seats + 1);
}

static uint64_t patience_ns(void)
{
    uint64_t usual_ns =
        MAXIMUM(WRITES_OF_PATIENCE * LOAD(roster->writing_ns), SHORTEST_PATIENCE_NS);
    uint32_t doublings = MINIMUM(LOAD(roster->takeovers), MOST_DOUBLINGS);
    return MINIMUM(usual_ns << doublings, LONGEST_PATIENCE_NS);
}

/* A signal handler cannot wait for the write that it has interrupted. */
static bool is_abandoned(uint32_t holder, uint64_t now_ns)
{
    if (holder > roster_seats_taken())
        return true;
    const struct seat *seat = &roster->seats[holder - 1];
    return LOAD(seat->watchdog) & FUTEX_OWNER_DIED ||
           (seat == roster_own_seat && LOAD(holding_tid) == current_tid()) ||
           now_ns > LOAD(roster->renewed_ns) + patience_ns();
}

uint32_t lease_take(void)
{
    uint64_t seen = LOAD(roster->lease), now_ns = clock_ns(CLOCK_MONOTONIC);
    uint32_t holder = (uint32_t)seen, lease = (uint32_t)(seen >> 32) + 1;
    if (holder && !is_abandoned(holder, now_ns))
        return 0;
    STORE(roster->renewed_ns, now_ns);
    if (!COMPARE_SWAP(roster->lease, seen, held_by_us(lease)))
        return 0;
    STORE(holding_tid, current_tid());
    if (holder)
        FETCH_ADD(roster->takeovers, 1);
    return lease;
}

bool lease_renew(uint32_t lease)
{
    if (LOAD(roster->lease) != held_by_us(lease))
        return false;
    STORE(roster->renewed_ns, clock_ns(CLOCK_MONOTONIC));
    return true;
}

void lease_finish(uint32_t lease)
{
    if (!lease_renew(lease))
        return;
    STORE(roster->takeovers, 0);
    STORE(roster->finished, lease);
    uint64_t held = held_by_us(lease);
    COMPARE_SWAP(roster->lease, held, (uint64_t)lease << 32);
    syscall(SYS_futex, &roster->finished, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

uint32_t lease_next(void)
{
    return roster_next_lease(roster);
}

uint32_t lease_last_finished(void)
{
    return LOAD(roster->finished);
}

void lease_await(void)
{
    uint32_t finished = lease_last_finished();
    if ((uint32_t)LOAD(roster->lease))
        syscall(SYS_futex, &roster->finished, FUTEX_WAIT, finished, &glance, NULL, 0);
}
