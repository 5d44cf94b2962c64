/* tags ROUNDS: rank 0 makes communicators of itself alone with ever new tags, and prints by how
 * many KiB its memory grew. Then it makes one with rank 1 and one with rank 2, with the same
 * tag. It waits in the second for rank 2, which gets stuck. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WARM_UP = 1000 };

static MPI_Comm make(int count, const int *members, int tag)
{
    MPI_Group world, group;
    MPI_Comm made;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, count, members, &group);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, tag, &made);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    return made;
}

static long peak_after(int rank, int first_tag, int rounds)
{
    for (int tag = first_tag; tag < first_tag + rounds; tag++)
        MPI_Comm_free((MPI_Comm[]){make(1, &rank, tag)});
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        long before = peak_after(rank, 0, WARM_UP);
        printf("grew %ld\n", peak_after(rank, WARM_UP, (int)strtol(argv[1], NULL, 10)) - before);
        fflush(stdout);
    }
    MPI_Comm pair = MPI_COMM_NULL;
    for (int other = 1; other <= 2; other++)
        if (rank == 0 || rank == other)
            pair = make(2, (int[]){0, other}, 1);
    while (rank == 2)
        pause();
    if (rank == 0)
        MPI_Barrier(pair);
    MPI_Finalize();
    return 0;
}
