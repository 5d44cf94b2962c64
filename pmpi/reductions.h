/* Keeps the latest inputs and results of reductions of a few numbers, and the first NaN.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_REDUCTIONS_H
#define ODDRANK_PMPI_REDUCTIONS_H

#include "pmpi/amounts.h"

/* For a collective with an operation, once it has its position. Gives the call a ticket for the two
 * below, which lapses with the next on the same path and communicator; 0 if it is not followed. */
void reduction_enter(struct call *call, const struct record_arguments *arguments,
                     const struct items *items, enum record_operation operation);

/* Before a persistent one is started. */
void reduction_start(uint32_t ticket, record_ticks now);

/* After it has succeeded. `now` may be the start of the call that has ended it. Returns whether
 * the results are as before. */
bool reduction_finish(uint32_t ticket, record_ticks now);

#endif
