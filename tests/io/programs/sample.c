/* The program of the sample jobs, for two ranks. Both are killed while rank 0 waits for a message
 * and rank 1 sleeps. */
#include <mpi.h>
#include <unistd.h>

#include "oddrank.h"

static void exchange(MPI_Comm pair, int rank)
{
    double out[4] = {0}, in[4];
    MPI_Sendrecv(out, 4, MPI_DOUBLE, !rank, 7, in, 4, MPI_DOUBLE, !rank, 7, pair,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in, 2, MPI_DOUBLE, MPI_MAX, pair);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Comm pair;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &pair);
    MPI_Comm_set_name(pair, "pair");
    for (int step = 0; step < 100; step++)
        exchange(pair, rank);
    oddrank_mark("stepped");
    if (rank == 1)
        pause();
    MPI_Irecv(&rank, 1, MPI_INT, 1, 9, pair, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
