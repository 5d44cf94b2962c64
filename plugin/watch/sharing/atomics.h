/* Atomic operations, where the look ahead would stop. They are the commonest way to share a line.
 * Safe in signal handlers. */
#ifndef ODDRANK_WATCH_SHARING_ATOMICS_H
#define ODDRANK_WATCH_SHARING_ATOMICS_H

#include "plugin/watch/x86/lookahead.h"

/* Like machine_step(), and runs an atomic operation as if no other thread came between. */
bool atomics_step(struct machine *machine, const struct instruction *instruction);

/* After lookahead_run(): finds a locked instruction that the thread has just left, and that the
 * look ahead does not come back to. The look ahead's machine is set back to the sample. */
bool atomics_find_behind(struct lookahead *look, const ucontext_t *context, struct access *access);

#endif
