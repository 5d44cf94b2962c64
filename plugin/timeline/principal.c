#include "plugin/timeline/principal.h"

#include "plugin/runtime/tasks.h"
#include "plugin/runtime/threads.h"
#include "plugin/timeline/fading.h"

/* A thread that is blocked for less of its time is not worth a look. */
#define LEAST_BLOCKED_SHARE 0.1

/* How much the latest look counts against all before it. */
#define LOOK_WEIGHT 0.25

struct times {
    double wall, cpu, runnable, mpi, sampled_outside;
};

static const struct thread *principal; /* NULL for a main thread that has made no call */
static int principal_tid;
static struct times last;
static struct fading recent;

static double blocked_outside_share = 1;
static record_ref blocked_path;

static struct times read_times(void)
{
    return (struct times){(double)clock_ns(CLOCK_MONOTONIC),
                          (double)task_time_ns(principal_tid, TASK_EXACT_TIME),
                          (double)task_runnable_ns(principal_tid),
                          principal ? (double)thread_time_in_calls_ns(principal) : 0,
                          principal ? (double)LOAD(principal->sampled_outside_ns) : 0};
}

void principal_choose(void)
{
    const struct thread *busiest = NULL;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (LOAD(thread->entry->state) == RECORD_THREAD_LIVE &&
            (!busiest || thread->entry->progress > busiest->entry->progress))
            busiest = thread;
    int tid = busiest ? busiest->entry->tid : getpid();
    if (tid == principal_tid && busiest == principal)
        return;
    principal = busiest;
    principal_tid = tid;
    blocked_path = 0;
    recent = (struct fading){0};
    last = read_times();
}

static void look_if_blocked(void)
{
    static struct walk walk;
    struct registers before, after;
    if (!task_is_blocked(principal_tid, &before))
        return;
    bool is_outside = !principal || !LOAD(principal->call_sp);
    blocked_outside_share += LOOK_WEIGHT * (is_outside - blocked_outside_share);
    if (!is_outside)
        return;
    walk_other_thread(&walk, principal_tid, &before);
    if (task_is_blocked(principal_tid, &after) && after.sp == before.sp && after.ip == before.ip)
        blocked_path = walk_to_path(&walk, REGION_SAMPLES);
}

/* If the bounds cross, `most` holds; the result is never negative. */
static double within(double value, double least, double most)
{
    value = MINIMUM(value > least ? value : least, most);
    return value > 0 ? value : 0;
}

/* The kernel does not know what lies in MPI. That mostly follows from the sums, and else from the
 * samples and the looks. */
void principal_collect(struct record_window *window, struct shares *sampled)
{
    struct times now = read_times();
    double wall = now.wall - last.wall;
    double cpu = within(now.cpu - last.cpu, 0, wall);
    double runnable = within(now.runnable - last.runnable, 0, wall - cpu);
    double mpi = within(now.mpi - last.mpi, 0, wall);
    double blocked = wall - cpu - runnable;
    if (blocked > LEAST_BLOCKED_SHARE * wall)
        look_if_blocked();
    blocked = within(blocked * blocked_outside_share, blocked - mpi, wall - mpi);
    double active = wall - mpi - blocked;
    double guess = now.sampled_outside > 0
                       ? fading_add(&recent, now.sampled_outside - last.sampled_outside, active,
                                    record_header->sampling.weight)
                       : active * cpu / (cpu + runnable + 1);
    double computing = within(guess, active - runnable, MINIMUM(active, cpu));

    window->mpi_ns += (uint64_t)mpi;
    window->computing_ns += (uint64_t)computing;
    window->blocked_ns += (uint64_t)blocked;
    window->coreless_ns += (uint64_t)(active - computing);
    window->coreless_mpi_ns += (uint64_t)within(runnable - (active - computing), 0, mpi);
    if (blocked > LEAST_BLOCKED_SHARE * wall && blocked_path)
        shares_add(sampled, (struct share){blocked_path, blocked, 0});
    last = now;
    principal_choose();
}
