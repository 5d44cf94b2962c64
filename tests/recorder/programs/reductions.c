/* Small reductions on two ranks. The argument names the scene, and a second one allows threads. */
#include <complex.h>
#include <fenv.h>
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
#define REDUCE(type, handle, operation, ...)                                                       \
    do {                                                                                           \
        type given[] = {__VA_ARGS__}, taken[sizeof given / sizeof *given];                         \
        MPI_Allreduce(given, taken, sizeof given / sizeof *given, handle, operation, WORLD);       \
    } while (0)

static int rank;

static void kinds(void)
{
    struct pair {
        double value;
        int index;
    };
    REDUCE(int, MPI_INT, MPI_SUM, rank, -3);
    REDUCE(short, MPI_SHORT, MPI_MIN, (short)-rank);
    REDUCE(uint64_t, MPI_UINT64_T, MPI_BOR, UINT64_MAX);
    REDUCE(bool, MPI_C_BOOL, MPI_LAND, rank);
    REDUCE(float, MPI_FLOAT, MPI_SUM, 0.25F, -1e30F);
    REDUCE(long double, MPI_LONG_DOUBLE, MPI_SUM, -1.5L);
    REDUCE(double complex, MPI_C_DOUBLE_COMPLEX, MPI_SUM, 1 + 2 * I);
    REDUCE(struct pair, MPI_DOUBLE_INT, MPI_MINLOC, {rank + 0.5, rank}, {-rank, rank});
    REDUCE(double, MPI_DOUBLE, MPI_SUM, 1, 2, 3, 4, 5, rank ? NAN : 0);
    REDUCE(int, MPI_INT, MPI_SUM, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

static void forms(void)
{
    static int constant = 7;
    int *heap = malloc(sizeof *heap), own = rank + 1, sum;
    MPI_Request request;
    *heap = own;
    MPI_Allreduce(MPI_IN_PLACE, heap, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(&constant, rank ? NULL : &sum, 1, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Scan(&own, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(&own, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Iallreduce(&own, heap, 1, MPI_INT, MPI_PROD, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (volatile int i = 0; i < 10; i++)
        REDUCE(int, MPI_INT, MPI_MAX, rank ? i > 6 : 1);
    free(heap);
}

static void persistent(void)
{
#if MPI_VERSION >= 4
    double own, sum;
    MPI_Request request;
    MPI_Allreduce_init(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        own = i == 1 && rank ? NAN : (double)i;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    puts("has them");
#endif
}

/* On one rank MPI only copies, so a flag or a trap would be the recorder's doing. */
static void quiet(void)
{
    uint32_t signalling = 0x7fa00000, tiny = 1, single;
    uint64_t odd = INT64_MAX, wide = UINT64_C(0x7ff4000000000000), twice;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
    MPI_Allreduce(&signalling, &single, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_SELF);
    MPI_Allreduce(&wide, &twice, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_SELF);
    MPI_Allreduce(&tiny, &single, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_SELF);
    MPI_Allreduce(&odd, &twice, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_SELF);
    printf("flags %d\n", fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW));
}

/* MPI touches none of these buffers. */
static void untouched(void)
{
    int *hidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *guarded = aligned_alloc(4096, 4096);
    mprotect(guarded, 4096, PROT_NONE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    int *const buffers[] = {hidden, guarded, (int *)8};
    for (volatile int i = 0; i < 3; i++)
        printf("refused %d\n",
               MPI_Allreduce(buffers[i], buffers[i] + 1, 1, MPI_INT, MPI_OP_NULL, WORLD) != 0);
    /* Whoever provides a missing page may need to make calls of its own. */
    void *missing = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char state = 0;
    MPI_Allreduce(MPI_IN_PLACE, missing, 1, MPI_INT, MPI_SUM, WORLD);
    mincore(missing, 4096, &state);
    printf("resident %d\n", state & 1);
}

enum change { NOTHING, BUFFER, TYPE, COUNT, NOT_A_NUMBER };

/* 40 calls at one site, of which the last two differ. */
__attribute__((noinline)) static void repeat(enum change change, double *own, double *sum)
{
    for (volatile int i = 0; i < 40; i++) {
        enum change now = i < 38 ? NOTHING : change;
        own[0] = now == NOT_A_NUMBER && rank ? NAN : i < 30 ? (double)i : 30;
        own[1] = 5;
        if (now == TYPE)
            memcpy(own, &(int64_t){7}, sizeof *own);
        MPI_Allreduce(&own[now == BUFFER], sum, now == COUNT ? 2 : 1,
                      now == TYPE ? MPI_INT64_T : MPI_DOUBLE, MPI_SUM, WORLD);
    }
}

static void habits(void)
{
    static double lasting[2];
    double own[2], sum[2], *heap = calloc(2, sizeof *heap);
    repeat(NOTHING, heap, lasting);
    repeat(BUFFER, own, sum);
    repeat(TYPE, own, sum);
    repeat(COUNT, own, heap);
    repeat(NOT_A_NUMBER, own, sum);
    for (volatile int i = 0; i < 40; i++)
        REDUCE(int, MPI_INT, MPI_SUM, -i / 2);
    /* Rank 0 gets a result from all but the last. */
    for (volatile int i = 0; i < 40; i++)
        MPI_Reduce(&own[1], sum, 1, MPI_DOUBLE, MPI_SUM, i / 39, WORLD);
    free(heap);
}

__attribute__((noinline)) static void descend(int depth, double number)
{
    if (depth)
        descend(depth - 1, number);
    else
        REDUCE(double, MPI_DOUBLE, MPI_SUM, number);
    __asm__ volatile("" ::: "memory");
}

static void crowd(void)
{
    for (volatile int i = 0; i < 103; i++)
        descend(i < 3 ? 0 : i, i == 0 ? INFINITY : i < 3 && rank ? NAN : (double)i);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"kinds", kinds},  {"forms", forms},         {"persistent", persistent},
                  {"quiet", quiet},  {"untouched", untouched}, {"crowd", crowd},
                  {"habits", habits}};
    int level;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return MPI_Finalize();
}
