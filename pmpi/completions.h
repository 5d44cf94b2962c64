/* Waits and tests: which requests they are given, and which they complete. */
#ifndef ODDRANK_PMPI_COMPLETIONS_H
#define ODDRANK_PMPI_COMPLETIONS_H

#include "pmpi/call.h"
#include "pmpi/requests.h"

static inline bool is_completion(const struct function *function)
{
    return function_class(function) == RECORD_CALL_WAIT_ALL ||
           function_class(function) == RECORD_CALL_WAIT_ANY;
}

static inline int completion_request_count(const struct call *call)
{
    if (UNLIKELY(!call_pointer(call, ROLE_REQUESTS)))
        return 0;
    int count = call_has(call, ROLE_REQUEST_COUNT) ? call_int(call, ROLE_REQUEST_COUNT) : 1;
    return count > 0 ? count : 0;
}

/* After completion_prepare(). A function that takes one request is spared the loops. */
static inline int completion_copied_count(const struct call *call)
{
    return call_has(call, ROLE_REQUEST_COUNT) ? call->request_count : call->request_count != 0;
}

/* Lends the statuses at `room`, if the program ignores its own. */
static inline void lend_statuses(struct call *call, MPI_Status *room)
{
    _Static_assert(sizeof(MPI_Status) % sizeof(MPI_Request) == 0, "handles follow statuses");
    if (room && call_has(call, ROLE_STATUS) && call_pointer(call, ROLE_STATUS) == MPI_STATUS_IGNORE)
        call->args[call_place(call, ROLE_STATUS)] = (word)room;
}

/* Before the call: copies the handles. Needs no lock, and keeps errno. */
static inline void completion_prepare(struct call *call)
{
    size_t count = (size_t)completion_request_count(call);
    const MPI_Request *handles = call_pointer(call, ROLE_REQUESTS);
    bool needs_statuses = call_pointer(call, ROLE_STATUS) == MPI_STATUS_IGNORE &&
                          UNLIKELY(GLANCE(requests.needing_status));
    if (LIKELY(count == 1) && LIKELY(!needs_statuses)) {
        call->request_count = 1;
        call->requests = memcpy(&call->only_request, handles, sizeof(MPI_Request));
        return;
    }
    MPI_Status *statuses =
        thread_scratch(call->thread, count * (sizeof(MPI_Status) + sizeof(MPI_Request)));
    call->request_count = statuses ? (int)count : 0;
    if (UNLIKELY(!call->request_count))
        return;
    call->requests = memcpy(statuses + count, handles, count * sizeof(MPI_Request));
    if (needs_statuses)
        lend_statuses(call, statuses);
}

/* The callers of these five hold library_lock(). */

/* Marks the requests as waited for. If there is just one, `arguments` become its own. */
static inline void completion_await(const struct call *call, struct record_arguments *arguments)
{
    const MPI_Request *handles = call->requests;
    const struct record_arguments *awaited = NULL;
    record_ref waiter = region_reference(call->thread->entry);
    uint64_t progress = call->thread->entry->progress;
    if (call_has(call, ROLE_REQUEST))
        awaited = request_await((MPI_Request)call_word(call, ROLE_REQUEST), waiter, progress);
    /* Many sends may share one handle. */
    MPI_Request before = 0;
    for (int i = 0, count = completion_copied_count(call); i < count; before = handles[i++])
        if (handles[i] != before)
            awaited = request_await(handles[i], waiter, progress);
    if (awaited && completion_copied_count(call) <= 1)
        arguments_copy(arguments, awaited);
}

/* After an error, only the handles tell which requests are gone. */
__attribute__((cold)) void completion_drop_released(const struct call *call);

/* After a wait, or a test that said yes. False if all requests were null or inactive. */
static inline bool completion_finish(const struct call *call, int result)
{
    if (UNLIKELY(result != MPI_SUCCESS)) {
        completion_drop_released(call);
        return true;
    }
    if (call_is(call, TRAIT_PEEKS)) {
        request_release((MPI_Request)call_word(call, ROLE_REQUEST));
        for (int i = 0; i < call->request_count; i++)
            request_release(((const MPI_Request *)call->requests)[i]);
        return (MPI_Request)call_word(call, ROLE_REQUEST) != mpi.null_request;
    }
    const int *indices = call_pointer(call, ROLE_INDEX);
    const int *done_count = call_pointer(call, ROLE_DONE_COUNT);
    int count = call_class(call) == RECORD_CALL_WAIT_ALL ? completion_copied_count(call) : 1;
    if (done_count)
        count = *done_count;
    const MPI_Request *before = call->requests, *variables = call_pointer(call, ROLE_REQUESTS);
    const MPI_Status *statuses = call_pointer(call, ROLE_STATUS);
    bool has_completed = false;
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        if (call_class(call) == RECORD_CALL_WAIT_ALL || (index >= 0 && index < call->request_count))
            has_completed |= request_complete(before[index], &variables[index], statuses, i);
    }
    return has_completed;
}

/* Before a start, a cancellation or a free. */
void completion_change_requests(const struct call *call, struct record_arguments *arguments);

/* After a start. Open MPI replaces a request whose last message it has buffered and not yet sent.
 */
void completion_follow_starts(const struct call *call);

/* Before a call from within `outer`, which is not recorded, but may complete or free what the
 * program made. Keeps errno. */
void completion_note_nested(const struct call *call, const struct function *outer);

#endif
