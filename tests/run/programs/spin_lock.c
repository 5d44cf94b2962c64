/* Rank 1 takes a lock that is made of an atomic, and keeps it. */
#include <mpi.h>
#include <unistd.h>

static void acquire(MPI_Win window)
{
    for (int one = 1, was_held = 1; was_held; usleep(1000)) {
        MPI_Fetch_and_op(&one, &was_held, MPI_INT, 0, 0, MPI_REPLACE, window);
        MPI_Win_flush(0, window);
    }
}

int main(int argc, char **argv)
{
    int rank, *lock;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof *lock, sizeof *lock, MPI_INFO_NULL, MPI_COMM_WORLD, &lock, &window);
    *lock = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    for (volatile int turn = 1; turn >= 0; turn--) {
        if (rank == turn)
            acquire(window);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
