/* Keeps the latest inputs and results of reductions of a few numbers, and the first NaN.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_REDUCTIONS_H
#define ODDRANK_PMPI_REDUCTIONS_H

#include "pmpi/amounts.h"

/* In place of sides_note(), for a function that reduces. Gives the call a ticket for those below,
 * which lapses with the next on the same path and communicator; 0 if it is not followed. */
void reduction_enter(struct call *call, const struct record_arguments *arguments,
                     struct items *items, enum record_operation operation);

/* Before a persistent one is started. */
void reduction_start(uint64_t ticket, record_ticks now);

/* After a request has succeeded. */
void reduction_complete(uint64_t ticket, record_ticks now);

/* After a blocking one has. Returns whether the results are as before; that may be false while no
 * spin is watched for. */
bool reduction_finish(const struct call *call);

#endif
