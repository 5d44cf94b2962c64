/* Opens the links to spawned and connected jobs. Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_CONNECTIONS_H
#define ODDRANK_PMPI_CONNECTIONS_H

#include "pmpi/communicators.h"

/* After MPI_Init, in one rank of the job. */
void connection_to_parent(void);

/* The link of a communicator that the call has made, in which we have that rank. It is held for
 * the communicator. NULL if there is none, or another member keeps it. */
struct link *connection_of(const struct call *call, int rank);

#endif
