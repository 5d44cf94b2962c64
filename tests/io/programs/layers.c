/* Reaches MPI_Barrier through an inlined function, a cloned one and a cold part. */
#include <mpi.h>

volatile int done;

static inline __attribute__((always_inline)) void inlined(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* line: barrier */
    done++;
}

static __attribute__((noinline)) void cloned(int step, int unused)
{
    (void)unused;
    inlined(); /* line: inlined */
    done += step;
}

static __attribute__((noinline, cold)) void rare(void)
{
    cloned(2, 0); /* line: cloned */
    done++;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc == 1)
        rare(); /* line: rare */
    return MPI_Finalize();
}
