/* The requests that the program holds. Callers hold library_lock().
 * Handles that are not known, such as MPI_REQUEST_NULL, are ignored. */
#ifndef ODDRANK_PMPI_REQUESTS_H
#define ODDRANK_PMPI_REQUESTS_H

#include "pmpi/channels.h"
#include "pmpi/handles.h"
#include "pmpi/peers.h"
#include "pmpi/reductions.h"
#include "pmpi/request_table.h"

/* After request_add(). If true, the request completes the transfer and frees it. */
bool request_keep_transfer(MPI_Request handle, struct transfer *transfer, bool needs_status);

/* NULL if it has none. */
struct transfer *request_transfer(MPI_Request handle);

/* Before a persistent one is started. Returns its bytes. */
uint64_t request_start(MPI_Request handle, record_ticks now);

/* After a start that has given it another handle. */
void request_rename(MPI_Request old_handle, MPI_Request handle);

/* The program has learnt that it is complete, and may use its buffer. */
void request_release(MPI_Request handle);

void request_cancel(MPI_Request handle);
void request_free(const MPI_Request *variable);

/* Before a callback waits for, tests or frees them, with an outcome that nobody sees.
 * The caller does not hold the lock. */
void requests_excuse(const MPI_Request *handles, int count);

static inline void request_expect_status(struct request *request)
{
    request_set_needs_status(request, is_wildcard(&request->entry->arguments) ||
                                          request->transfer_needs_status);
}

static inline void request_activate(struct request *request, record_ticks now, bool has_area)
{
    request->is_cancelled = request->is_excused = request->is_released = false;
    request->entry->waiter = 0;
    request->entry->start = now;
    STORE(request->entry->state, RECORD_REQUEST_PENDING);
    if (has_area)
        area_open(&request->area);
    if (UNLIKELY(requests.is_counting))
        request_count_in(request);
}

/* All that does not depend on the call's addresses and time. */
static inline void request_describe(struct request *request, const struct call *call)
{
    const struct record_arguments *arguments = &call->entry->arguments;
    request->version = call->version;
    request->entry->path = call->site.path;
    arguments_copy(&request->entry->arguments, arguments);
    request->communicator = call->communicator;
    request->area.start = request->area.end = 0;
    request->is_persistent = call_is_flagged(call, RECORD_CALL_PERSISTENT);
    request->reduction = call_is(call, TRAIT_REDUCES) ? call->reduction : 0;
    request->is_special = request->is_persistent || call_is(call, TRAIT_REDUCES);
    if (call_has(call, ROLE_SOURCE) && arguments->source != RECORD_NOBODY) {
        route_copy(&request->route, &call->receiving);
        request->is_special |= !call->into.is_dense;
        if (!request->is_persistent)
            request_expect_status(request);
    } else if (request->is_persistent) {
        request->route = call_class(call) == RECORD_CALL_SEND ? call->sending : (struct route){0};
    }
}

/* After a call that has made one. MPI may give one handle to many, which only the program's
 * variables then tell apart. */
static inline void request_add(const struct call *call, const MPI_Request *variable)
{
    if (UNLIKELY(call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        handles_note_made(call);
    struct request *request = request_put_in(*variable);
    if (UNLIKELY(!request))
        return;
    struct request **latest = request_latest_in(variable);
    if (*latest && UNLIKELY((*latest)->variable == variable) && !(*latest)->overwriter)
        (*latest)->overwriter = call->site.path;
    *latest = request;
    request->variable = variable;
    request->buffer = call->args[1];
    request->overwriter = request->rival = 0;

    if (UNLIKELY(!call->version || request->version != call->version))
        request_describe(request, call);
    bool receives =
        call_has(call, ROLE_SOURCE) && LIKELY(call->entry->arguments.source != RECORD_NOBODY);
    if (receives)
        area_set(&request->area, call);
    if (!call_is_flagged(call, RECORD_CALL_PERSISTENT)) {
        request_activate(request, call->start, receives);
        return;
    }
    /* Starting a persistent collective takes no new place in its communicator's history. */
    request->entry->arguments.position = 0;
    STORE(request->entry->state, RECORD_REQUEST_INACTIVE);
}

/* Notes that a thread waits for it. Returns what it stands for, or NULL if it is not pending. */
static inline const struct record_arguments *request_await(MPI_Request handle, record_ref waiter,
                                                           uint64_t progress)
{
    struct request *request = request_newest(handle);
    if (!request || request->entry->state != RECORD_REQUEST_PENDING)
        return NULL;
    request->entry->waiter_progress = progress;
    request->entry->waiter = waiter;
    return &request->entry->arguments;
}

static inline void request_count_receive(const struct request *request, const MPI_Status *status)
{
    const struct record_request *entry = request->entry;
    if (LIKELY(!request->needs_status) || !status) {
        route_count(&request->route, &entry->arguments, entry->arguments.receive_tag, entry->start);
        return;
    }
    int was_cancelled = 0;
    if (request->is_cancelled)
        mpi.Test_cancelled(status, &was_cancelled);
    const struct communicator *communicator = request->communicator;
    bool is_reused = communicator && communicator->entry->id != entry->arguments.communicator;
    if (!was_cancelled)
        route_count_match(&request->route, is_reused ? NULL : communicator, &entry->arguments,
                          status, entry->start);
}

static inline void request_forget_evicted(MPI_Request handle)
{
    if (UNLIKELY(requests.has_evicted) && handle != mpi.null_request)
        handles_remove(RECORD_HELD_REQUESTS, HANDLE_KEY(handle));
}

/* Its status is at `place`, unless those are ignored. False if the request is an inactive one, so
 * that nothing has happened. */
static inline bool request_complete(MPI_Request handle, const MPI_Request *variable,
                                    const MPI_Status *statuses, int place)
{
    struct request **slot = request_slot(handle);
    if (UNLIKELY(!*slot)) {
        request_forget_evicted(handle);
        return handle != mpi.null_request;
    }
    struct request *request = request_meant_by(*slot, variable);
    if (UNLIKELY(request->entry->state != RECORD_REQUEST_PENDING))
        return false;
    if (LIKELY(!request->is_special)) {
        if (request->entry->arguments.source != RECORD_NOBODY)
            request_count_receive(request, NULL);
        request_take_out(slot, request);
        return true;
    }
    const MPI_Status *status = statuses == MPI_STATUS_IGNORE ? NULL : &statuses[place];
    if (request->entry->arguments.source != RECORD_NOBODY)
        request_count_receive(request, status);
    else if (UNLIKELY(request->reduction) && !request->is_released)
        reduction_complete(request->reduction, arch_ticks());
    if (UNLIKELY(request->transfer)) {
        if (!request->is_released)
            transfer_check_given(request->transfer);
        transfer_complete(request->transfer, status, request->is_cancelled);
    }
    if (request->is_persistent) {
        request_settle(request);
        request_set_needs_status(request, false);
        STORE(request->entry->state, RECORD_REQUEST_INACTIVE);
    } else {
        request_take_out(slot, request);
    }
    return true;
}

#endif
