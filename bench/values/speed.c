/* Prints "TYPE BYTES MEMCPY_NS FINGERPRINT_NS" for contiguous data: the best of many rounds.
 * A fingerprint's time has all that goes with it, such as the check that the buffer can be read.
 * It is that of a broadcast that moves no data. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 1 << 27, ROUNDS = 15, ROUND_BYTES = 1 << 21, MOST_REPEATS = 100 };

static char *source, *copy;

/* With a `unit` of 0, of memcpy. */
static double time_ns(size_t size, MPI_Datatype type, size_t unit)
{
    size_t repeats = size * MOST_REPEATS < ROUND_BYTES ? MOST_REPEATS : ROUND_BYTES / size + 1;
    double start = MPI_Wtime();
    for (size_t i = 0; i < repeats; i++) {
        if (unit)
            MPI_Bcast(source, (int)(size / unit), type, 0, MPI_COMM_SELF);
        else
            memcpy(copy, source, size);
        __asm__ volatile("" : : : "memory");
    }
    return (MPI_Wtime() - start) * 1e9 / (double)repeats;
}

static void measure(const char *name, MPI_Datatype type, size_t unit)
{
    static const size_t sizes[] = {8, 1 << 15, 1 << 18, 1 << 20, 1 << 23, LARGEST};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        double best[2] = {1e18, 1e18};
        for (int round = 0; round < 2 * ROUNDS; round++) {
            double ns = time_ns(sizes[i], type, round % 2 ? unit : 0);
            best[round % 2] = ns < best[round % 2] ? ns : best[round % 2];
        }
        printf("%s %zu %.1f %.1f\n", name, sizes[i], best[0], best[1]);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    source = malloc(LARGEST);
    copy = malloc(LARGEST);
    if (!source || !copy)
        return 1;
    memset(source, 0x3f, LARGEST);
    measure("double", MPI_DOUBLE, sizeof(double));
    measure("int", MPI_INT, sizeof(int));
    MPI_Finalize();
    return 0;
}
