#include "pmpi/completions.h"

#include <errno.h>

#include "pmpi/handles.h"

void completion_drop_released(const struct call *call)
{
    const MPI_Request *before = call->requests;
    const MPI_Request *after = call_pointer(call, ROLE_REQUESTS);
    for (int i = 0; i < call->request_count; i++)
        if (after[i] != before[i])
            request_complete(before[i], &after[i], MPI_STATUS_IGNORE, 0);
}

void completion_follow_starts(const struct call *call)
{
    const MPI_Request *before = call->requests;
    const MPI_Request *after = call_pointer(call, ROLE_REQUESTS);
    for (int i = 0; i < call->request_count; i++)
        if (UNLIKELY(after[i] != before[i]))
            request_rename(before[i], after[i]);
}

void completion_note_nested(const struct call *call, const struct function *outer)
{
    int saved_errno = errno;
    const bool frees = call_is(call, TRAIT_FREES);
    if (frees)
        handles_note_freed(call);
    /* MPI-IO waits for requests of its own, and another tool passes the program's call on. */
    bool is_callback =
        outer != call->function && !outer->places[ROLE_FILE] && !outer->places[ROLE_NEW_FILE];
    if (is_callback && (frees || is_completion(call->function)) && completion_request_count(call))
        requests_excuse(call_pointer(call, ROLE_REQUESTS), completion_request_count(call));
    errno = saved_errno;
}

void completion_change_requests(const struct call *call, struct record_arguments *arguments)
{
    const MPI_Request *handles = call_pointer(call, ROLE_REQUESTS);
    for (int i = 0, count = completion_request_count(call); i < count; i++) {
        if (call_is(call, TRAIT_CANCELS))
            request_cancel(handles[i]);
        else if (call_is(call, TRAIT_FREES))
            request_free(&handles[i]);
        else
            arguments->bytes += request_start(handles[i], call->start);
    }
}
