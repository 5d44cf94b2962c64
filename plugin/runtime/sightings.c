#include "plugin/runtime/sightings.h"

#include "plugin/python/gil.h"
#include "plugin/python/interpreter.h"
#include "plugin/runtime/blocking_futexes.h"
#include "plugin/runtime/signals.h"
#include "plugin/runtime/tasks.h"
#include "plugin/runtime/threads.h"
#include "plugin/stack/jumps.h"
#include "plugin/stack/walk.h"
#include "plugin/support/files.h"

#define FIRST_LOOK_NS (400 * NS_PER_MS)
#define LONGEST_GAP_NS (2 * NS_PER_SECOND)

enum { WATCHED_LIMIT = 512, LOOK_TRIES = 4 };

/* A thread that runs for less than one part in so many of the time only dozes. */
enum { DOZING_PARTS = 50 };

static struct watched {
    struct record_sighting *entry;
    int tid; /* 0 if the slot is free */
    bool is_present;
    bool has_timer;
    int timer;
    unsigned failed_looks; /* in a row */
    struct stack_range
        stack; /* kept for one stall, since finding it takes far longer than a look */

    struct record_blocker *blocker_entry; /* NULL until it is needed */
    struct record_blocker blocker;        /* what the latest look found */
    uint64_t run_ns;                      /* the thread's processor time before that look */
    uint64_t gil_switches;                /* by then, if it waited for the GIL */

    /* When it was last seen at work in this stall, or 0, and its processor time then. */
    uint64_t busy_at_ns, busy_run_ns;
} watched[WATCHED_LIMIT];

static struct region_table table = {RECORD_SIGHTINGS, sizeof(struct record_sighting),
                                    REGION_ESSENTIAL, 0};
static struct region_table blocker_table = {RECORD_BLOCKERS, sizeof(struct record_blocker),
                                            REGION_ESSENTIAL, 0};
static bool must_look_again, is_forgotten, is_walking;
static struct walk running_walk, blocked_walk;

static void note(struct watched *slot, enum record_sighting_state state, record_ref path)
{
    slot->entry->path = path;
    slot->entry->when = arch_ticks();
    slot->entry->progress = threads_progress();
    region_publish(slot->entry, state);
}

