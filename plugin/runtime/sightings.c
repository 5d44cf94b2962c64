#include "plugin/runtime/sightings.h"

#include "plugin/runtime/signals.h"
#include "plugin/runtime/tasks.h"
#include "plugin/runtime/threads.h"
#include "plugin/stack/capture.h"
#include "plugin/support/files.h"

#define FIRST_LOOK_NS (400 * NS_PER_MS)
#define LONGEST_GAP_NS (2 * NS_PER_SECOND)

enum { WATCHED_LIMIT = 512, LOOK_TRIES = 4 };

static struct watched {
    struct record_sighting *entry;
    int tid; /* 0 if the slot is free */
    bool is_present;
    bool has_timer;
    int timer;
    unsigned failed_looks; /* in a row */
} watched[WATCHED_LIMIT];

static struct region_table table = {RECORD_SIGHTINGS, sizeof(struct record_sighting),
                                    REGION_ESSENTIAL, 0};
static bool must_look_again;
static struct capture capture;
static struct walk blocked_walk;

static void note(struct watched *slot, enum record_sighting_state state, record_ref path)
{
    slot->entry->path = path;
    slot->entry->when = arch_ticks();
    slot->entry->progress = threads_progress();
    region_publish(slot->entry, state);
}

/* The timer repeats until the thread is caught outside MPI, with `capture` free. */
static bool on_look(const siginfo_t *info, ucontext_t *context)
{
    uintptr_t offset = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)watched;
    if (info->si_code != SI_TIMER || offset >= sizeof watched)
        return false;
    struct watched *slot = info->si_value.sival_ptr;
    bool is_in_mpi = current_thread && current_thread->call_sp;
    if (slot->tid == current_tid() && !is_in_mpi && !LOAD(capture.busy)) {
        syscall(SYS_timer_settime, slot->timer, 0, &(struct itimerspec){0}, NULL);
        record_ref path =
            capture_path(&capture, arch_registers(context), WALK_FROM_INTERRUPT, REGION_BULK);
        note(slot, RECORD_SIGHTING_RUNNING, path);
    }
    return true;
}

static void drop_timer(struct watched *slot)
{
    if (slot->has_timer)
        syscall(SYS_timer_delete, slot->timer);
    slot->has_timer = false;
}

static bool look_at_running(struct watched *slot)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = RECORDER_SIGNAL,
                             .sigev_value.sival_ptr = slot,
                             ._sigev_un._tid = slot->tid};
    const struct itimerspec at_once = {{0, NS_PER_MS}, {0, 1}};
    signals_listen(on_look);
    slot->has_timer =
        signals_may_reach(slot->tid) && signals_claim() &&
        syscall(SYS_timer_create, task_clock(slot->tid, TASK_USER_TIME), &event, &slot->timer) == 0;
    return slot->has_timer && syscall(SYS_timer_settime, slot->timer, 0, &at_once, NULL) == 0;
}

static bool look_at_blocked(struct watched *slot)
{
    struct registers before, after;
    if (!task_is_blocked(slot->tid, &before))
        return false;
    walk_other_thread(&blocked_walk, &before);
    if (!task_is_blocked(slot->tid, &after) || after.sp != before.sp || after.ip != before.ip)
        return false;
    note(slot, RECORD_SIGHTING_BLOCKED, walk_to_path(&blocked_walk, REGION_BULK));
    return true;
}

static struct watched *slot_for(int tid)
{
    struct watched *free_slot = NULL;
    for (struct watched *slot = watched; slot < watched + WATCHED_LIMIT; slot++) {
        if (slot->tid == tid)
            return slot;
        if (!slot->tid && !free_slot)
            free_slot = slot;
    }
    if (!free_slot || (!free_slot->entry && !(free_slot->entry = region_add(&table))))
        return NULL;
    free_slot->tid = free_slot->entry->tid = tid;
    return free_slot;
}

/* Its record already says where it is. */
static bool is_waiting_in_mpi(int tid)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        const struct record_thread *entry = thread->entry;
        uint64_t calls = LOAD(entry->call_count);
        if (entry->tid == tid && entry->state == RECORD_THREAD_LIVE && calls)
            return !thread_call(thread, calls)->end || entry->polled_at == record_header->heartbeat;
    }
    return false;
}

static void look_at(int tid)
{
    struct watched *slot = is_waiting_in_mpi(tid) ? NULL : slot_for(tid);
    if (!slot)
        return;
    slot->is_present = true;
    drop_timer(slot);
    task_read_name(tid, slot->entry->thread_name, sizeof slot->entry->thread_name);
    /* A thread that is in the middle of a sample blocks the signal, but only for a moment. */
    if (look_at_blocked(slot) || look_at_running(slot))
        slot->failed_looks = 0;
    else if (++slot->failed_looks < LOOK_TRIES)
        must_look_again = true;
    else
        note(slot, RECORD_SIGHTING_RUNNING, 0);
}

static void forget_absent(void)
{
    for (struct watched *slot = watched; slot < watched + WATCHED_LIMIT && slot->entry; slot++) {
        if (!slot->is_present) {
            drop_timer(slot);
            slot->tid = 0;
            slot->failed_looks = 0;
            STORE(slot->entry->state, RECORD_SIGHTING_UNUSED);
        }
        slot->is_present = false;
    }
}

void sightings_tick(uint64_t idle_ns)
{
    static uint64_t due_ns = FIRST_LOOK_NS;
    if (idle_ns == 0)
        due_ns = FIRST_LOOK_NS;
    /* What a rank did when it failed matters more than where its handlers then went. */
    if (idle_ns < due_ns || LOAD(record_header->ending.kind) != RECORD_ENDING_NONE)
        return;
    must_look_again = false;
    tasks_visit(look_at);
    forget_absent();
    due_ns = idle_ns + (must_look_again ? 0 : MINIMUM(idle_ns, LONGEST_GAP_NS));
}
