/* paced SECONDS RANK: takes two steps a second for so long, and then that rank stalls. */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SHORTEST_SLEEP_US = 50000 };

static __attribute__((noinline)) void wait_for_licence(void)
{
    for (;;)
        pause();
}

/* In MPI_Init, Open MPI looks 10,000 times a second, which many ranks on few cores cannot afford.
 */
int usleep(useconds_t useconds)
{
    long ns = 1000L * (useconds < SHORTEST_SLEEP_US ? SHORTEST_SLEEP_US : useconds);
    return nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (double start = MPI_Wtime(), elapsed = 0, before;; usleep(500000)) {
        if (elapsed > atof(argv[1]) && rank == atoi(argv[2]))
            wait_for_licence();
        elapsed = MPI_Wtime() - start;
        MPI_Sendrecv(&elapsed, 1, MPI_DOUBLE, (rank + 1) % size, 0, &before, 1, MPI_DOUBLE,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Allreduce(&before, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
}
