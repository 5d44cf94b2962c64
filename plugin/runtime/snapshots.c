#include "plugin/runtime/snapshots.h"

#include "plugin/record/lease.h"
#include "plugin/record/seats.h"
#include "plugin/runtime/collector.h"
#include "plugin/support/files.h"

#define SHORTEST_STALL_NS (1200 * NS_PER_MS)
#define SHORTEST_GAP_NS (500 * NS_PER_MS)
#define GAP_PER_RANK_NS NS_PER_MS
#define TOUCH_GAP_NS (900 * NS_PER_MS)
#define SETTLING_NS NS_PER_SECOND
enum { STAGGER_STEPS = 1024 };

/* On a slow file system, a young job's routine writes would leave no room for the urgent ones. */
enum { WRITES_PER_GAP = 8 };

static uint64_t first_tick_ns;
static uint64_t routine_due_ns;
static uint64_t own_stall_ns;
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
static bool is_new_stall(uint64_t idle_ns, uint64_t *longest_ns)
{
    if (idle_ns < SHORTEST_STALL_NS || idle_ns / 2 < LOAD(*longest_ns))
        return false;
    STORE(*longest_ns, idle_ns);
    return true;
}

/* Whoever judges a timeout must learn at once that it has passed here, or no longer holds. */
static bool has_crossed(uint64_t timeout_ns, uint64_t idle_ns, uint64_t told_ns)
{
    return (idle_ns >= timeout_ns) != (told_ns >= timeout_ns);
}

/* Likewise whether the rank waits, once that begins to matter. */
static bool has_changed_state(uint64_t timeout_ns, uint64_t idle_ns)
{
    static uint32_t told;
    uint32_t state = LOAD(record_header->flags) & (RECORD_WAITS | RECORD_POLLS);
    return timeout_ns && idle_ns >= timeout_ns / 4 && EXCHANGE(told, state) != state;
}

/* A mapped record needs only its time set, for readers over NFS. That takes a third of a heartbeat,
 * and their caches keep the time for seconds anyway. */
static bool is_touch_due(uint64_t now_ns, uint64_t idle_ns)
{
    static uint64_t due_ns;
    if (!idle_ns && now_ns < due_ns)
        return false;
    due_ns = now_ns + TOUCH_GAP_NS;
    return true;
}

/* ---- For a host ---- */

/* Any write puts it off. Each host has a pace of its own, so that they fall out of step. */
static bool is_routine_due_for_host(uint64_t interval_ns, uint64_t now_ns)
{
    uint64_t gap_ns = find_gap(interval_ns, now_ns - first_tick_ns);
    gap_ns = MAXIMUM(gap_ns, MINIMUM(WRITES_PER_GAP * LOAD(roster->writing_ns), interval_ns));
    gap_ns -= gap_ns / 16 / STAGGER_STEPS * (roster->file.host % STAGGER_STEPS);
    return now_ns >= LOAD(roster->written_ns) + gap_ns;
}

/* Some ranks have come, or have got further, and the rest take their time. */
static bool have_stages_settled(uint64_t stages, uint64_t now_ns)
{
    static uint64_t seen, seen_ns;
    if (EXCHANGE(seen, stages) != stages)
        seen_ns = now_ns;
    return stages != roster->told.stages && now_ns - seen_ns >= SETTLING_NS;
}

/* A host stalls when all its ranks do. Whatever is due stays so until some rank has written. */
static bool is_due_for_host(const struct options *options, uint64_t now_ns)
{
    struct host_survey now = seats_survey(), told = roster->told;
    if (now.idle_ns != UINT64_MAX && is_new_stall(now.idle_ns, &roster->longest_stall_ns))
        STORE(roster->stalled_lease, lease_next());
    return have_stages_settled(now.stages, now_ns) || now.killed != told.killed ||
           lease_last_finished() < LOAD(roster->stalled_lease) ||
           has_crossed(options->timeout_ns, now.idle_ns, told.idle_ns) ||
           has_crossed(options->timeout_ns, now.unlinked_idle_ns, told.unlinked_idle_ns) ||
           is_routine_due_for_host(options->snapshot_interval_ns, now_ns);
}

static void attend(bool has_own_descriptors)
{
    (void)has_own_descriptors;
    if (roster)
        seat_attend();
}

static void stop_attending(void)
{
    if (roster)
        seat_stop_attending();
}

const struct collector snapshots_collector = {.enter_watchdog = attend,
                                              .leave_watchdog = stop_attending};

void snapshots_tick(const struct options *options, uint64_t now_ns, uint64_t idle_ns)
{
    if (roster) {
        first_tick_ns = first_tick_ns ? first_tick_ns : now_ns;
        seat_beat();
        if (!LOAD(roster->is_ordered_to_end) && seat_leads() && is_due_for_host(options, now_ns))
            storage_flush(STORAGE_ROUTINE);
        return;
    }
    bool due = is_routine_due(options->snapshot_interval_ns, now_ns);
    due |= is_new_stall(idle_ns, &own_stall_ns);
    due |= has_crossed(options->timeout_ns, idle_ns, EXCHANGE(previous_idle_ns, idle_ns));
    due |= has_changed_state(options->timeout_ns, idle_ns);
    if (due || (!(record_header->flags & RECORD_SNAPSHOT) && is_touch_due(now_ns, idle_ns)))
        storage_flush(STORAGE_ROUTINE);
}
