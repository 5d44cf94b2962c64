/* Preloaded behind the recorder: an MPI_Isend that takes a while, sleeps or dies, by its tag. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "posts.h"

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    static __typeof__(MPI_Isend) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, "PMPI_Isend");
    if (tag == TAG_SLEEP)
        sleep(1);
    if (tag == TAG_DIE)
        raise(SIGKILL);
    for (double start = MPI_Wtime(); tag == TAG_SPIN && MPI_Wtime() - start < SPIN_NS * 1e-9;)
        continue;
    return next(buffer, count, type, peer, tag, comm, request);
}
