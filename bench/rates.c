/* rates ROUNDS, on two ranks: what the preloaded recorder adds to real traffic.
 *
 * Rounds through the recorder alternate with rounds straight into the MPI library, since the bare
 * latency drifts. Each case's line gives medians over the rounds, in ns: the bare time, and what
 * the recorder adds to the bare time of the round before. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "bare_mpi.h"

enum { WINDOW = 64, ROUND_LIMIT = 10001 };
enum tag { BALL, DATA, RECEIPT, UNSENT };

#define EACH_FUNCTION(X) X(Send) X(Recv) X(Isend) X(Irecv) X(Waitall) X(Allreduce) X(Iprobe)

#define MEMBER(name) __typeof__(MPI_##name) *(name);
static struct functions {
    EACH_FUNCTION(MEMBER)
} bare, recorded, mpi;

static int rank, peer;
static double sent[WINDOW], received[WINDOW];

static void find_functions(void)
{
#define FIND(name)                                                                                 \
    bare.name = bare_function("MPI_" #name);                                                       \
    recorded.name = recorded_function("MPI_" #name);
    EACH_FUNCTION(FIND)
}

static void ping_pong(void)
{
    if (rank == 0)
        mpi.Send(sent, 1, MPI_DOUBLE, peer, BALL, MPI_COMM_WORLD);
    mpi.Recv(received, 1, MPI_DOUBLE, peer, BALL, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        mpi.Send(sent, 1, MPI_DOUBLE, peer, BALL, MPI_COMM_WORLD);
}

static void window(void)
{
    MPI_Request requests[WINDOW];
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* GCC takes MPICH's for an empty array */
    for (int i = 0; i < WINDOW; i++)
        if (rank == 0)
            mpi.Isend(&sent[i], 1, MPI_DOUBLE, peer, DATA, MPI_COMM_WORLD, &requests[i]);
        else
            mpi.Irecv(&received[i], 1, MPI_DOUBLE, peer, DATA, MPI_COMM_WORLD, &requests[i]);
    mpi.Waitall(WINDOW, requests, ignored);
    if (rank == 0)
        mpi.Recv(received, 0, MPI_DOUBLE, peer, RECEIPT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        mpi.Send(sent, 0, MPI_DOUBLE, peer, RECEIPT, MPI_COMM_WORLD);
}

static void allreduce(void)
{
    mpi.Allreduce(sent, received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void failed_probe(void)
{
    int found;
    mpi.Iprobe(MPI_ANY_SOURCE, UNSENT, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static const struct pattern {
    const char *name;
    void (*step)(void);
    int steps;
    int events; /* in a step */
} patterns[] = {
    {"ping-pong", ping_pong, 2000, 2},
    {"window", window, 60, WINDOW},
    {"allreduce", allreduce, 2000, 1},
    {"failed-probe", failed_probe, 20000, 1},
};

static double ns_for_event(const struct pattern *pattern, const struct functions *functions)
{
    mpi = *functions;
    bare.Allreduce(sent, received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < pattern->steps; i++)
        pattern->step();
    return (MPI_Wtime() - start) * 1e9 / pattern->steps / pattern->events;
}

int main(int argc, char **argv)
{
    static double without[ROUND_LIMIT], added[ROUND_LIMIT];
    int rounds = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0, size;
    require(rounds > 0 && rounds <= ROUND_LIMIT, "usage: rates ROUNDS");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(size == 2, "it takes two ranks");
    peer = 1 - rank;
    find_functions();
    for (size_t p = 0; p < sizeof patterns / sizeof *patterns; p++) {
        for (int i = 0; i < rounds; i++) {
            without[i] = ns_for_event(&patterns[p], &bare);
            added[i] = ns_for_event(&patterns[p], &recorded) - without[i];
        }
        if (rank == 0)
            printf("%s %.1f %.1f\n", patterns[p].name, median(without, rounds),
                   median(added, rounds));
    }
    MPI_Finalize();
    return 0;
}
