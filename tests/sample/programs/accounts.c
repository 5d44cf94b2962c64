/* Named threads that spend their time in known ways. Each prints what the kernel says of it, in
 * lines like those of show.c. */
#include <fcntl.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "own_record.h"
#include "work.h"

static pthread_barrier_t ready, done;

/* In milliseconds. */
struct times {
    double wall, cpu, runnable;
};

static _Thread_local struct {
    const char *name;
    live_task *task;
    struct times found; /* no earlier than its account began */
} self;

static struct times read_times(void)
{
    char line[128] = "0 0";
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    if (file) {
        REQUIRE(fgets(line, sizeof line, file));
        fclose(file);
    }
    return (struct times){clock_ms(CLOCK_MONOTONIC), cpu_ms(),
                          strtod(strchr(line, ' '), NULL) / 1e6};
}

static void begin(const char *name, int rank)
{
    pthread_setname_np(pthread_self(), name);
    self.name = name;
    self.task = await_task(rank, (int)syscall(SYS_gettid));
    self.found = read_times();
}

static void tell(const char *what, double ms)
{
    printf("%s %s %ld\n", self.name, what, (long)ms);
}

static void tell_times(void)
{
    struct times now = read_times();
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_THREAD, &usage) == 0);
    double cpu = now.cpu - self.found.cpu, runnable = now.runnable - self.found.runnable;
    tell("cpu", now.cpu);
    tell("user", (double)usage.ru_utime.tv_sec * 1e3 + (double)usage.ru_utime.tv_usec / 1e3);
    tell("kernel", (double)usage.ru_stime.tv_sec * 1e3 + (double)usage.ru_stime.tv_usec / 1e3);
    tell("runnable", runnable);
    tell("blocked", now.wall - self.found.wall - cpu - runnable);
}

/* They stay until the process ends, when all accounts are settled. */
static void *stay(void)
{
    tell_times();
    pthread_barrier_wait(&done);
    pause();
    return NULL;
}

static void *run_in_user_code(void *unused)
{
    (void)unused;
    begin("computer", 0);
    pthread_barrier_wait(&ready);
    compute(300);
    return stay();
}

static void *run_in_kernel(void *unused)
{
    static char buffer[1 << 20];
    (void)unused;
    begin("reader", 0);
    pthread_barrier_wait(&ready);
    int zeros = open("/dev/zero", O_RDONLY);
    for (double end = cpu_ms() + 300; cpu_ms() < end;)
        REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
    return stay();
}

static void *only_sleep(void *unused)
{
    (void)unused;
    begin("sleeper", 0);
    usleep(700000);
    AWAIT(self.task->blocked_looks[RECORD_IN_PROGRAM]);
    return stay();
}

/* Its name is read with each renewal of its account, and there is none after it has ended. */
static void *leave_early(void *unused)
{
    begin("leaver", 0);
    AWAIT(self.task->name[0] == 'l');
    pthread_barrier_wait(&ready);
    compute(400);
    tell_times();
    return unused;
}

static void share_one_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_barrier_init(&ready, NULL, 3);
    pthread_barrier_init(&done, NULL, 4);
    start_thread(run_in_user_code);
    start_thread(run_in_kernel);
    start_thread(only_sleep);
    pthread_join(start_thread(leave_early), NULL);
    pthread_barrier_wait(&done);
}

static void wait_in_openmp(void)
{
    live_task *idle = NULL;
#pragma omp parallel num_threads(2)
    {
        begin(omp_get_thread_num() ? "idle" : "busy", 0);
        if (omp_get_thread_num() == 1) {
            idle = self.task;
            tell_times();
        }
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            REQUIRE(idle);
            uint64_t looks = idle->blocked_looks[RECORD_IN_OPENMP];
            double start = cpu_ms();
            compute(200);
            tell("computed", cpu_ms() - start);
            usleep(700000);
            AWAIT(idle->samples[RECORD_IN_OPENMP] >= 200 ||
                  idle->blocked_looks[RECORD_IN_OPENMP] > looks);
            AWAIT(self.task->blocked_looks[RECORD_IN_PROGRAM]);
            tell_times();
        }
    }
}

/* Rank 1 stays away from the barrier until rank 0 has been sampled in it. */
static void wait_in_mpi(void)
{
    MPI_Init(NULL, NULL);
    int rank = world_rank(), tid = (int)syscall(SYS_gettid);
    begin("caller", rank);
    compute(100);
    usleep(100000);
    struct times before = read_times();
    MPI_Bcast(&tid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    double start = clock_ms(CLOCK_MONOTONIC);
    if (rank == 1) {
        live_task *waiter = await_task(0, tid);
        uint64_t samples = waiter->samples[RECORD_IN_MPI];
        usleep(1000000);
        AWAIT(waiter->samples[RECORD_IN_MPI] >= samples + 50);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        tell("waited", clock_ms(CLOCK_MONOTONIC) - start);
        tell("outside", before.wall - self.found.wall);
        tell("computed", before.cpu - self.found.cpu);
    }
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"core", share_one_core}, {"openmp", wait_in_openmp}, {"mpi", wait_in_mpi}};
    play_scenario(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
    return 0;
}
