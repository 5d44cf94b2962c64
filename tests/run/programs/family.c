/* family spawn GENERATIONS STEPS: each job spawns the next and waits for its message.
 * family accept|connect 0 STEPS: the job that connects waits for the one that accepts.
 * In the job that is waited for last, the last rank takes that many steps; with 0 it gets stuck. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, ranks;

static void work(int steps)
{
    while (rank == ranks - 1 && !steps)
        pause();
    for (int step = 0; rank == ranks - 1 && step < steps; step++) {
        MPI_Barrier(MPI_COMM_SELF);
        usleep(20000);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void await(MPI_Comm other)
{
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, other, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&other);
}

static MPI_Comm spawn(char **argv, int generations)
{
    char fewer[16];
    snprintf(fewer, sizeof fewer, "%d", generations - 1);
    MPI_Comm children;
    MPI_Comm_spawn(argv[0], (char *[]){argv[1], fewer, argv[3], NULL}, generations > 1 ? 1 : 2,
                   MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    return children;
}

/* The port's name is the target of a symbolic link, which appears whole. */
static MPI_Comm meet(int is_server)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm other;
    if (is_server) {
        MPI_Open_port(MPI_INFO_NULL, port);
        if (symlink(port, "port") != 0)
            exit(1);
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    } else {
        while (readlink("port", port, sizeof port - 1) < 0)
            usleep(10000);
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    }
    return other;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int generations = (int)strtol(argv[2], NULL, 10), steps = (int)strtol(argv[3], NULL, 10);
    MPI_Comm waiting;
    MPI_Comm_get_parent(&waiting);
    if (strcmp(argv[1], "accept") == 0)
        waiting = meet(1);
    if (strcmp(argv[1], "connect") == 0)
        await(meet(0));
    else if (generations)
        await(spawn(argv, generations));
    else
        work(steps);
    if (waiting != MPI_COMM_NULL && rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, waiting);
    if (waiting != MPI_COMM_NULL)
        MPI_Comm_disconnect(&waiting);
    MPI_Finalize();
    return 0;
}
