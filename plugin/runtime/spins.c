#include "plugin/runtime/spins.h"

#include "plugin/runtime/collector.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/segments.h"

/* A loop that sleeps between its looks seldom does so for longer. */
#define LONGEST_PAUSE_NS (2500 * NS_PER_MS)

/* So much processor time in a second is no work: it covers our own thread, and the waking
 * from short sleeps. */
#define SLACK_NS (NS_PER_SECOND / 20)

struct spin spin;

static struct row {
    uint64_t number;
    const struct thread *thread; /* NULL if none is followed */
    record_ticks start, latest;  /* the heartbeats at which its calls were first and last seen */
    uint64_t first_progress, progress;
    uint64_t surroundings;
    record_ticks settled; /* when its processor time was last looked at; 0 before the first */
    int64_t work_ns;
} row;

/* It changes if another thread gets on, or memory that is shared with other ranks does. */
static uint64_t hash_surroundings(const struct thread *thread)
{
    uint64_t hash = segments_hash();
    for (const struct thread *other = threads_first(); other; other = other->next)
        hash += other == thread ? 0 : LOAD(other->entry->progress);
    return hash;
}

static double ns_since(record_ticks then)
{
    return heartbeat_ns_of(record_header->heartbeat - then);
}

/* Whether any thread has, since the last time. */
static bool has_worked(const struct thread *thread)
{
    bool is_first = !row.settled;
    uint64_t surroundings = hash_surroundings(thread);
    if (EXCHANGE(row.surroundings, surroundings) != surroundings && !is_first)
        return true;
    if (!is_first && ns_since(row.settled) < NS_PER_SECOND)
        return false;
    row.settled = record_header->heartbeat;
    int64_t work_ns = (int64_t)clock_ns(CLOCK_PROCESS_CPUTIME_ID) -
                      (int64_t)thread_time_in_calls_ns(thread) -
                      (int64_t)heartbeat_ns_of(LOAD(spin.idling));
    return work_ns - EXCHANGE(row.work_ns, work_ns) > (int64_t)SLACK_NS && !is_first;
}

/* Whether the row has gone on for a second or more. */
static bool follow(void)
{
    const struct thread *thread = LOAD(spin.thread);
    record_ticks now = record_header->heartbeat;
    /* In this order, since the thread moves on meanwhile. */
    uint64_t made = thread ? LOAD(thread->entry->progress) : 0, progress = LOAD(spin.progress);
    uint64_t number = LOAD(spin.row);
    if (made > progress)
        thread = NULL;
    if (!thread || thread != row.thread || number != row.number) {
        row = (struct row){number, thread, now, now, progress, progress, 0, 0, 0};
        return false;
    }
    if (EXCHANGE(row.progress, progress) != progress)
        row.latest = now;
    if (ns_since(row.latest) > LONGEST_PAUSE_NS || (row.latest == now && has_worked(thread)))
        row.thread = NULL;
    return row.thread && row.settled && heartbeat_ns_of(row.settled - row.start) >= NS_PER_SECOND;
}

static void beat(void)
{
    static struct region_table table = {RECORD_EPOCHS, sizeof(struct record_epoch), REGION_BULK, 0};
    static struct record_epoch *entry;
    bool spins = follow();
    STORE(spin.is_watched, true);
    if (!entry && (!spins || !(entry = region_add(&table))))
        return;
    if (spins) {
        entry->flags = LOAD(spin.kind);
        entry->communicator = LOAD(spin.communicator);
        entry->peer = LOAD(spin.peer);
        entry->tag = LOAD(spin.tag);
        entry->path = LOAD(spin.path);
        entry->lasted_ns = (uint64_t)ns_since(row.start);
        entry->calls = row.progress - row.first_progress;
    }
    STORE(entry->kind, spins ? RECORD_EPOCH_SPIN : 0);
}

const struct collector spins_collector = {.beat = beat};
