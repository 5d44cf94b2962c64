/* lopsided SLOW_RANK: that rank stays in relax() for 120 samples, and the others for 20. Then each
 * rank's OpenMP threads compute for 20, and it sleeps. With SLOW_RANK -1, all are alike.
 * The slow rank prints the nanoseconds of user time that relax() took. */
#include <mpi.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/sample/programs/own_record.h"

static _Thread_local volatile double sink;
static int rank;

static double user_ns(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (double)usage.ru_utime.tv_sec * 1e9 + (double)usage.ru_utime.tv_usec * 1e3;
}

static __attribute__((noinline)) live_task *own_task(void)
{
    return await_task(rank, (int)syscall(SYS_gettid));
}

/* A macro, so that the samples fall in its user even with debug information. */
#define COMPUTE(task, count)                                                                       \
    for (uint64_t end = (task)->samples[RECORD_IN_PROGRAM] + (count);                              \
         (task)->samples[RECORD_IN_PROGRAM] < end;)                                                \
    (sink = sink * 0.5 + 1)

static __attribute__((noinline)) void relax(live_task *task, int samples)
{
    COMPUTE(task, samples);
}

static __attribute__((noinline)) void smooth(void)
{
#pragma omp parallel
    {
        live_task *task = own_task();
        COMPUTE(task, 20);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int is_slow = argc > 1 && rank == strtol(argv[1], NULL, 10);
    live_task *task = own_task();
    double start = user_ns();
    relax(task, is_slow ? 120 : 20);
    if (is_slow)
        printf("%.0f\n", user_ns() - start);
    MPI_Barrier(MPI_COMM_WORLD);
    smooth();
    usleep(200000);
    return MPI_Finalize();
}
