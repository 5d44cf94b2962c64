#include "pmpi/requests.h"

bool request_keep_transfer(MPI_Request handle, struct transfer *transfer, bool needs_status)
{
    struct request *newest = request_newest(handle);
    if (!newest || newest->transfer)
        return false;
    newest->transfer = transfer;
    newest->is_special = true;
    newest->transfer_needs_status = needs_status;
    if (needs_status && !newest->is_persistent)
        request_set_needs_status(newest, true);
    return true;
}

struct transfer *request_transfer(MPI_Request handle)
{
    struct request *request = request_newest(handle);
    return request ? request->transfer : NULL;
}

uint64_t request_start(MPI_Request handle, record_ticks now)
{
    struct request *request = request_newest(handle);
    if (UNLIKELY(!request))
        request = request_unshelve(handle);
    if (!request || !request->is_persistent)
        return 0;
    request_expect_status(request);
    request_activate(request, now, request->area.end);
    const struct record_request *entry = request->entry;
    if (entry->arguments.source == RECORD_NOBODY) {
        if (UNLIKELY(request->reduction))
            reduction_start(request->reduction, now);
        route_count(&request->route, &entry->arguments, entry->arguments.send_tag, now);
    }
    return entry->arguments.bytes;
}

void request_rename(MPI_Request old_handle, MPI_Request handle)
{
    struct request **slot = request_slot(old_handle), *request = *slot;
    handles_rename(RECORD_HELD_PERSISTENT, HANDLE_KEY(old_handle), HANDLE_KEY(handle));
    if (!request || request->next != request || request_newest(handle))
        return;
    *slot = request->next_in_bucket;
    request_link_in(request, handle);
}

void request_release(MPI_Request handle)
{
    struct request *newest = request_newest(handle), *request = newest;
    while (request && !request->is_released) {
        request->is_released = true;
        request = request->previous;
    }
    if (newest)
        area_close(&newest->area);
}

void request_cancel(MPI_Request handle)
{
    struct request *request = request_newest(handle);
    if (request && request->entry->arguments.source != RECORD_NOBODY) {
        request->is_cancelled = true;
        area_close(&request->area);
        request_set_needs_status(request, true);
    } else if (request && request->entry->arguments.destination >= 0) {
        channels_doubt();
    }
}

void request_free(const MPI_Request *variable)
{
    struct request **slot = request_slot(*variable);
    if (UNLIKELY(!*slot) && request_unshelve(*variable))
        slot = request_slot(*variable);
    struct request *request = *slot ? request_meant_by(*slot, variable) : NULL;
    if (!request || request->is_persistent)
        handles_remove(RECORD_HELD_PERSISTENT, HANDLE_KEY(*variable));
    if (!request) {
        request_forget_evicted(*variable);
        return;
    }
    /* A receive that is freed while pending still takes a message, at a time that nobody sees. */
    if (request->entry->state == RECORD_REQUEST_PENDING &&
        request->entry->arguments.source != RECORD_NOBODY) {
        if (request->is_cancelled)
            channels_doubt();
        else
            request_count_receive(request, NULL);
    }
    request_take_out(slot, request);
}

static void excuse(MPI_Request handle)
{
    struct request *newest = request_newest(handle), *request = newest;
    if (!newest) {
        request_forget_evicted(handle);
        return;
    }
    while (request->is_excused && request->previous != newest)
        request = request->previous;
    request->is_excused = true;
    request_settle(request);
    request_release(handle);
}

void requests_excuse(const MPI_Request *handles, int count)
{
    if (!library_try_lock()) {
        STORE(requests.has_missed_callback, true);
        return;
    }
    for (int i = 0; i < count; i++)
        excuse(handles[i]);
    library_unlock();
}
