// Reaches MPI_Barrier through a method of a template, and an inlined function in a namespace.
#include <mpi.h>

namespace mesh
{
volatile int done;

inline __attribute__((always_inline)) void meet(int step)
{
    MPI_Barrier(MPI_COMM_WORLD); // line: barrier
    done = step;
}

template <typename Cell> struct Grid {
    __attribute__((noinline)) void refine(const Cell &step)
    {
        meet(step); // line: meet
    }
};
} // namespace mesh

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    mesh::Grid<int>().refine(argc); // line: refine
    return MPI_Finalize();
}
