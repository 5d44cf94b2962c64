/* A fatal MPI error raises no signal, and the launcher may kill the rank before it exits. So the
 * recorder listens where the library has already decided to abort. It sets no error handler: the
 * libraries treat a program's handlers differently from their own, and each version in its own way.
 */
#ifndef ODDRANK_PMPI_ERRORS_H
#define ODDRANK_PMPI_ERRORS_H

#include "pmpi/call.h"
#include "pmpi/library.h"

/* After a call that may have started MPI. Costs little once it has had its effect. */
void errors_listen(void);

/* After a call that has returned an error. */
void errors_note_returned(const struct call *call, int code);

/* From 4.3 on, MPICH returns success once a handler of the program's has returned, though the call
 * has filled in nothing. */
static inline bool errors_hide_one(const struct thread *thread)
{
#ifdef OPEN_MPI
    (void)thread;
    return false;
#else
    return thread->hidden_error;
#endif
}

/* The error then, and otherwise `result`. */
static inline int errors_true_result(struct thread *thread, int result)
{
    return UNLIKELY(errors_hide_one(thread)) ? EXCHANGE(thread->hidden_error, 0) : result;
}

#endif
