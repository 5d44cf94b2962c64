/* Follows calls that may only look at what does not change: see plugin/runtime/spins.h.
 * Call these only while `spin.is_watched`, after a call that succeeded, with library_lock(). */
#ifndef ODDRANK_PMPI_LOOKS_H
#define ODDRANK_PMPI_LOOKS_H

#include "plugin/runtime/spins.h"
#include "pmpi/call.h"

/* For any function that has a step. */
void look_note_step(const struct call *call, const struct record_arguments *arguments);

/* For a reduction that gave what it gave before. */
void look_note_reduction(const struct call *call, const struct record_arguments *arguments);

#endif
