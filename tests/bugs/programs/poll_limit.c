/* Source: https://github.com/parthenon-hpc-lab/parthenon/issues/808
 * Ranks: 2
 * Outcome: aborted
 * Culprit: 0
 * Cause: The receive loop gives up after a fixed number of polls and aborts, although the
 * neighbour is merely slower and would have sent. */
#include <mpi.h>
#include <stdio.h>
#include <threads.h>

enum { MAX_POLLS = 20 };

static void receive_ghosts(double *ghost, int peer)
{
    MPI_Request request;
    int arrived = 0;
    MPI_Irecv(ghost, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &request);
    for (int polls = 0; !arrived; polls++) {
        if (polls > MAX_POLLS) { /* BUG */
            fprintf(stderr, "ghost exchange appears stuck\n");
            MPI_Abort(MPI_COMM_WORLD, 1); /* BUG */
        }
        MPI_Request_get_status(request, &arrived, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const struct timespec refinement_time = {1, 0};
    double edge = rank;
    for (int cycle = 0; cycle < 4; cycle++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) {
            if (cycle == 2) {
                thrd_sleep(&refinement_time, NULL);
            }
            MPI_Send(&edge, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        } else {
            receive_ghosts(&edge, 1);
            printf("cycle %d done\n", cycle);
        }
    }
    MPI_Finalize();
    return 0;
}
