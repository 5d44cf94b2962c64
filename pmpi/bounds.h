/* Looks for buffers that cannot be what the program meant. A buffer that is too small does its harm
 * unseen, and the crash comes later, so this is noted beforehand. */
#ifndef ODDRANK_PMPI_BOUNDS_H
#define ODDRANK_PMPI_BOUNDS_H

#include "pmpi/call.h"

/* A look takes some system calls, so it is for a path's calls number 1, 2, 4, 8 and so on. */
static inline bool bounds_are_due(int64_t calls)
{
    return !(calls & (calls - 1));
}

/* Before MPI has the call. It reads the program's memory only through the kernel. */
void bounds_check(const struct call *call);

#endif
