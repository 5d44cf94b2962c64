/* Two OpenMP regions in one function and one in another, each of which calls MPI. */
#include <mpi.h>

static void relax(void)
{
#pragma omp parallel num_threads(1)
    MPI_Barrier(MPI_COMM_SELF);
#pragma omp parallel num_threads(1)
    MPI_Barrier(MPI_COMM_SELF);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    relax();
#pragma omp parallel num_threads(1)
    MPI_Barrier(MPI_COMM_SELF);
    MPI_Finalize();
    return 0;
}
