/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's functions, as far as a symbol or a call has shown them. Never freed. */
#ifndef ODDRANK_EXACT_ROUTINES_H
#define ODDRANK_EXACT_ROUTINES_H

#include "plugin/exact/modules.h"

enum routine_role {
    ROUTINE_ORDINARY,
    ROUTINE_STUB, /* of a procedure linkage table */
    ROUTINE_MPI,
    ROUTINE_MALLOC, /* this and the rest are the allocator's */
    ROUTINE_CALLOC,
    ROUTINE_REALLOC,
    ROUTINE_MEMALIGN,
    ROUTINE_POSIX_MEMALIGN,
    ROUTINE_FREE,
};

struct routine {
    VgHashNode node; /* its key is the entry's address, and 0 once that is unloaded */
    struct code entry;
    enum routine_role role;
    bool is_of_c_library;  /* or, in a static program, one of its string functions */
    const char *mpi_name;  /* "MPI_Send", for ROUTINE_MPI */
    uint8_t body_argument; /* from 1, if it starts an OpenMP region or task; else 0 */
    void *note;            /* the functions analysis' own */
};

/* The function that a call to `address` enters. */
struct routine *routine_called(Addr address);

/* The same for a jump: NULL unless a function is known to start there. */
struct routine *routine_starting_at(Addr address);

/* "MPI_Send" if that function or its PMPI twin starts at `address`, else NULL. It is valid until
 * the next symbol is looked up. */
const char *routine_mpi_name(Addr address);

/* The same for any address within the function. */
const char *routine_mpi_name_around(Addr address);

/* Forgets those whose modules are gone. */
void routines_unload(void);

#endif
