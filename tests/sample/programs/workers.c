/* Threads whose CPU time is known. */
#include <omp.h>
#include <sys/mman.h>

#include "work.h"

WORKER(light, 100)
WORKER(heavy, 300)
WORKER(brief, 5)
WORKER(fleeting, 0.2)

FRAME static void *masked(void *unused)
{
    block_all_signals();
    compute(200);
    NO_TAIL_CALL();
    return unused;
}

/* On a busy machine, much of the work could be over before the recorder has a turn. */
static void *pause_then(void *function)
{
    usleep(100000);
    return ((void *(*)(void *))function)(NULL);
}

static void use_pthreads(void)
{
    void *(*const functions[])(void *) = {light, heavy, masked};
    pthread_t threads[COUNT_OF(functions)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, pause_then, (void *)functions[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

/* A timer sees the user time that the kernel's tick finds, which on a busy machine can be far from
 * the exact time. */
static void use_pthreads_by_ticks(void)
{
    work_clock = OWN_TICKED_USER_TIME;
    use_pthreads();
}

static void use_openmp(void)
{
#pragma omp parallel num_threads(2)
    (omp_get_thread_num() ? heavy : light)(NULL);
}

/* Each pauses first, since on a busy machine it could be over before the recorder has a turn. */
static void *pause_then_brief(void *unused)
{
    usleep(20000);
    return brief(unused);
}

static void use_brief_threads(void)
{
    for (int round = 0; round < 20; round++) {
        pthread_t threads[10];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            threads[i] = start_thread(pause_then_brief);
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            pthread_join(threads[i], NULL);
    }
}

static void use_many_threads(void)
{
    for (int i = 0; i < 1500; i++)
        pthread_join(start_thread(fleeting), NULL);
}

static pthread_barrier_t initialized;

static void *wait_then_heavy(void *unused)
{
    pthread_barrier_wait(&initialized);
    return heavy(unused);
}

static void start_before_mpi(void)
{
    int provided;
    block_all_signals();
    pthread_barrier_init(&initialized, NULL, 2);
    pthread_t thread = start_thread(wait_then_heavy);
    REQUIRE(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS);
    pthread_barrier_wait(&initialized);
    light(NULL);
    pthread_join(thread, NULL);
    MPI_Finalize();
}

FRAME static void touch_pages(void)
{
    const size_t size = 5000 * (size_t)getpagesize();
    usleep(200000);
    volatile char *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        pages[at] = 1;
}

/* Each bit of `route` chooses one of two call sites. */
// NOLINTNEXTLINE(misc-no-recursion)
FRAME static void wander(unsigned long route, int depth)
{
    if (depth == 0) {
        spin(20000);
    } else if (route & 1) {
        wander(route >> 1, depth - 1);
        spin(1);
    } else {
        wander(route >> 1, depth - 1);
        NO_TAIL_CALL();
    }
}

static void take_countless_paths(void)
{
    const double end = cpu_ms() + 400;
    for (unsigned long route = 1; cpu_ms() < end; route = route * 6364136223846793005 + 1)
        wander(route >> 24, 40);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"pthreads", use_pthreads},      {"openmp", use_openmp},
        {"brief", use_brief_threads},    {"many", use_many_threads},
        {"early", start_before_mpi},     {"pages", touch_pages},
        {"paths", take_countless_paths}, {"ticks", use_pthreads_by_ticks}};
    play_scenario(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
    return 0;
}
