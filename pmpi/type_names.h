/* The names that MPI gives its predefined datatypes. They are all that tells what such a type
 * holds, since the handles are data symbols, and a program may change them. */
#ifndef ODDRANK_PMPI_TYPE_NAMES_H
#define ODDRANK_PMPI_TYPE_NAMES_H

#include "pmpi/library.h"

/* Whatever the program has called it since. */
void type_original_name(MPI_Datatype type, char name[MPI_MAX_OBJECT_NAME]);

#endif
