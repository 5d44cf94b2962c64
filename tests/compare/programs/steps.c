/* A ring that polls, and a master with wildcard receives. Usage: steps COUNT [FAULT RANK]
 * At step 5 that rank will `skip` its message, `grow` it, `crash`, or `nap` for 1.5 s. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int rank, size, odd_rank = -1;
static const char *fault = "";

static int is_faulty(const char *kind, int who, int step)
{
    return who == odd_rank && step == 5 && strcmp(fault, kind) == 0;
}

static void pass_on(int step)
{
    double out[2] = {0}, in[2];
    int left = (rank + size - 1) % size, done = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (!is_faulty("skip", left, step))
        MPI_Irecv(in, 2, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &request);
    if (!is_faulty("skip", rank, step))
        MPI_Send(out, 1 + is_faulty("grow", rank, step), MPI_DOUBLE, (rank + 1) % size, 0,
                 MPI_COMM_WORLD);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void gather(int step)
{
    if (rank > 0)
        MPI_Send(&step, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    for (int i = 1; rank == 0 && i < size; i++)
        MPI_Recv(&step, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void nap(void)
{
    usleep(1500000);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 3) {
        fault = argv[2];
        odd_rank = atoi(argv[3]);
    }
    for (int step = 0; step < atoi(argv[1]); step++) {
        if (is_faulty("crash", rank, step))
            raise(SIGSEGV);
        if (is_faulty("nap", rank, step))
            nap();
        pass_on(step);
        gather(step);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
