/* Notes what a call's arguments say about communicators, requests and peers. */
#ifndef ODDRANK_PMPI_EVIDENCE_H
#define ODDRANK_PMPI_EVIDENCE_H

#include "pmpi/collectives.h"
#include "pmpi/completions.h"
#include "pmpi/epochs.h"
#include "pmpi/habits.h"

#define NO_ARGUMENTS                                                                               \
    ((struct record_arguments){0, 0, 0, RECORD_NOBODY, RECORD_NOBODY, RECORD_NOBODY, RECORD_NOBODY})

/* Before MPI has the call; changes only `call` and its arguments. Keeps errno. */
static inline void evidence_prepare(struct call *call)
{
    if (is_completion(call->function) || function_class(call->function) == RECORD_CALL_START)
        completion_prepare(call);
    else if (call_has(call, ROLE_STATUS) && (call_int(call, ROLE_SOURCE) == MPI_ANY_SOURCE ||
                                             call_int(call, ROLE_RECEIVE_TAG) == MPI_ANY_TAG))
        lend_statuses(call, thread_scratch(call->thread, sizeof(MPI_Status)));
}

/* The part of evidence_begin() for a call that is no completion and no collective. */
void evidence_describe(struct call *call, struct record_arguments *arguments);

/* Fills in `arguments`, which start as NO_ARGUMENTS, and counts the bytes.
 * It comes before MPI has the call, but for a poll, which is described only when it matters. */
__attribute__((always_inline)) static inline void evidence_begin(struct call *call,
                                                                 struct record_arguments *arguments)
{
    enum record_call_class class = function_class(call->function);
    library_lock();
    if (is_completion(call->function)) {
        completion_await(call, arguments);
    } else {
        if (class == RECORD_CALL_COLLECTIVE || class == RECORD_CALL_FINALIZE)
            collective_enter(call, arguments);
        else
            evidence_describe(call, arguments);
        if (UNLIKELY(call->function->step))
            call->has_step_to_end = epochs_begin(call, arguments);
        if (!call_is_flagged(call, RECORD_CALL_PERSISTENT))
            call->site.values[SITE_BYTES] += (int64_t)arguments->bytes;
    }
    library_unlock();
}

/* After a call that has succeeded. False if there is more to note, which takes evidence_end(). */
__attribute__((always_inline)) static inline bool evidence_end_briefly(const struct call *call)
{
    const struct function *function = call->function;
    const uint64_t results = ROLE_BIT(ROLE_STATUS) | ROLE_BIT(ROLE_REQUEST) |
                             ROLE_BIT(ROLE_REQUESTS) | ROLE_BIT(ROLE_NEW_REQUEST) |
                             ROLE_BIT(ROLE_NEW_COMM) | ROLE_BIT(ROLE_NEW_WINDOW) |
                             ROLE_BIT(ROLE_NEW_FILE);
    if (function->roles & results)
        return false;
    if (function->traits & (TRAIT_DISCONNECTS | TRAIT_REDUCES))
        return function->traits & TRAIT_REDUCES &&
               (LIKELY(call->habit) ? !mpi.is_threaded && habit_finish(call->habit)
                                    : !call->reduction);
    return !function->step || !(call->has_step_to_end || LOAD(spin.is_watched));
}

/* After a call that did more than fail to poll. False if it turns out to have done nothing. */
bool evidence_end(const struct call *call, const struct record_arguments *arguments, int result);

#endif
