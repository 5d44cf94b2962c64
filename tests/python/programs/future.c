/* Looks like a CPython 3.99. */
#include <mpi.h>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// readability-identifier-naming)
const unsigned long Py_Version = 0x036300f0;
void _PyEval_EvalFrameDefault(void);

__attribute__((noinline)) void _PyEval_EvalFrameDefault(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    __asm__ volatile("");
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp,
// readability-identifier-naming)

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    _PyEval_EvalFrameDefault();
    return MPI_Finalize();
}
