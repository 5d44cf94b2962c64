/* job BEHAVIOUR: the last rank behaves so, while the others wait for it in a barrier. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void work(int seconds)
{
    for (int step = 0; step < 20 * seconds; step++) {
        MPI_Barrier(MPI_COMM_SELF);
        usleep(50000);
    }
}

static void get_stuck(void)
{
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    int is_last = rank == ranks - 1;
    const char *behaviour = is_last || strcmp(argv[1], "all-stop") == 0 ? argv[1] : "fine";
    if (strcmp(behaviour, "work") == 0)
        work((int)strtol(argv[2], NULL, 10));
    if (strcmp(behaviour, "nap") == 0)
        sleep((unsigned)strtol(argv[2], NULL, 10));
    if (strcmp(behaviour, "hang") == 0)
        get_stuck();
    if (strstr(behaviour, "stop"))
        raise(SIGSTOP);
    if (strcmp(behaviour, "crash") == 0)
        raise(SIGSEGV);
    if (strcmp(behaviour, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
    if (is_last)
        puts("done");
    MPI_Finalize();
    return 0;
}
