/* The kernel splits wall time into user, kernel, runnable and blocked. MPI and OpenMP cut across
 * those, and are taken out of each by samples, by looks at blocked threads, and by the calls' time.
 */
#include "graphs/analysis/accounts/accounts.h"

#include "graphs/base/statistics.h"

/* A thread that used at most this share of a core, and neither called MPI nor waited in OpenMP, is
 * left out. */
#define IDLE_SHARE 0.01

enum { FEWEST_SAMPLES = 20 };

static double total_of(const uint64_t counts[RECORD_ACTIVITIES])
{
    return (double)counts[RECORD_IN_PROGRAM] + (double)counts[RECORD_IN_MPI] +
           (double)counts[RECORD_IN_OPENMP];
}

static double openmp_share_outside_mpi(const uint64_t counts[RECORD_ACTIVITIES])
{
    return fraction_of((double)counts[RECORD_IN_OPENMP],
                       total_of(counts) - (double)counts[RECORD_IN_MPI]);
}

struct account account_of_task(const struct profile_rank *rank, const struct record_task *task)
{
    double user = (double)task->user_ns, kernel = (double)task->kernel_ns;
    double runnable = (double)task->runnable_ns, active = user + kernel + runnable;
    double wall = MAX((double)task->wall_ns, active), blocked = wall - active;
    double mpi = MIN((double)task->mpi_ns, wall);
    bool has_clock = rank->header.sampling.kind != RECORD_SAMPLES_EVENT;

    double mpi_blocked = blocked * fraction_of((double)task->blocked_looks[RECORD_IN_MPI],
                                               total_of(task->blocked_looks));
    double mpi_user =
        user *
        (has_clock && total_of(task->samples) - (double)task->spared_samples >= FEWEST_SAMPLES
             ? fraction_of((double)task->samples[RECORD_IN_MPI], total_of(task->samples))
             : fraction_of(mpi - mpi_blocked, active));
    mpi_user = MIN(mpi_user, mpi);
    /* Looks are few, so what the calls' time leaves over corrects them. */
    double rest = mpi - mpi_user;
    mpi_blocked = MIN(CLAMP(mpi_blocked, rest - kernel - runnable, rest), blocked);
    double mpi_kernel = kernel * fraction_of(rest - mpi_blocked, kernel + runnable);

    double openmp_user =
        has_clock ? (user - mpi_user) * openmp_share_outside_mpi(task->samples) : 0;
    double openmp_blocked = (blocked - mpi_blocked) * openmp_share_outside_mpi(task->blocked_looks);
    return (struct account){(double)task->threads,
                            wall,
                            {[ACCOUNT_COMPUTING] = user - mpi_user - openmp_user,
                             [ACCOUNT_MPI] = mpi_user + mpi_kernel + mpi_blocked,
                             [ACCOUNT_OPENMP] = openmp_user + openmp_blocked,
                             [ACCOUNT_KERNEL] = kernel - mpi_kernel,
                             [ACCOUNT_BLOCKED] = blocked - mpi_blocked - openmp_blocked,
                             [ACCOUNT_NO_CORE] = runnable}};
}

static bool is_idle(const struct record_task *task)
{
    return (double)task->user_ns + (double)task->kernel_ns <= IDLE_SHARE * (double)task->wall_ns &&
           !task->mpi_ns && !task->blocked_looks[RECORD_IN_OPENMP];
}

void account_add_rank(const struct profile_rank *rank, struct account *main, struct account *others)
{
    profile_rank_use(rank, RECORD_TASKS);
    for (size_t i = 0; i < rank->task_count; i++) {
        const struct record_task *task = &rank->tasks[i];
        struct account *sum = task->tid == rank->header.pid ? main : others;
        if (sum == others && is_idle(task))
            continue;
        struct account own = account_of_task(rank, task);
        sum->threads += own.threads;
        sum->wall += own.wall;
        for (size_t part = 0; part < ACCOUNT_PARTS; part++)
            sum->parts[part] += own.parts[part];
    }
}

struct account account_of_main_thread(const struct profile_rank *rank)
{
    struct account main = {0}, others = {0};
    account_add_rank(rank, &main, &others);
    return main;
}

char *account_format_cores(const struct record_task *task)
{
    g_autoptr(rankset) cores = rankset_new();
    for (size_t word = 0; word < G_N_ELEMENTS(task->affinity); word++)
        for (uint64_t bits = task->affinity[word]; bits; bits &= bits - 1)
            rankset_add(cores, (int)word * 64 + __builtin_ctzll(bits));
    return rankset_format(cores);
}

const char *account_part_key(enum account_part part)
{
    static const char *const keys[ACCOUNT_PARTS] = {"computing", "mpi",     "openmp_wait",
                                                    "kernel",    "blocked", "no_core"};
    return keys[part];
}

const char *account_part_phrase(enum account_part part)
{
    static const char *const phrases[ACCOUNT_PARTS] = {"computing",
                                                       "in MPI",
                                                       "waiting for OpenMP's threads",
                                                       "in the kernel",
                                                       "blocked outside MPI",
                                                       "waiting for a core"};
    return phrases[part];
}
