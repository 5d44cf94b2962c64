/* call_cost ROUNDS: what the preloaded recorder adds to MPI calls from a stack 20 deep.
 *
 * Each case runs in turn on the MPI library itself, through wrappers that only call unw_backtrace,
 * and through the recorder. Its line gives medians over the rounds, in ns: the bare time, and what
 * the other two add to the bare time of the same round. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bare_mpi.h"

#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline))
#endif
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

enum { STACK_DEPTH = 20, FRAME_LIMIT = 64, REPEATS = 4000, ROUND_LIMIT = 10001 };
enum { BATCH = 16, UNSENT_TAG = BATCH };
enum variant { BARE, UNWINDING, RECORDED, VARIANT_COUNT };

/* clang-format off */
#define EACH_FUNCTION(X)                                                                           \
    X(Send, (const void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f), (a, b, c, d, e, f))  \
    X(Isend, (const void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f, MPI_Request *g),     \
      (a, b, c, d, e, f, g))                                                                       \
    X(Irecv, (void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f, MPI_Request *g),           \
      (a, b, c, d, e, f, g))                                                                       \
    X(Allreduce, (const void *a, void *b, int c, MPI_Datatype d, MPI_Op e, MPI_Comm f),            \
      (a, b, c, d, e, f))                                                                          \
    X(Recv, (void *a, int b, MPI_Datatype c, int d, int e, MPI_Comm f, MPI_Status *g),             \
      (a, b, c, d, e, f, g))                                                                       \
    X(Sendrecv, (const void *a, int b, MPI_Datatype c, int d, int e, void *f, int g,               \
      MPI_Datatype h, int i, int j, MPI_Comm k, MPI_Status *l),                                    \
      (a, b, c, d, e, f, g, h, i, j, k, l))                                                        \
    X(Bcast, (void *a, int b, MPI_Datatype c, int d, MPI_Comm e), (a, b, c, d, e))                 \
    X(Alltoallv, (const void *a, const int *b, const int *c, MPI_Datatype d, void *e,              \
      const int *f, const int *g, MPI_Datatype h, MPI_Comm i), (a, b, c, d, e, f, g, h, i))        \
    X(Put, (const void *a, int b, MPI_Datatype c, int d, MPI_Aint e, int f, MPI_Datatype g,        \
      MPI_Win h), (a, b, c, d, e, f, g, h))                                                        \
    X(Win_flush, (int a, MPI_Win b), (a, b))                                                       \
    X(Startall, (int a, MPI_Request *b), (a, b))                                                   \
    X(Waitall, (int a, MPI_Request *b, MPI_Status *c), (a, b, c))                                  \
    X(Wait, (MPI_Request *a, MPI_Status *b), (a, b))                                               \
    X(Test, (MPI_Request *a, int *b, MPI_Status *c), (a, b, c))                                    \
    X(Testany, (int a, MPI_Request *b, int *c, int *d, MPI_Status *e), (a, b, c, d, e))            \
    X(Iprobe, (int a, int b, MPI_Comm c, int *d, MPI_Status *e), (a, b, c, d, e))
/* clang-format on */

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define MEMBER(name, parameters, arguments) int(*name) parameters;
static struct functions {
    EACH_FUNCTION(MEMBER)
} variants[VARIANT_COUNT], mpi;

#define UNWINDING_WRAPPER(name, parameters, arguments)                                             \
    static int unwinding_##name parameters                                                         \
    {                                                                                              \
        void *frames[FRAME_LIMIT];                                                                 \
        unw_backtrace(frames, FRAME_LIMIT);                                                        \
        return variants[BARE].name arguments;                                                      \
    }
EACH_FUNCTION(UNWINDING_WRAPPER)
// NOLINTEND(bugprone-macro-parentheses)

