/* Each rank passes a number on ten times, and polls for its neighbour's. The rank that the
 * argument names also checks in with itself three times. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static __attribute__((noinline)) void await(MPI_Request *request)
{
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;)
        usleep(100);
}

static __attribute__((noinline)) void check_in(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

static __attribute__((noinline)) void pass_on(int rank, int ranks, int checks)
{
    int received;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    await(&request);
    if (checks)
        check_in();
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int is_odd = argc > 1 && strtol(argv[1], NULL, 10) == rank;
    /* Rank 1 has to poll much longer than the others. */
    if (rank == 0)
        usleep(50000);
    for (int round = 0; round < 10; round++)
        pass_on(rank, ranks, is_odd && round < 3);
    MPI_Finalize();
    return 0;
}
