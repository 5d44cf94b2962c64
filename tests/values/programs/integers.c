/* Whole numbers as results, among others that differ in any two runs. For 3 ranks.
 * FAULT names what goes wrong, and with STEPS there is a floating-point computation too. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int strikes(const char *fault)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

static void total(int own)
{
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, id = getpid(), all[9];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int steps = getenv("STEPS") ? (int)strtol(getenv("STEPS"), NULL, 10) : 0;
    MPI_Allgather(&id, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
    for (int step = 0; step < (steps ? steps : 10); step++) {
        double energy = step + 0.1 + (step >= 600 && rank == 1 && strikes("lasting"));
        int own[3] = {step, step == 0 && rank == 1 && strikes("share") ? 7 : 0, rank};
        own[2] += (step == 600 && strikes("unset")) || (step == 700 && strikes("unset-later"));
        total(step + 7 * (strikes("every") || (step == 0 && rank == 1 && strikes("first"))));
        MPI_Allgather(own, 3, MPI_INT, all, 3, MPI_INT, MPI_COMM_WORLD);
        if (steps)
            MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    total(rank + 7 * strikes("last"));
    MPI_Finalize();
    return 0;
}
