/* A library with a few of MPI's names. It is a serial stub, or with one of these macros a likeness:
 * STANDARD_ABI has Open MPI's variables but none of its conversions, and INCOMPLETE has the marks
 * of both families and little else. */
#include <stdio.h>

#if defined STANDARD_ABI || defined INCOMPLETE
#define TWIN(name) extern __typeof__(MPI_##name) PMPI_##name __attribute__((alias("MPI_" #name)));
char ompi_mpi_comm_world[512];
#else
#define TWIN(name)
#endif

#define STUB(name)                                                                                 \
    int MPI_##name(long first)                                                                     \
    {                                                                                              \
        printf(#name " %ld\n", first);                                                             \
        return 0;                                                                                  \
    }                                                                                              \
    TWIN(name)

STUB(Init)
STUB(Comm_size)
STUB(Comm_set_name)
STUB(Pcontrol)
STUB(Type_free)
STUB(Test)

#ifdef INCOMPLETE
STUB(Comm_f2c)
void MPIR_Dup_fn(void)
{
}
#endif
