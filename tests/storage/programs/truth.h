/* What victim.c knows of its own calls. It lies in a mapped file, which outlives the kill. */
#ifndef ODDRANK_TESTS_STORAGE_TRUTH_H
#define ODDRANK_TESTS_STORAGE_TRUTH_H

#include <stdatomic.h>

enum { MESSAGE_SIZE = 8 };

struct truth {
    atomic_long initialized;
    atomic_long begun; /* calls of MPI_Sendrecv */
    atomic_long finished;
    atomic_long saved; /* finished before an MPI_Pcontrol(2) that has returned */
};

#endif
