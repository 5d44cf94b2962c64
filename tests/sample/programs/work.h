/* Work whose size is known in CPU time, however busy the machine is. */
#ifndef ODDRANK_TESTS_SAMPLE_WORK_H
#define ODDRANK_TESTS_SAMPLE_WORK_H

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "tests/recorder/programs/common.h"

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

enum { OWN_TICKED_USER_TIME = -3 };
static clockid_t work_clock = CLOCK_THREAD_CPUTIME_ID;

static inline double cpu_ms(void)
{
    return clock_ms(work_clock);
}

static inline void spin(int turns)
{
    for (volatile int i = 0; i < turns; i++)
        continue;
}

static inline void compute(double ms)
{
    for (double end = cpu_ms() + ms; cpu_ms() < end;)
        spin(50000);
}

static inline pthread_t start_thread(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

static inline void block_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    REQUIRE(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
}

/* Defines a thread's function that computes for so long under its own name. */
#define WORKER(name, ms)                                                                           \
    FRAME static void *name(void *unused)                                                          \
    {                                                                                              \
        compute(ms);                                                                               \
        NO_TAIL_CALL();                                                                            \
        return unused;                                                                             \
    }

#endif
