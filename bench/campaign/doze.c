#include "doze.h"

#include <dlfcn.h>
#include <sched.h>
#include <time.h>

enum { POLLS_PER_SLEEP = 8, SHORTEST_NS = 30000 };

/* Less where nothing calls doze_lightly. */
#ifndef LONGEST_NS
#define LONGEST_NS 5000000
#endif

static long sleep_ns = SHORTEST_NS;

void doze_lightly(void)
{
    sleep_ns = SHORTEST_NS;
}

/* Open MPI calls this when it is idle, given mpi_yield_when_idle. On a busy host, a rank that
 * merely yields loses a whole time slice for each message. */
int sched_yield(void)
{
    static unsigned polls;
    if (++polls % POLLS_PER_SLEEP)
        return 0;
    nanosleep(&(struct timespec){0, sleep_ns}, NULL);
    if (sleep_ns < LONGEST_NS)
        sleep_ns += sleep_ns / 8;
    return 0;
}

/* MPICH over UCX has no such setting, and spins on this. */
unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*next)(void *);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, __func__);
    unsigned events = next(worker);
    if (!events)
        sched_yield();
    return events;
}
