/* The program's own sockets, through which a rank may talk to others outside MPI. */
#ifndef ODDRANK_RUNTIME_SOCKETS_H
#define ODDRANK_RUNTIME_SOCKETS_H

#include <stdbool.h>

/* Whether another rank could be at its other end. Safe in signal handlers; may change errno. */
bool socket_may_reach_rank(int descriptor);

#endif
