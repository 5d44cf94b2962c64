/* A solver whose residual becomes a NaN on the last rank, in its fourth solve. */
#include <math.h>
#include <mpi.h>
#include <unistd.h>

static void solve(double error)
{
    double residual = 1;
    while (!(residual < 1e-6)) {
        error /= 4;
        usleep(2000);
        MPI_Allreduce(&error, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 10; step++)
        solve(step == 3 && rank == size - 1 ? NAN : 1);
    return MPI_Finalize();
}
