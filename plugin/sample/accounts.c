#include "plugin/sample/accounts.h"

#include <sched.h>

#include "plugin/runtime/tasks.h"
#include "plugin/runtime/threads.h"

/* Bounds the watchdog's work on each heartbeat, however many threads there are. */
enum { THREADS_PER_UPDATE = 8, OWN_ENTRY_LIMIT = 256 };
#define BRIEF_LIFE_NS (100 * NS_PER_MS)

static struct region_table table = {RECORD_TASKS, sizeof(struct record_task), REGION_BULK, 0};
static size_t entry_count;

enum record_activity accounts_activity(const struct walk *walk)
{
    enum library_kind innermost = LIBRARY_C;
    for (size_t i = 0; i < walk->depth && innermost == LIBRARY_C; i++)
        innermost = walk_library_at(walk, i);
    return innermost == LIBRARY_OPENMP ? RECORD_IN_OPENMP : RECORD_IN_PROGRAM;
}

bool accounts_is_mpi_helper(const struct walk *walk)
{
    enum library_kind outermost = LIBRARY_C;
    for (size_t i = walk->depth; i > 0 && outermost == LIBRARY_C; i--)
        outermost = walk_library_at(walk, i - 1);
    return outermost == LIBRARY_MPI;
}

/* False if the thread has ended. */
static bool read_times(int tid, struct thread_times *times)
{
    *times = (struct thread_times){.wall_ns = clock_ns(CLOCK_MONOTONIC),
                                   .ticked_user_ns = task_time_ns(tid, TASK_USER_TIME),
                                   .ticked_ns = task_time_ns(tid, TASK_TICKED_TIME),
                                   .runnable_ns = task_runnable_ns(tid),
                                   .involuntary_switches = task_involuntary_switches(tid),
                                   .cpu_ns = task_time_ns(tid, TASK_EXACT_TIME)};
    return times->cpu_ns != 0;
}

static void describe(struct record_task *entry)
{
    task_read_name(entry->tid, entry->name, sizeof entry->name);
    sched_getaffinity(entry->tid, sizeof entry->affinity, (cpu_set_t *)entry->affinity);
}

void accounts_open(struct sampled_thread *thread)
{
    read_times(thread->tid, &thread->at_first);
    thread->looked_cpu_ns = 0;
    if (!thread->entry && (thread->entry = region_add(&table)))
        entry_count++;
    if (thread->entry) {
        *thread->entry = (struct record_task){.tid = thread->tid, .threads = 1};
        describe(thread->entry);
        region_publish(thread->entry, RECORD_THREAD_LIVE);
    }
}

static void fold(const struct record_task *entry)
{
    static struct record_task *rest;
    if (!rest && !(rest = region_add(&table)))
        return;
    rest->threads++;
    rest->wall_ns += entry->wall_ns;
    rest->user_ns += entry->user_ns;
    rest->kernel_ns += entry->kernel_ns;
    rest->runnable_ns += entry->runnable_ns;
    rest->mpi_ns += entry->mpi_ns;
    rest->involuntary_switches += entry->involuntary_switches;
    rest->spared_samples += entry->spared_samples;
    for (size_t i = 0; i < RECORD_ACTIVITIES; i++) {
        rest->samples[i] += entry->samples[i];
        rest->blocked_looks[i] += entry->blocked_looks[i];
    }
    region_publish(rest, RECORD_THREAD_EXITED);
}

/* The kernel's counters end with the thread, but its last sample may be later than the last look.
 */
static void extend_to_last_sample(const struct sampled_thread *thread)
{
    struct record_task *entry = thread->entry;
    uint64_t counted_ns = thread->at_first.cpu_ns + entry->user_ns + entry->kernel_ns;
    if (thread->sampled_wall_ns > thread->at_first.wall_ns + entry->wall_ns &&
        thread->sampled_at_ns > counted_ns) {
        entry->wall_ns = thread->sampled_wall_ns - thread->at_first.wall_ns;
        entry->user_ns += thread->sampled_at_ns - counted_ns;
    }
}

