/* In each round the main thread stores, and then two others deal with what it has stored. */
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>

#include "common.h"

enum { N = 1 << 16, WORKERS = 2 };

static uint64_t for_readers[N], for_writers[N], for_deaf[N], for_newcomer[N];
static uint64_t own_parts[WORKERS][N];
static pthread_barrier_t barrier;
static volatile int is_over;

// clang-format off
FILLER(read_by_others) FILLER(overwritten_by_others) FILLER(overwrite) FILLER(half_dead)
FILLER(read_by_deaf) FILLER(read_by_newcomer)

APART void load(volatile uint64_t *words, size_t count)
// clang-format on
{
    for (size_t i = 0; i < count; i++)
        (void)words[i];
}

static int begin_turn(void)
{
    pthread_barrier_wait(&barrier);
    return !is_over;
}

static void *work(void *argument)
{
    const size_t number = (size_t)argument, part = N / WORKERS;
    for (; begin_turn(); pthread_barrier_wait(&barrier)) {
        load(for_readers + number * part, part);
        overwrite(for_writers + number * part, part);
        load(for_writers + number * part, part);
        half_dead(own_parts[number], N);
        load(own_parts[number], N / 2);
    }
    return NULL;
}

/* It blocks the recorder's signal after it has taken some, and counts those that then wait. */
static void *work_deafly(void *argument)
{
    const uint64_t recorders = UINT64_C(1) << 32;
    FOR_SECONDS(0.02) load(for_deaf, N);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &recorders, NULL, sizeof recorders);
    for (; begin_turn(); pthread_barrier_wait(&barrier))
        load(for_deaf, N);
    int traps = 0;
    siginfo_t info;
    while (syscall(SYS_rt_sigtimedwait, &recorders, &info, &(struct timespec){0},
                   sizeof recorders) > 0)
        traps += info.si_code == POLL_HUP;
    CHECK(traps <= 8);
    return argument;
}

static void *read_once(void *argument)
{
    load(for_newcomer, N);
    return argument;
}

static void *sleep_soundly(void *argument)
{
    for (;;)
        CHECK(usleep(1000) == 0);
    return argument;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t threads[WORKERS + 1], other;
    pthread_barrier_init(&barrier, NULL, WORKERS + 2);
    CHECK(pthread_create(&other, NULL, sleep_soundly, NULL) == 0);
    for (size_t i = 0; i <= WORKERS; i++)
        CHECK(pthread_create(&threads[i], NULL, i < WORKERS ? work : work_deafly, (void *)i) == 0);
    FOR_SECONDS(argc > 1 ? 0.3 : 0)
    {
        read_by_others(for_readers, N);
        overwritten_by_others(for_writers, N);
        read_by_deaf(for_deaf, N);
        begin_turn();
        pthread_barrier_wait(&barrier);
    }
    is_over = 1;
    begin_turn();
    for (size_t i = 0; i <= WORKERS; i++)
        pthread_join(threads[i], NULL);
    FOR_SECONDS(argc > 1 ? 0.1 : 0)
    {
        read_by_newcomer(for_newcomer, N);
        CHECK(pthread_create(&other, NULL, read_once, NULL) == 0);
        pthread_join(other, NULL);
    }
    return 0;
}
