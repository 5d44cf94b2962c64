/* tally SEED, on one rank: busy paths that share their call sites, and whose arguments change, fail
 * and are jumped out of. A second thread joins late. It writes what it has called to `calls` and
 * `bytes`, as folded stacks from `run` on. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 6000, DEPTHS = 3, MOST_ITEMS = 4, MOST_WIDTH = 3, NO_SUCH_RANK = 7 };
enum function { IRECV, SEND, WAIT, SENDRECV, ALLREDUCE, FUNCTIONS };

static uint64_t state;
static jmp_buf way_out;
static long calls[2][DEPTHS][FUNCTIONS], bytes[2][DEPTHS][FUNCTIONS];
static struct {
    MPI_Comm communicator;
    MPI_Datatype type;
    int side, depth, count, width, tag, peer;
    bool is_paused, jumps;
} now = {.count = 1, .width = 1};

static int draw(int choices)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % choices;
}

static void tally(enum function function, int ints)
{
    calls[now.side][now.depth][function] += !now.is_paused;
    bytes[now.side][now.depth][function] += now.is_paused ? 0 : ints * (long)sizeof(int);
}

/* What a callback calls is not recorded. */
static void on_error(MPI_Comm *communicator, int *code, ...)
{
    MPI_Send(code, 1, MPI_INT, MPI_PROC_NULL, 0, *communicator);
    if (now.jumps)
        longjmp(way_out, 1);
}

/* A handle that is freed is likely to come back as the next one's. */
static void remake_type(void)
{
    MPI_Type_free(&now.type);
    MPI_Type_contiguous(now.width = 1 + draw(MOST_WIDTH), MPI_INT, &now.type);
    MPI_Type_commit(&now.type);
}

static void change_one_thing(void)
{
    const int peers[] = {0, 0, MPI_PROC_NULL, NO_SUCH_RANK};
    int choice = draw(40);
    now.side = choice == 0 ? draw(2) : now.side;
    now.depth = choice == 1 ? draw(DEPTHS) : now.depth;
    now.count = choice == 2 ? draw(MOST_ITEMS + 1) : now.count;
    now.tag = choice == 3 ? draw(3) : now.tag;
    now.peer = choice == 4 ? peers[draw(4)] : now.peer;
    now.jumps = choice == 5 ? draw(2) : now.jumps;
    if (choice == 6)
        MPI_Pcontrol(!(now.is_paused = !draw(5)));
    if (choice == 7)
        remake_type();
    if (choice == 8) {
        MPI_Comm_free(&now.communicator);
        MPI_Comm_dup(MPI_COMM_WORLD, &now.communicator);
    }
}

static void exchange(void)
{
    static int sent[MOST_ITEMS * MOST_WIDTH], received[MOST_ITEMS * MOST_WIDTH];
    const int ints = now.count * now.width, source = now.peer ? MPI_PROC_NULL : 0;
    MPI_Request request;
    tally(IRECV, ints);
    MPI_Irecv(received, now.count, now.type, source, now.tag, now.communicator, &request);
    tally(SEND, ints);
    if (!setjmp(way_out))
        MPI_Send(sent, now.count, now.type, now.peer, now.tag, now.communicator);
    tally(WAIT, 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    tally(SENDRECV, ints);
    if (!setjmp(way_out))
        MPI_Sendrecv(sent, now.count, now.type, now.peer, now.tag, received, MOST_ITEMS, now.type,
                     source, MPI_ANY_TAG, now.communicator, MPI_STATUS_IGNORE);
    tally(ALLREDUCE, now.count);
    MPI_Allreduce(sent, received, now.count, MPI_INT, MPI_SUM, now.communicator);
}

static void descend(int depth) // NOLINT(misc-no-recursion)
{
    if (depth)
        descend(depth - 1);
    else
        exchange();
}

/* Their frames have one size, so only a return address tells them apart. */
static void left(void)
{
    descend(now.depth);
}

static void right(void)
{
    descend(now.depth);
}

static void *run(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        change_one_thing();
        (now.side ? right : left)();
    }
    return unused;
}

static void write_tally(const char *name, long counts[2][DEPTHS][FUNCTIONS])
{
    const char *const names[] = {"Irecv", "Send", "Wait", "Sendrecv", "Allreduce"};
    FILE *file = fopen(name, "w");
    for (int side = 0; side < 2; side++)
        for (int depth = 0; depth < DEPTHS; depth++)
            for (int i = 0; i < FUNCTIONS; i++) {
                if (!counts[side][depth][i])
                    continue;
                fputs(side ? "run;right;" : "run;left;", file);
                for (int level = 0; level <= depth; level++)
                    fputs("descend;", file);
                fprintf(file, "exchange;MPI_%s %ld\n", names[i], counts[side][depth][i]);
            }
    fclose(file);
}

int main(int argc, char **argv)
{
    int level;
    MPI_Errhandler handler;
    pthread_t thread;
    state = strtoull(argv[1], NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &now.communicator);
    MPI_Type_dup(MPI_INT, &now.type);
    run(NULL);
    pthread_create(&thread, NULL, run, NULL);
    pthread_join(thread, NULL);
    run(NULL);
    write_tally("calls", calls);
    write_tally("bytes", bytes);
    MPI_Finalize();
    return 0;
}
