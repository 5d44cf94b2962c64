/* From 2 s on, rank 1 sleeps twenty times as long in each step. Counting pauses for a while before
 * that. Prints the number of steps. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((noinline)) static int await_licence(void)
{
    return usleep(100000) + 1;
}

int main(int argc, char **argv)
{
    int rank, steps = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    for (double start = MPI_Wtime(), age = 0; age < 5; steps++) {
        MPI_Pcontrol(age < 0.8 || age > 1.4);
        usleep(5000);
        if (rank == 1 && age > 2)
            await_licence();
        age = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &age, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d\n", steps);
    return MPI_Finalize();
}
