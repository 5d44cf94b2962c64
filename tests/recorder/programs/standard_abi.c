/* Uses the handles that MPI 5 fixes for its standard binary interface, so it needs no mpi.h. */
#include <stdio.h>

#define WORLD ((void *)0x101)
#define INT ((void *)0x209)

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Comm_set_name(void *, const char *);
int MPI_Bcast(void *, int, void *, int, void *);

int main(void)
{
    int value = 7;
    int failures = MPI_Init(NULL, NULL);
    failures += MPI_Comm_set_name(WORLD, "all");
    failures += MPI_Bcast(&value, 1, INT, 0, WORLD);
    printf("value %d\n", value);
    return failures + MPI_Finalize();
}
