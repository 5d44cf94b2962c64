#include "plugin/runtime/spins.h"

#include "plugin/runtime/collector.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/segments.h"

/* A loop that sleeps between its looks seldom does so for longer. */
#define LONGEST_PAUSE_NS (2500 * NS_PER_MS)

/* A loop that takes more processor time for each call does work of its own. The slack, in each
 * second, covers a call that has not yet returned, and our own thread. */
#define MOST_WORK_NS (NS_PER_MS / 20)
#define SLACK_NS (NS_PER_SECOND / 20)

struct spin spin;

static struct row {
    uint64_t number;
    const struct thread *thread; /* NULL if none is followed */
    record_ticks start, latest;  /* the heartbeats at which its calls were first and last seen */
    uint64_t first_progress, progress;
    struct account {
        record_ticks when; /* 0 before the first */
        uint64_t calls, others_progress, segments;
        int64_t work_ns;
    } account;
} row;

static struct account take_account(const struct thread *thread)
{
    uint64_t progress = LOAD(thread->entry->progress), others = 0;
    for (const struct thread *other = threads_first(); other; other = other->next)
        others += other == thread ? 0 : LOAD(other->entry->progress);
    return (struct account){record_header->heartbeat, progress + LOAD(thread->entry->failed_polls),
                            others, segments_hash(),
                            (int64_t)clock_ns(CLOCK_PROCESS_CPUTIME_ID) -
                                (int64_t)heartbeat_ns_of(LOAD(thread->call_ticks))};
}

/* By any of its threads, or in memory that it shares. */
static bool has_worked(const struct account *before, const struct account *now)
{
    return now->others_progress != before->others_progress || now->segments != before->segments ||
           now->work_ns - before->work_ns >
               (int64_t)(SLACK_NS + (now->calls - before->calls) * MOST_WORK_NS);
}

static double ns_since(record_ticks then)
{
    return heartbeat_ns_of(record_header->heartbeat - then);
}

/* Whether the row has gone on for a second or more, as far as can be told. */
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
        row = (struct row){number, thread, now, now, progress, progress, {0}};
        return false;
    }
    bool has_turned = progress != row.progress;
    row.progress = progress;
    if (ns_since(row.latest) > LONGEST_PAUSE_NS)
        row.thread = NULL;
    else if (has_turned && (!row.account.when || ns_since(row.account.when) >= NS_PER_SECOND)) {
        struct account account = take_account(thread);
        if (row.account.when && has_worked(&row.account, &account))
            row.thread = NULL;
        row.account = account;
    }
    row.latest = has_turned ? now : row.latest;
    return row.thread && row.account.when &&
           heartbeat_ns_of(row.account.when - row.start) >= NS_PER_SECOND;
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
