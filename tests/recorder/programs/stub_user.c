/* Calls stub_mpi.c, with arguments that no real MPI could read. Then it rests for SECONDS. */
#include <stdlib.h>
#include <unistd.h>

int MPI_Init(long), MPI_Comm_set_name(long, long), MPI_Pcontrol(long), MPI_Type_free(long);
int MPI_Test(long, long, long);

int main(int argc, char **argv)
{
    int failures = MPI_Init(0);
    for (int level = 0; level <= 2; level++)
        failures +=
            MPI_Pcontrol(level) + MPI_Comm_set_name(1, 1) + MPI_Type_free(1) + MPI_Test(1, 1, 1);
    sleep(argc > 1 ? atoi(argv[1]) : 0);
    return failures;
}
