/* Two threads add to their counters, with private loads in between: gain plain|atomic LOADS
 * DISTANCE. The counters lie DISTANCE words apart. Prints the nanoseconds of a step, counting only
 * the stretches throughout which both threads ran, so that a busy machine can measure it too. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STRETCH_ACCESSES = 20000,
    MOST_STRETCHES = 1 << 18,
    FEWEST_STRETCHES = 100,
    CPU_NS = 800000000
};

static _Alignas(128) volatile long counts[32], table[16];
static _Alignas(128) volatile long progress[16]; /* the first counts the other thread's stretches */
static _Alignas(128) double times[MOST_STRETCHES];
static size_t time_count;
static _Alignas(128) volatile bool is_done;
static long loads, distance;
static bool is_atomic;

static double now_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The nanoseconds of a step. */
static double run_stretch(long thread)
{
    const long count = loads, steps = STRETCH_ACCESSES / (count + 2);
    const bool atomic = is_atomic;
    volatile long *own = &counts[thread * distance];
    double start = now_ns(CLOCK_MONOTONIC);
    for (long step = 0; step < steps; step++) {
        long sum = 1;
        for (long k = 0; k < count; k++)
            sum += table[k % 16];
        if (atomic)
            __atomic_fetch_add(own, sum, __ATOMIC_RELAXED);
        else
            *own += sum;
    }
    return (now_ns(CLOCK_MONOTONIC) - start) / (double)steps;
}

static void *accompany(void *unused)
{
    for (; !is_done; progress[0]++)
        run_stretch(1);
    return unused;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    pthread_t other;
    if (argc != 4)
        return 2;
    is_atomic = strcmp(argv[1], "atomic") == 0;
    loads = strtol(argv[2], NULL, 10);
    distance = strtol(argv[3], NULL, 10) % 32;
    if (pthread_create(&other, NULL, accompany, NULL) != 0)
        return 1;
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) < CPU_NS) {
        enum { ROUND = 8 };
        long before = progress[0];
        double sum = 0;
        for (int i = 0; i < ROUND; i++)
            sum += run_stretch(0);
        long meanwhile = progress[0] - before;
        if (meanwhile >= ROUND / 2 && meanwhile <= 2L * ROUND && time_count < MOST_STRETCHES)
            times[time_count++] = sum / ROUND;
    }
    is_done = true;
    pthread_join(other, NULL);
    qsort(times, time_count, sizeof *times, compare);
    printf("%.3f\n", time_count >= FEWEST_STRETCHES ? times[time_count / 2] : 0);
    return 0;
}
