/* Threads that share in known ways: scenes NAME. They keep step in turns of equal CPU time, so that
 * what is found does not depend on their running at once. STRETCH multiplies the turns. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { MOST_THREADS = 200, BATCH = 10000, TURN_NS = 2000000, STREAM_WORDS = 1 << 17 };

#define LINE _Alignas(64) volatile
#define REPEAT for (int i = 0; i < BATCH; i++)

static LINE long counts[8], table[8], total[8], padded[MOST_THREADS][8], stream[STREAM_WORDS];
static volatile long *blocks[2];

/* C cannot ask for two variables side by side. */
__asm__(".pushsection .bss; .balign 64; .type hits, @object; .size hits, 8; hits: .zero 8;"
        ".type misses, @object; .size misses, 8; misses: .zero 56; .popsection");
extern volatile long hits, misses;

static void adjacent(long thread)
{
    REPEAT counts[thread % 8]++;
}

static void apart(long thread)
{
    REPEAT padded[thread][0] += table[i % 8];
}

static void on_own_stack(long thread)
{
    volatile long local = thread;
    REPEAT local++;
}

static void in_pairs(long thread)
{
    REPEAT padded[thread / 2][0] = i;
}

static void mixed(long thread)
{
    uint64_t random = (uint64_t)clock();
    REPEAT
    {
        random = random * 6364136223846793005U + 1;
        __atomic_fetch_add((random >> 32) % 10 < 3 ? &counts[thread] : total, 1, __ATOMIC_RELAXED);
    }
}

static void broadcast(long thread)
{
    REPEAT
    {
        if (thread)
            (void)total[0];
        else
            total[0] = i;
    }
}

static void neighbours(long thread)
{
    REPEAT *(thread ? &hits : &misses) += 1;
}

static void in_one_block(long thread)
{
    REPEAT __sync_val_compare_and_swap(&blocks[0][5], thread, i);
}

static void in_two_blocks(long thread)
{
    REPEAT blocks[thread][0]++;
}

static void in_own_part(long thread)
{
    REPEAT blocks[0][6 + 8 * thread + i % 8]++;
}

static void hand_over(long thread)
{
    for (int i = 0; i < STREAM_WORDS; i++) {
        if (thread)
            (void)stream[i];
        else
            stream[i] = i;
    }
}

static void interleave(long thread)
{
    for (long i = thread; i < STREAM_WORDS; i += 2)
        stream[i] = i;
}

#ifdef __x86_64__
/* Both threads name the same vector, and each stores to every other lane of it. */
static void in_lanes(long thread)
{
    const long signs[] = {-thread, thread - 1, -thread, thread - 1};
    REPEAT __asm__ volatile("vmovdqu %1, %%ymm0; vpmaskmovq %%ymm0, %%ymm0, (%0)"
                            :
                            : "r"(counts), "m"(signs)
                            : "xmm0", "memory");
    __asm__ volatile("vzeroupper");
}
#endif

static void *volatile kept;

__attribute__((noinline)) static void grow_block(void)
{
    blocks[0] = realloc(kept, 100); /* the allocation */
}

/* The block follows more allocations than are noted, and outlasts a failed realloc, a flood of
 * others and a child. */
static void prepare_block(void)
{
    for (int i = 0; i < 200000; i++) {
        kept = malloc(100);
        free(kept);
    }
    kept = malloc(8);
    grow_block();
    volatile size_t too_much = SIZE_MAX / 2;
    if (realloc((void *)blocks[0], too_much) || errno != ENOMEM) // NOLINT: it fails
        abort();
    for (int i = 0; i < 200000; i++)
        kept = calloc(1, 8);
    int status = 1;
    pid_t child = fork();
    if (!child)
        _exit(!(kept = strdup("child")));
    if (waitpid(child, &status, 0) != child || status)
        abort();
}

static void prepare_blocks(void)
{
    for (int i = 0; !blocks[1] || (uintptr_t)blocks[0] / 64 != (uintptr_t)blocks[1] / 64; i++)
        blocks[i % 2] = malloc(sizeof(long));
}

__attribute__((noinline)) static void *lines(size_t count)
{
    return kept = aligned_alloc(64, 64 * count);
}

/* The request comes where another has come each time before. */
static void prepare_parts(void)
{
    for (volatile int rest = 4; rest >= 0; rest--) {
        lines(1);
        if (rest)
            blocks[1] = lines(2);
        else
            blocks[0] = lines(3); /* the request */
    }
    blocks[1] = lines(1);
}

static const struct scene {
    const char *name;
    void (*batch)(long thread);
    long threads;
    int turns;
    int waves;
    void (*prepare)(void);
} scenes[] =
    {
        {"adjacent", adjacent, 4, 50, 1, NULL},
        {"crowd", adjacent, MOST_THREADS, 5, 1, NULL},
        {"alone", adjacent, 1, 50, 1, NULL},
        {"apart", apart, 4, 50, 1, NULL},
        {"waves", on_own_stack, 3, 5, 15, NULL},
        {"pairs", in_pairs, 4, 50, 1, NULL},
        {"mixed", mixed, 2, 150, 1, NULL},
        {"broadcast", broadcast, 3, 50, 1, NULL},
        {"neighbours", neighbours, 2, 60, 1, NULL},
        {"block", in_one_block, 2, 60, 1, prepare_block},
        {"blocks", in_two_blocks, 2, 60, 1, prepare_blocks},
        {"misaligned", in_own_part, 2, 60, 1, prepare_parts},
        {"hand-over", hand_over, 2, 150, 1, NULL},
        {"interleave", interleave, 2, 150, 1, NULL},
#ifdef __x86_64__
        {"lanes", in_lanes, 2, 60, 1, NULL},
#endif
},
  *scene;

/* A barrier would be shared memory too. */
static int batons[MOST_THREADS];

static int64_t used_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}

static void *work(void *argument)
{
    long thread = (long)argument;
    const char *stretch = getenv("STRETCH");
    long turns = scene->turns * (stretch ? strtol(stretch, NULL, 10) : 1);
    for (long turn = 0; turn < turns; turn++) {
        if (eventfd_write(batons[(thread + 1) % scene->threads], 1) != 0 ||
            eventfd_read(batons[thread], &(eventfd_t){0}) != 0)
            abort();
        for (int64_t end = used_ns() + TURN_NS; used_ns() < end;)
            for (int batch = 0; batch < 4; batch++)
                scene->batch(thread);
    }
    return NULL;
}

static void play(void)
{
    if (scene->prepare)
        scene->prepare();
    pthread_t threads[MOST_THREADS] = {0};
    for (long i = 0; i < scene->threads; i++)
        batons[i] = eventfd(0, EFD_SEMAPHORE);
    for (int wave = 0; wave < scene->waves; wave++) {
        for (long i = 1; i < scene->threads; i++)
            if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
                abort();
        work(NULL);
        for (long i = 1; i < scene->threads; i++)
            pthread_join(threads[i], NULL);
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
#ifdef WITH_MPI
    int provided, data[10] = {0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        if (rank)
            MPI_Send(data, 10, MPI_INT, 0, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(data, 10, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
#endif
    for (size_t i = 0; argc > 1 + rank && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1 + rank], scenes[i].name) == 0)
            scene = &scenes[i];
    if (scene)
        play();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return argc > 1 && !scene;
}