static void find_functions(void)
{
#define FIND(name, parameters, arguments)                                                          \
    variants[BARE].name = bare_function("MPI_" #name);                                             \
    variants[UNWINDING].name = unwinding_##name;                                                   \
    variants[RECORDED].name = recorded_function("MPI_" #name);
    EACH_FUNCTION(FIND)
}

static MPI_Request never_done, persistent[2];
static MPI_Datatype strided;
static MPI_Win window;
static int sent[BATCH], received[BATCH], unsent, flag, depth_seen;

FRAME static void send_nowhere(void)
{
    mpi.Send(sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

FRAME static void isend_and_wait(void)
{
    MPI_Request request;
    mpi.Isend(sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    mpi.Wait(&request, MPI_STATUS_IGNORE);
}

__attribute__((always_inline)) static inline void pass(int count, MPI_Datatype type, int source,
                                                       int tag)
{
    MPI_Request request;
    mpi.Irecv(received, count, type, source, tag, MPI_COMM_WORLD, &request);
    mpi.Send(sent, count, type, 0, tag, MPI_COMM_WORLD);
    mpi.Wait(&request, MPI_STATUS_IGNORE);
}

FRAME static void exchange(void)
{
    pass(1, MPI_INT, 0, 0);
}

FRAME static void exchange_with_any(void)
{
    pass(1, MPI_INT, MPI_ANY_SOURCE, 0);
}

FRAME static void exchange_strided(void)
{
    pass(1, strided, 0, 0);
}

FRAME static void exchange_varying(void)
{
    static int turn;
    turn = (turn + 1) % BATCH;
    pass(1 + turn, MPI_INT, 0, turn);
}

FRAME static void exchange_batch(void)
{
    MPI_Request requests[2 * BATCH];
    for (int i = 0; i < BATCH; i++)
        mpi.Irecv(&received[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < BATCH; i++)
        mpi.Isend(&sent[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[BATCH + i]);
    mpi.Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
}

FRAME static void exchange_persistent(void)
{
    mpi.Startall(2, persistent);
    mpi.Waitall(2, persistent, MPI_STATUSES_IGNORE);
    NO_TAIL_CALL();
}

FRAME static void isend_and_receive(void)
{
    MPI_Request request;
    mpi.Isend(sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    mpi.Recv(received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    mpi.Wait(&request, MPI_STATUS_IGNORE);
}

FRAME static void sendrecv(void)
{
    mpi.Sendrecv(sent, 1, MPI_INT, 0, 0, received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    NO_TAIL_CALL();
}

FRAME static void put_and_flush(void)
{
    mpi.Put(sent, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    mpi.Win_flush(0, window);
    NO_TAIL_CALL();
}

FRAME static void bcast(void)
{
    mpi.Bcast(sent, 1, MPI_INT, 0, MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

FRAME static void alltoallv(void)
{
    static const int one = 1, zero = 0;
    mpi.Alltoallv(sent, &one, &zero, MPI_INT, received, &one, &zero, MPI_INT, MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

FRAME static void allreduce(void)
{
    mpi.Allreduce(sent, received, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

FRAME static void failed_test(void)
{
    mpi.Test(&never_done, &flag, MPI_STATUS_IGNORE);
    NO_TAIL_CALL();
}

FRAME static void failed_testany(void)
{
    int index;
    mpi.Testany(1, &never_done, &index, &flag, MPI_STATUS_IGNORE);
}

FRAME static void failed_iprobe(void)
{
    mpi.Iprobe(MPI_ANY_SOURCE, UNSENT_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    NO_TAIL_CALL();
}

FRAME static void note_depth(void)
{
    void *frames[FRAME_LIMIT];
    depth_seen = unw_backtrace(frames, FRAME_LIMIT);
}

/* Two paths differ in one frame, and reach the call with the same stack pointer. */
enum paths { ONE_PATH, PART_NEAR_CALL, PART_NEAR_MAIN };

static void (*leaf)(void);
static int frames_above_fork, frames_below_fork;

FRAME static void descend(int frames, void (*next)(void))
{
    if (frames > 1)
        descend(frames - 1, next);
    else
        next();
    NO_TAIL_CALL();
}

FRAME static void left(void)
{
    descend(frames_below_fork, leaf);
    NO_TAIL_CALL();
}

FRAME static void right(void)
{
    descend(frames_below_fork, leaf);
    NO_TAIL_CALL();
}

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

FRAME static double time_calls(void (*function)(void), enum paths paths, int padding)
{
    leaf = function;
    frames_below_fork = paths == PART_NEAR_MAIN ? padding - 1 : 1;
    frames_above_fork = padding - frames_below_fork;
    double start = now_ns();
    for (int i = 0; i < REPEATS; i++)
        descend(frames_above_fork, paths != ONE_PATH && i % 2 ? right : left);
    return (now_ns() - start) / REPEATS;
}

static const struct {
    const char *name;
    void (*function)(void);
    enum paths paths;
} cases[] = {
    {"send", send_nowhere, PART_NEAR_CALL},
    {"send-far-fork", send_nowhere, PART_NEAR_MAIN},
    {"isend-wait", isend_and_wait, PART_NEAR_CALL},
    {"exchange", exchange, PART_NEAR_CALL},
    {"any-source", exchange_with_any, PART_NEAR_CALL},
    {"strided", exchange_strided, PART_NEAR_CALL},
    {"varying", exchange_varying, PART_NEAR_CALL},
    {"batch-of-16", exchange_batch, PART_NEAR_CALL},
    {"persistent", exchange_persistent, PART_NEAR_CALL},
    {"isend-recv", isend_and_receive, PART_NEAR_CALL},
    {"sendrecv", sendrecv, PART_NEAR_CALL},
    {"put-flush", put_and_flush, PART_NEAR_CALL},
    {"bcast", bcast, PART_NEAR_CALL},
    {"alltoallv", alltoallv, PART_NEAR_CALL},
    {"allreduce", allreduce, PART_NEAR_CALL},
    {"failed-test", failed_test, ONE_PATH},
    {"failed-testany", failed_testany, ONE_PATH},
    {"failed-iprobe", failed_iprobe, ONE_PATH},
};
enum { CASE_COUNT = sizeof cases / sizeof cases[0] };

static void make_handles(void)
{
    int *exposed;
    MPI_Irecv(&unsent, 1, MPI_INT, 0, UNSENT_TAG, MPI_COMM_WORLD, &never_done);
    MPI_Recv_init(received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &persistent[0]);
    MPI_Send_init(sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &persistent[1]);
    MPI_Type_vector(BATCH / 2, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Win_allocate(sizeof *exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed,
                     &window);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
}

static void free_handles(void)
{
    MPI_Win_unlock(0, window);
    MPI_Win_free(&window);
    MPI_Type_free(&strided);
    MPI_Request_free(&persistent[0]);
    MPI_Request_free(&persistent[1]);
    MPI_Cancel(&never_done);
    MPI_Wait(&never_done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static double ns[CASE_COUNT][VARIANT_COUNT][ROUND_LIMIT];
    long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    require(rounds > 0 && rounds <= ROUND_LIMIT, "ROUNDS must be from 1 to 10001");
    MPI_Init(NULL, NULL);
    find_functions();
    make_handles();

    time_calls(note_depth, ONE_PATH, 2);
    int padding = 2 + STACK_DEPTH - depth_seen;
    time_calls(note_depth, PART_NEAR_MAIN, padding);
    require(depth_seen == STACK_DEPTH, "the stack is not 20 deep");

    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < CASE_COUNT; i++) {
            for (long turn = round; turn < round + VARIANT_COUNT; turn++) {
                mpi = variants[turn % VARIANT_COUNT];
                ns[i][turn % VARIANT_COUNT][round] =
                    time_calls(cases[i].function, cases[i].paths, padding);
            }
            ns[i][UNWINDING][round] -= ns[i][BARE][round];
            ns[i][RECORDED][round] -= ns[i][BARE][round];
        }
    require(!flag, "a poll succeeded");
    for (int i = 0; i < CASE_COUNT; i++)
        printf("%s %.1f %.1f %.1f\n", cases[i].name, median(ns[i][BARE], rounds),
               median(ns[i][UNWINDING], rounds), median(ns[i][RECORDED], rounds));

    free_handles();
    MPI_Finalize();
    return 0;
}
