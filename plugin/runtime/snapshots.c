#include "plugin/runtime/snapshots.h"

#include "plugin/support/files.h"

#define SHORTEST_STALL_NS (1200 * NS_PER_MS)
#define SHORTEST_GAP_NS (500 * NS_PER_MS)
#define GAP_PER_RANK_NS NS_PER_MS
enum { STAGGER_STEPS = 1024 };

static uint64_t first_tick_ns;
static uint64_t routine_due_ns;
static uint64_t stall_due_ns = SHORTEST_STALL_NS;
static uint64_t previous_idle_ns;

/* A third of the rank's age, so it doubles as that does, and a kill loses at most a quarter of a
 * young job. However many ranks there are, the early snapshots are at most a thousand a second. */
static uint64_t find_gap(uint64_t interval_ns, uint64_t age_ns)
{
    uint64_t least_ns = SHORTEST_GAP_NS + GAP_PER_RANK_NS * (uint64_t)record_header->world_size;
    return MINIMUM(age_ns / 3 > least_ns ? age_ns / 3 : least_ns, interval_ns);
}

/* The first is staggered across the ranks, and the growing gaps spread them further. */
static bool is_routine_due(uint64_t interval_ns, uint64_t now_ns)
{
    if (!first_tick_ns) {
        uint64_t step = hash_add(0, record_header->rank) % STAGGER_STEPS;
        first_tick_ns = now_ns;
        routine_due_ns = now_ns + find_gap(interval_ns, 0) / STAGGER_STEPS * step;
    }
    if (now_ns < routine_due_ns)
        return false;
    /* From when it was due: ticks are coarse, and would draw the ranks into step. */
    routine_due_ns += find_gap(interval_ns, routine_due_ns - first_tick_ns);
    if (routine_due_ns < now_ns)
        routine_due_ns = now_ns + find_gap(interval_ns, now_ns - first_tick_ns);
    return true;
}

/* Each must be twice as long as the last, so a job with long steps does not write on every one. */
static bool is_new_stall(uint64_t idle_ns)
{
    if (idle_ns < stall_due_ns)
        return false;
    stall_due_ns = 2 * idle_ns;
    return true;
}

/* Whoever judges a timeout must learn at once that it has passed here, or no longer holds. */
static bool has_crossed(uint64_t timeout_ns, uint64_t idle_ns)
{
    bool crossed = (idle_ns >= timeout_ns) != (previous_idle_ns >= timeout_ns);
    previous_idle_ns = idle_ns;
    return crossed;
}

/* Likewise whether the rank waits, once that begins to matter. */
static bool has_changed_state(uint64_t timeout_ns, uint64_t idle_ns)
{
    static uint32_t told;
    uint32_t state = LOAD(record_header->flags) & (RECORD_WAITS | RECORD_POLLS);
    return timeout_ns && idle_ns >= timeout_ns / 4 && EXCHANGE(told, state) != state;
}

void snapshots_tick(const struct options *options, uint64_t now_ns, uint64_t idle_ns)
{
    bool due = is_routine_due(options->snapshot_interval_ns, now_ns);
    due |= is_new_stall(idle_ns);
    due |= has_crossed(options->timeout_ns, idle_ns);
    due |= has_changed_state(options->timeout_ns, idle_ns);
    if (due || !(record_header->flags & RECORD_SNAPSHOT))
        storage_flush(STORAGE_ROUTINE);
}
