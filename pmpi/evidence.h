/* Notes what a call's arguments say about communicators, requests and peers. */
#ifndef ODDRANK_PMPI_EVIDENCE_H
#define ODDRANK_PMPI_EVIDENCE_H

#include "pmpi/collectives.h"
#include "pmpi/completions.h"
#include "pmpi/epochs.h"
#include "pmpi/habits.h"
#include "pmpi/hdf5.h"
#include "pmpi/looks.h"
#include "pmpi/messages.h"

#define NO_ARGUMENTS                                                                               \
    ((struct record_arguments){0, 0, 0, RECORD_NOBODY, RECORD_NOBODY, RECORD_NOBODY, RECORD_NOBODY})

/* Before MPI has the call; changes only `call` and its arguments. Keeps errno. */
static inline void evidence_prepare(struct call *call)
{
    if (is_completion(call_shape(call)) || call_class(call) == RECORD_CALL_START)
        completion_prepare(call);
    else if (call_has(call, ROLE_STATUS) && (call_int(call, ROLE_SOURCE) == MPI_ANY_SOURCE ||
                                             call_int(call, ROLE_RECEIVE_TAG) == MPI_ANY_TAG))
        lend_statuses(call, thread_scratch(call->thread, sizeof(MPI_Status)));
}

/* The part of evidence_begin() for a call that is no completion and no collective. */
static inline void evidence_describe(struct call *call, struct record_arguments *arguments)
{
    if (call_has(call, ROLE_REQUESTS)) {
        call->communicator = NULL;
        completion_change_requests(call, arguments);
        return;
    }
    call->communicator = communicator_of(call);
    if (LIKELY(call->communicator))
        arguments->communicator = call->communicator->entry->id;
    describe_transfer(call, arguments);
}

/* Fills in `arguments`, which start as NO_ARGUMENTS, and counts the bytes.
 * It comes before MPI has the call, but for a poll, which is described only when it matters. */
static inline void evidence_begin(struct call *call, struct record_arguments *arguments)
{
    enum record_call_class class = call_class(call);
    library_lock();
    if (is_completion(call_shape(call))) {
        completion_await(call, arguments);
    } else {
        if (class == RECORD_CALL_COLLECTIVE || class == RECORD_CALL_FINALIZE)
            collective_enter(call, arguments);
        else
            evidence_describe(call, arguments);
        if (UNLIKELY(call_shape(call)->step))
            call->has_step_to_end = epochs_begin(call, arguments);
        if (!call_is_flagged(call, RECORD_CALL_PERSISTENT))
            call->site.values[SITE_BYTES] += (int64_t)arguments->bytes;
    }
    library_unlock();
}

/* After a call that has succeeded. False if there is more to note, which takes evidence_end(). */
static inline bool evidence_end_briefly(const struct call *call)
{
    const struct function *function = call_shape(call);
    const uint64_t results = ROLE_BIT(ROLE_STATUS) | ROLE_BIT(ROLE_REQUEST) |
                             ROLE_BIT(ROLE_REQUESTS) | ROLE_BIT(ROLE_NEW_REQUEST) |
                             ROLE_BIT(ROLE_NEW_COMM) | ROLE_BIT(ROLE_NEW_WINDOW) |
                             ROLE_BIT(ROLE_NEW_FILE);
    if (function->roles & results)
        return false;
    if (function->traits & (TRAIT_DISCONNECTS | TRAIT_REDUCES))
        return function->traits & TRAIT_REDUCES &&
               (LIKELY(call->habit) ? LIKELY(!mpi.is_threaded) && habit_finish(call->habit)
                                    : !call->reduction);
    return !function->step || !(call->has_step_to_end || GLANCE(spin.is_watched));
}

static inline void note_results(const struct call *call, const struct record_arguments *arguments)
{
    const MPI_Request *request = call_pointer(call, ROLE_NEW_REQUEST);
    if (request && *request != mpi.null_request)
        request_add(call, request);
    if (call_has(call, ROLE_STATUS)) {
        count_receive(call, arguments);
        if (areas.pending && arguments->source != RECORD_NOBODY)
            overlaps_check_blocking(call);
    } else if (call_is(call, TRAIT_REDUCES)) {
        if (!request && reduction_finish(call) && UNLIKELY(GLANCE(spin.is_watched)))
            look_note_reduction(call, arguments);
    } else if (call_has(call, ROLE_NEW_COMM) || call_has(call, ROLE_NEW_WINDOW) ||
               call_has(call, ROLE_NEW_FILE)) {
        communicator_adopt(call);
        handles_note_made(call);
        if (call_has(call, ROLE_NEW_FILE))
            hdf5_note_open(call);
    } else if (call_has(call, ROLE_REQUESTS) && call->request_count) {
        completion_follow_starts(call);
    } else if (UNLIKELY(call_is(call, TRAIT_DISCONNECTS))) {
        link_release(call->link, true);
    }
}

__attribute__((cold)) void evidence_note_failure(const struct call *call,
                                                 const struct record_arguments *arguments,
                                                 int result);

/* After a call that did more than fail to poll. False if it turns out to have done nothing. */
static inline bool evidence_end(const struct call *call, const struct record_arguments *arguments,
                                int result)
{
    bool has_acted = true;
    library_lock();
    if (is_completion(call_shape(call)))
        has_acted = completion_finish(call, result);
    else if (LIKELY(result == MPI_SUCCESS))
        note_results(call, arguments);
    else
        evidence_note_failure(call, arguments, result);
    if (UNLIKELY(call_shape(call)->step))
        epochs_end(call, arguments, result == MPI_SUCCESS);
    library_unlock();
    return has_acted;
}

#endif
