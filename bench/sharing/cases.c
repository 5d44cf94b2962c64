/* Two threads that share falsely: cases NAME. With -DFIXED, the printed advice has been followed.
 */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define ALIGNED _Alignas(64)
#define SCHEDULE schedule(static)
#else
#define ALIGNED
#define SCHEDULE schedule(static, 1)
#endif

enum { STEPS = 200000000 };

#define IN_THREADS(steps)                                                                          \
    _Pragma("omp parallel num_threads(2)") for (long i = 0, me = omp_get_thread_num();             \
                                                i < (steps); i++)

/* A block of zeros that starts 16 bytes into a line, as one in four of malloc's does. */
static void *allocate(size_t size)
{
#ifdef FIXED
    return memset(aligned_alloc(64, size), 0, size);
#else
    static void *volatile block;
    for (size_t more = 0; (size_t)(block = calloc(1, size + more)) % 64 != 16;)
        more ^= 16;
    return block;
#endif
}

struct count {
    ALIGNED long value;
};

struct part {
    long fields[8];
};

struct queue {
    ALIGNED long head;
    ALIGNED long tail;
};

static void count_up(volatile struct count *counts)
{
    IN_THREADS(STEPS) counts[me].value++;
}

static void fill(volatile struct part *parts)
{
    IN_THREADS(STEPS / 4) for (int k = 0; k < 8; k++) parts[me].fields[k] += i;
}

static void advance(volatile struct queue *queue)
{
    IN_THREADS(STEPS)
    {
        if (me)
            queue->head++;
        else
            queue->tail++;
    }
}

static void global_counts(void)
{
    static struct count counts[2] __attribute__((aligned(16)));
    count_up(counts);
}

static void heap_counts(void)
{
    count_up(allocate(2 * sizeof(struct count)));
}

static void stack_counts(void)
{
    struct count counts[2] __attribute__((aligned(16))) = {{0}};
    count_up(counts);
}

static void global_parts(void)
{
    static _Alignas(64) struct {
        long header[2];
        ALIGNED struct part parts[2];
    } all;
    fill(all.parts);
}

static void heap_parts(void)
{
    fill(allocate(2 * sizeof(struct part)));
}

static void stack_parts(void)
{
    _Alignas(64) struct {
        long header[2];
        ALIGNED struct part parts[2];
    } all = {.header = {0}};
    fill(all.parts);
}

static void global_fields(void)
{
    static struct queue queue __attribute__((aligned(16)));
    advance(&queue);
}

static void heap_fields(void)
{
    advance(allocate(sizeof(struct queue)));
}

static void stack_fields(void)
{
    struct queue queue __attribute__((aligned(16))) = {0};
    advance(&queue);
}

/* Parts of 72 bytes look much like misaligned ones, but need padding. */
static void odd_parts(void)
{
    volatile struct {
        ALIGNED long fields[9];
    } *parts = allocate(2 * sizeof *parts);
    IN_THREADS(STEPS / 4) for (int k = 0; k < 9; k++) parts[me].fields[k] += i;
}

/* One access in twenty is shared. */
static void rare_counts(void)
{
    static volatile struct count counts[2] __attribute__((aligned(16)));
    static const volatile long table[16];
    IN_THREADS(STEPS / 8)
    {
        long sum = 0;
        for (int k = 0; k < 16; k++)
            sum += table[k];
        counts[me].value += sum;
    }
}

static void two_blocks(void)
{
    volatile long *blocks[2] = {allocate(64), NULL};
#ifdef FIXED
    blocks[1] = allocate(64);
#else
    for (int i = 0; (size_t)blocks[0] / 64 != (size_t)blocks[1] / 64; i++)
        blocks[i % 2] = calloc(1, sizeof(long));
#endif
    IN_THREADS(STEPS) blocks[me][0]++;
}

static void interleaved(void)
{
    static _Alignas(64) volatile long cells[1 << 16];
#pragma omp parallel num_threads(2)
    for (int pass = 0; pass < STEPS >> 12; pass++) {
#pragma omp for SCHEDULE nowait
        for (int i = 0; i < 1 << 16; i++)
            cells[i]++;
    }
}

int main(int argc, char **argv)
{
#define RUN(name)                                                                                  \
    if (argc == 2 && strcmp(argv[1], #name) == 0)                                                  \
    return name(), 0
    RUN(global_counts);
    RUN(heap_counts);
    RUN(stack_counts);
    RUN(global_parts);
    RUN(heap_parts);
    RUN(stack_parts);
    RUN(global_fields);
    RUN(heap_fields);
    RUN(stack_fields);
    RUN(odd_parts);
    RUN(rare_counts);
    RUN(two_blocks);
    RUN(interleaved);
    return 2;
}