/* The timer repeats until the thread is caught outside MPI, with `running_walk` free. */
static bool on_look(const siginfo_t *info, ucontext_t *context)
{
    uintptr_t offset = (uintptr_t)info->si_value.sival_ptr - (uintptr_t)watched;
    if (info->si_code != SI_TIMER || offset >= sizeof watched)
        return false;
    struct watched *slot = info->si_value.sival_ptr;
    bool is_in_mpi = current_thread && current_thread->call_sp;
    if (slot->tid == current_tid() && !is_in_mpi && !EXCHANGE(is_walking, true)) {
        syscall(SYS_timer_settime, slot->timer, 0, &(struct itimerspec){0}, NULL);
        struct registers registers = arch_registers(context);
        walk_forget_stacks(&running_walk);
        running_walk.stack = slot->stack;
        walk_stack(&running_walk, &registers, WALK_FROM_INTERRUPT);
        slot->stack = running_walk.stack;
        record_ref path = walk_to_path(&running_walk, REGION_BULK);
        STORE(is_walking, false);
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

static void find_blocker(struct watched *slot, const struct task_call *call, record_ref path,
                         uint64_t run_ns)
{
    struct record_blocker *blocker = &slot->blocker;
    bool is_same_place = blocker->tid == slot->tid && blocker->path == path &&
                         slot->entry->progress == threads_progress();
    bool has_run = run_ns != slot->run_ns;
    slot->run_ns = run_ns;
    if (is_same_place && !has_run && !blocker_is_lock(blocker))
        return;
    *blocker =
        (struct record_blocker){.tid = slot->tid,
                                .path = path,
                                .flags = is_same_place && has_run ? RECORD_BLOCKER_REPEATED : 0};
    blocker_read(blocker, call);
}

/* Threads that take turns with the GIL are at work. */
static bool wants_gil(struct watched *slot)
{
    struct record_blocker *blocker = &slot->blocker;
    int holder = blocker->flags & RECORD_BLOCKER_TIMED
                     ? python_gil_holder(blocker->amount, &slot->gil_switches)
                     : 0;
    if (!holder || holder == slot->tid)
        return false;
    blocker->kind = RECORD_BLOCKER_GIL;
    blocker->holder = holder;
    blocker->flags = 0;
    return true;
}

/* Such a thread wakes every few milliseconds, but cannot have got further. */
static bool still_wants_gil(struct watched *slot)
{
    uint64_t switches;
    if (slot->blocker.kind != RECORD_BLOCKER_GIL ||
        python_gil_holder(slot->blocker.amount, &switches) != slot->blocker.holder ||
        switches != slot->gil_switches)
        return false;
    slot->blocker.flags = RECORD_BLOCKER_STEADY;
    note(slot, RECORD_SIGHTING_BLOCKED, slot->blocker.path);
    return true;
}

static bool look_at_blocked(struct watched *slot)
{
    uint64_t run_ns = task_time_ns(slot->tid, TASK_EXACT_TIME);
    struct task_call before;
    struct registers after;
    if (!task_read_call(slot->tid, &before))
        return false;
    walk_other_thread(&blocked_walk, slot->tid, &before.registers);
    bool has_jumped = blocking_futex_is_openmp(&before) && jumps_restore_frame(&blocked_walk);
    if (!task_is_blocked(slot->tid, &after) || after.sp != before.registers.sp ||
        after.ip != before.registers.ip)
        return false;
    record_ref path = walk_to_path(&blocked_walk, REGION_BULK);
    find_blocker(slot, &before, path, run_ns);
    if (has_jumped)
        slot->blocker.flags |= RECORD_BLOCKER_JUMPED;
    note(slot, wants_gil(slot) ? RECORD_SIGHTING_RUNNING : RECORD_SIGHTING_BLOCKED, path);
    return true;
}

/* Threads are looked at one by one, so their waits may seem to form a cycle that never was. Those
 * that are unchanged in a second round all held at once. */
static bool is_steady(const struct watched *slot)
{
    struct task_call call;
    struct record_blocker again = {.tid = slot->tid};
    if (slot->blocker.kind < RECORD_BLOCKER_MUTEX || slot->blocker.kind == RECORD_BLOCKER_GIL ||
        !task_read_call(slot->tid, &call))
        return false;
    blocker_read(&again, &call);
    return again.holder == slot->blocker.holder && again.amount == slot->blocker.amount &&
           task_time_ns(slot->tid, TASK_EXACT_TIME) == slot->run_ns;
}

static void publish_blocker(struct watched *slot)
{
    struct record_blocker found = slot->blocker;
    if (is_steady(slot))
        found.flags |= RECORD_BLOCKER_STEADY;
    if (!slot->blocker_entry && found.kind)
        slot->blocker_entry = region_add(&blocker_table);
    if (!slot->blocker_entry || memcmp(slot->blocker_entry, &found, sizeof found) == 0)
        return;
    STORE(slot->blocker_entry->kind, RECORD_BLOCKER_NONE);
    found.kind = RECORD_BLOCKER_NONE;
    *slot->blocker_entry = found;
    region_publish(slot->blocker_entry, slot->blocker.kind);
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

/* In this stall. */
static bool is_sighted(const struct watched *slot)
{
    return slot->entry->state && slot->entry->progress == threads_progress();
}

/* It takes two looks that find a thread asleep to show that it waits for the GIL. On a busy host
 * such a thread is often ready to run, though it hardly does. */
static bool may_want_gil(struct watched *slot)
{
    uint64_t then_ns = slot->busy_at_ns, run_ns = slot->busy_run_ns;
    slot->busy_at_ns = clock_ns(CLOCK_MONOTONIC);
    slot->busy_run_ns = task_time_ns(slot->tid, TASK_EXACT_TIME);
    return !then_ns || (slot->busy_run_ns - run_ns) * DOZING_PARTS < slot->busy_at_ns - then_ns;
}

static void look_at(int tid)
{
    struct watched *slot = is_waiting_in_mpi(tid) ? NULL : slot_for(tid);
    if (!slot)
        return;
    slot->is_present = true;
    drop_timer(slot);
    if (!is_sighted(slot)) {
        slot->stack = (struct stack_range){0};
        slot->busy_at_ns = 0;
    }
    task_read_name(tid, slot->entry->thread_name, sizeof slot->entry->thread_name);
    bool is_blocked = still_wants_gil(slot) || look_at_blocked(slot);
    if (!is_blocked)
        slot->blocker = (struct record_blocker){0};
    if (LOAD(python.is_known) && (!is_blocked || slot->entry->state == RECORD_SIGHTING_RUNNING) &&
        may_want_gil(slot))
        must_look_again = true;
    /* A worker that keeps yielding may long escape the timer, and must not be taken for absent. */
    if (!is_sighted(slot) && tid != record_header->pid)
        note(slot, RECORD_SIGHTING_RUNNING, 0);
    /* A thread that is in the middle of a sample blocks the signal, but only for a moment. */
    if (is_blocked || look_at_running(slot))
        slot->failed_looks = 0;
    else if (++slot->failed_looks < LOOK_TRIES)
        must_look_again = true;
    else
        note(slot, RECORD_SIGHTING_RUNNING, 0);
}

static void finish_round(void)
{
    for (struct watched *slot = watched; slot < watched + WATCHED_LIMIT && slot->entry; slot++) {
        if (!slot->is_present) {
            drop_timer(slot);
            slot->tid = 0;
            slot->failed_looks = 0;
            slot->blocker = (struct record_blocker){0};
            STORE(slot->entry->state, RECORD_SIGHTING_UNUSED);
        }
        publish_blocker(slot);
        slot->is_present = false;
    }
}

void sightings_forget(void)
{
    is_forgotten = true;
}

void sightings_tick(uint64_t since_call_ns)
{
    static uint64_t due_ns = FIRST_LOOK_NS, forgotten_ns;
    /* What a rank did when it failed matters more than where its handlers then went. */
    if (LOAD(record_header->ending.kind) != RECORD_ENDING_NONE)
        return;
    if (is_forgotten)
        finish_round();
    if (EXCHANGE(is_forgotten, false) || since_call_ns == 0) {
        due_ns = FIRST_LOOK_NS;
        forgotten_ns = since_call_ns;
    }
    uint64_t idle_ns = since_call_ns - forgotten_ns;
    if (idle_ns < due_ns)
        return;
    must_look_again = false;
    tasks_visit(look_at);
    finish_round();
    due_ns = idle_ns + (must_look_again ? 0 : MINIMUM(idle_ns, LONGEST_GAP_NS));
}

/* A thread that runs is sighted only when its timer fires, or once it sleeps. */
void sightings_look_at_main(void)
{
    enum { TRIES = 20 };
    static const struct timespec gap = {0, 5 * NS_PER_MS};
    record_ticks asked = arch_ticks();
    struct watched *slot = slot_for(record_header->pid);
    for (int i = 0; slot && i < TRIES && LOAD(slot->entry->when) < asked; i++) {
        look_at(record_header->pid);
        nanosleep(&gap, NULL);
    }
}