void accounts_close(struct sampled_thread *thread)
{
    struct record_task *entry = thread->entry;
    if (!entry)
        return;
    extend_to_last_sample(thread);
    if (entry->wall_ns >= BRIEF_LIFE_NS && entry_count < OWN_ENTRY_LIMIT) {
        STORE(entry->state, RECORD_THREAD_EXITED);
        thread->entry = NULL;
    } else {
        STORE(entry->state, 0);
        fold(entry);
    }
}

static const struct thread *caller_with(int tid)
{
    const struct thread *caller = threads_first();
    while (caller && (caller->entry->tid != tid || caller->entry->state != RECORD_THREAD_LIVE))
        caller = caller->next;
    return caller;
}

static void look_if_blocked(struct sampled_thread *thread, const struct thread *caller,
                            uint64_t cpu_ns)
{
    static struct walk walk;
    struct registers registers;
    thread->looked_cpu_ns = 0;
    if (!task_is_blocked(thread->tid, &registers))
        return;
    bool is_in_mpi = caller && LOAD(caller->call_sp);
    if (!is_in_mpi)
        walk_other_thread(&walk, thread->tid, &registers);
    thread->blocked_in = is_in_mpi ? RECORD_IN_MPI : accounts_activity(&walk);
    thread->entry->blocked_looks[thread->blocked_in]++;
    /* Time in a call goes on counting. */
    thread->looked_cpu_ns = is_in_mpi ? 0 : cpu_ns;
    walk.depth = 0;
}

/* Most helper threads never run, so there is nothing new to read of them. */
static bool note_if_still_asleep(const struct sampled_thread *thread)
{
    if (!thread->looked_cpu_ns ||
        task_time_ns(thread->tid, TASK_EXACT_TIME) != thread->looked_cpu_ns)
        return false;
    thread->entry->wall_ns = clock_ns(CLOCK_MONOTONIC) - thread->at_first.wall_ns;
    thread->entry->blocked_looks[thread->blocked_in]++;
    return true;
}

static void update(struct sampled_thread *thread, bool is_thorough)
{
    struct record_task *entry = thread->entry;
    const struct thread_times *first = &thread->at_first;
    struct thread_times now;
    if (!entry || (!is_thorough && note_if_still_asleep(thread)))
        return;
    if (!read_times(thread->tid, &now)) {
        extend_to_last_sample(thread);
        return;
    }
    uint64_t cpu_ns = now.cpu_ns - first->cpu_ns;
    uint64_t ticked_ns = now.ticked_ns - first->ticked_ns;
    double user_share =
        ticked_ns ? (double)(now.ticked_user_ns - first->ticked_user_ns) / (double)ticked_ns : 1;
    entry->wall_ns = now.wall_ns - first->wall_ns;
    entry->user_ns = (uint64_t)((double)cpu_ns * MINIMUM(user_share, 1));
    entry->kernel_ns = cpu_ns - entry->user_ns;
    entry->runnable_ns = now.runnable_ns - first->runnable_ns;
    entry->involuntary_switches = now.involuntary_switches - first->involuntary_switches;
    describe(entry);
    const struct thread *caller = caller_with(thread->tid);
    uint64_t mpi_ns = caller ? thread_time_in_calls_ns(caller) : entry->mpi_ns;
    entry->mpi_ns = MINIMUM(mpi_ns, entry->wall_ns);
    look_if_blocked(thread, caller, now.cpu_ns);
}

void accounts_update(bool of_all)
{
    static size_t next;
    if (of_all)
        next = 0;
    struct sampled_thread *thread;
    for (size_t done = 0; (of_all || done < THREADS_PER_UPDATE) && (thread = sampled_at(next));
         next++) {
        if (thread->tid) {
            update(thread, of_all);
            done++;
        }
    }
    if (!sampled_at(next))
        next = 0;
}
