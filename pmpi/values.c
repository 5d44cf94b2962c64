#include "pmpi/values.h"

#include <stdlib.h>

#include "plugin/runtime/bus_errors.h"
#include "pmpi/amounts.h"
#include "pmpi/collectives.h"
#include "pmpi/completions.h"
#include "pmpi/contents.h"
#include "pmpi/misuses.h"
#include "pmpi/peers.h"

enum { MATCHED_BY_WILDCARD = 1 };

struct transfer {
    struct payload given, taken;
    struct record_fingerprint sent, received; /* but for their data */
    struct record_stretch *stretch;
    const struct communicator *communicator;
    uint64_t given_hash; /* 0 if it is not known */
    bool is_in_place;    /* MPI itself writes to what was given */
    bool is_open;        /* only the status will tell the source and tag */
    bool needs_status;   /* for those, or for the size */
    bool is_partitioned; /* its data is not ready at the start */
};

static struct map matched_messages;  /* to their communicator, with MATCHED_BY_WILDCARD */
static uint64_t probed_communicator; /* of a wildcard probe that no receive has followed yet */

static int32_t world_rank(const struct communicator *communicator, int rank)
{
    const struct record_peer *peer = communicator ? peer_find(communicator, rank) : NULL;
    return peer ? peer->world_rank : RECORD_NOBODY;
}

static uint32_t current_epoch(void)
{
    return world_communicator ? (uint32_t)world_communicator->entry->entered : 0;
}

void transfer_free(struct transfer *transfer)
{
    if (!transfer)
        return;
    payload_clear(&transfer->given);
    payload_clear(&transfer->taken);
    free(transfer);
}

static uint64_t message_key(const struct call *call)
{
    const MPI_Message *message = call_pointer(call, ROLE_MESSAGE);
    return message ? HANDLE_KEY(*message) : 0;
}

static void describe_message(struct transfer *transfer, const struct call *call,
                             const struct record_arguments *arguments)
{
    struct record_fingerprint *sent = &transfer->sent, *received = &transfer->received;
    bool is_wild = is_wildcard(arguments);
    transfer->is_open = is_wild || call_has(call, ROLE_MESSAGE);
    if (call_has(call, ROLE_MESSAGE)) {
        uint64_t match = map_get(&matched_messages, message_key(call));
        map_remove(&matched_messages, message_key(call));
        is_wild = match & MATCHED_BY_WILDCARD;
        transfer->communicator = (struct communicator *)(match & ~(uint64_t)MATCHED_BY_WILDCARD);
        received->communicator = match ? transfer->communicator->entry->id : 0;
    } else if (transfer->taken.exists && probed_communicator == arguments->communicator) {
        is_wild |= probed_communicator != 0;
        probed_communicator = 0;
    }
    received->flags = is_wild ? RECORD_OF_WILDCARD : 0;
    sent->peer = world_rank(call->communicator, arguments->destination);
    sent->tag = arguments->send_tag;
    received->peer = world_rank(call->communicator, arguments->source);
    received->tag = arguments->receive_tag;
    transfer->is_partitioned = call_has(call, ROLE_PARTITIONS);
    /* MPICH leaves the status of MPI_Isendrecv empty. */
    bool has_size = !transfer->is_partitioned &&
                    !(call_has(call, ROLE_DESTINATION) && call_has(call, ROLE_NEW_REQUEST));
    transfer->needs_status = transfer->taken.exists && (transfer->is_open || has_size);
}

static struct transfer *transfer_new(const struct call *call,
                                     const struct record_arguments *arguments)
{
    enum record_call_class class = function_class(call->function);
    bool is_collective = class == RECORD_CALL_COLLECTIVE;
    bool is_followed = class != RECORD_CALL_ONE_SIDED && !call_has(call, ROLE_FILE) &&
                       (call->communicator || !is_collective);
    struct transfer *transfer = is_followed ? malloc(sizeof *transfer) : NULL;
    if (!transfer) {
        fingerprinting->unfollowed++;
        return NULL;
    }
    struct record_fingerprint print = {.role = RECORD_SENT,
                                       .path = call->site.path,
                                       .communicator = arguments->communicator,
                                       .position = arguments->position,
                                       .peer = RECORD_NOBODY};
    if (is_collective)
        print.flags =
            RECORD_OF_COLLECTIVE | (call_has(call, ROLE_OPERATION) ? RECORD_OF_REDUCTION : 0);
    *transfer =
        (struct transfer){.sent = print, .received = print, .communicator = call->communicator};
    transfer->received.role = RECORD_RECEIVED;
    payloads_find(call, &transfer->given, &transfer->taken);
    transfer->is_in_place =
        transfer->taken.exists &&
        (is_collective ? (void *)call->args[1] == MPI_IN_PLACE : !call_has(call, ROLE_OTHER_COUNT));
    if (is_collective) {
        transfer->sent.peer = (int32_t)collective_operation(call);
        transfer->received.peer = payloads_giver_count(call);
    } else {
        describe_message(transfer, call, arguments);
    }
    return transfer;
}

static void transfer_start(struct transfer *transfer, bool is_persistent)
{
    struct record_fingerprint *sent = &transfer->sent, *received = &transfer->received;
    if (!transfer->given.exists && !transfer->taken.exists)
        return;
    transfer->stretch = log_begin_call();
    sent->call = received->call = fingerprinting->calls;
    sent->epoch = received->epoch = current_epoch();
    if (sent->flags & RECORD_OF_COLLECTIVE) {
        received->tag = sent->tag += is_persistent;
    } else {
        if (transfer->given.exists)
            log_take_position(sent);
        if (transfer->taken.exists && !transfer->is_open)
            log_take_position(received);
    }
    if (transfer->given.exists && !transfer->is_partitioned)
        transfer->given_hash = contents_log(&transfer->given, UINT64_MAX, *sent, transfer->stretch);
}

void transfer_check_given(const struct transfer *transfer)
{
    if (!transfer->given_hash || transfer->is_in_place)
        return;
    uint64_t hash = contents_hash(&transfer->given);
    if (hash && hash != transfer->given_hash)
        misuse_note(RECORD_MISUSE_BUFFER_CHANGED, transfer->sent.path, 0,
                    (int64_t[RECORD_MISUSE_VALUES]){(int64_t)transfer->sent.call});
}

/* False if nothing has arrived. */
static bool read_status(const struct transfer *transfer, const MPI_Status *status,
                        bool may_be_cancelled, struct record_fingerprint *print, MPI_Count *size)
{
    int was_cancelled = 0;
    if (may_be_cancelled)
        mpi.Test_cancelled(status, &was_cancelled);
    if (was_cancelled && !transfer->is_open)
        log_return_position(print);
    if (was_cancelled || status->MPI_SOURCE == MPI_PROC_NULL)
        return false;
    if (transfer->is_open) {
        const struct communicator *communicator = transfer->communicator;
        bool is_reused = communicator && communicator->entry->id != print->communicator;
        if (print->peer == RECORD_NOBODY)
            print->peer = world_rank(is_reused ? NULL : communicator, status->MPI_SOURCE);
        print->tag = status->MPI_TAG;
        log_take_position(print);
    }
    return mpi.Get_elements_x(status, mpi.byte_type, size) == MPI_SUCCESS;
}

void transfer_complete(struct transfer *transfer, const MPI_Status *status, bool may_be_cancelled)
{
    if (transfer->given.exists && transfer->is_partitioned)
        contents_log(&transfer->given, UINT64_MAX, transfer->sent, transfer->stretch);
    if (!transfer->taken.exists)
        return;
    struct record_fingerprint print = transfer->received;
    MPI_Count size = -1;
    print.epoch = current_epoch();
    if (transfer->needs_status && !status)
        fingerprinting->unfollowed++;
    else if (!transfer->needs_status ||
             read_status(transfer, status, may_be_cancelled, &print, &size))
        contents_log(&transfer->taken, (uint64_t)size, print, transfer->stretch);
}

static void start_requests(const struct call *call)
{
    const MPI_Request *handles = call_pointer(call, ROLE_REQUESTS);
    for (int i = 0; i < completion_request_count(call); i++) {
        struct transfer *transfer = request_transfer(handles[i]);
        if (transfer)
            transfer_start(transfer, true);
    }
}

void values_begin(struct call *call, const struct record_arguments *arguments)
{
    call->transfer = NULL;
    library_lock();
    if (function_class(call->function) == RECORD_CALL_START)
        start_requests(call);
    else if (call_has(call, ROLE_TYPE) || call_has(call, ROLE_TYPES))
        call->transfer = transfer_new(call, arguments);
    if (call->transfer && !call_is_flagged(call, RECORD_CALL_PERSISTENT))
        transfer_start(call->transfer, false);
    library_unlock();
    if (call->transfer && call->transfer->needs_status)
        lend_statuses(call, thread_scratch(call->thread, sizeof(MPI_Status)));
}

static void note_probe(const struct call *call)
{
    bool is_wild = call_int(call, ROLE_SOURCE) == MPI_ANY_SOURCE ||
                   call_int(call, ROLE_RECEIVE_TAG) == MPI_ANY_TAG;
    if (message_key(call))
        map_set(&matched_messages, message_key(call),
                (uintptr_t)call->communicator | (is_wild ? MATCHED_BY_WILDCARD : 0));
    else if (is_wild)
        probed_communicator = call->communicator->entry->id;
}

/* True if the request has taken it over. */
static bool hand_to_request(const struct call *call, struct transfer *transfer)
{
    bool is_needed = transfer->taken.exists || call_is_flagged(call, RECORD_CALL_PERSISTENT);
    if (!is_needed && !transfer->given_hash)
        return false;
    const MPI_Request *request = call_pointer(call, ROLE_NEW_REQUEST);
    bool is_kept = request_keep_transfer(*request, transfer, transfer->needs_status);
    fingerprinting->unfollowed += is_needed && !is_kept;
    return is_kept;
}

void values_end(const struct call *call, int result)
{
    struct transfer *transfer = call->transfer;
    const MPI_Status *status = call_pointer(call, ROLE_STATUS);
    library_lock();
    if (result == MPI_SUCCESS) {
        if (function_class(call->function) == RECORD_CALL_PROBE && call->communicator)
            note_probe(call);
        else if (transfer && !call_has(call, ROLE_NEW_REQUEST))
            transfer_complete(transfer, status == MPI_STATUS_IGNORE ? NULL : status, false);
        else if (transfer && hand_to_request(call, transfer))
            transfer = NULL;
    }
    transfer_free(transfer);
    library_unlock();
}

/* ---- What oddrank.h and oddrank.f90 look up at run time ---- */

EXPORTED void oddrank_record_value(const char *tag, size_t length, const void *data, size_t count,
                                   word type, int is_fortran);

void oddrank_record_value(const char *tag, size_t length, const void *data, size_t count, word type,
                          int is_fortran)
{
    struct thread *thread = fingerprinting && LOAD(mpi.is_ready) ? thread_get() : NULL;
    if (!thread)
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    int saved_errno = *thread->errno_place;
    MPI_Datatype handle = is_fortran ? library_type_of_fortran((MPI_Fint)type) : (MPI_Datatype)type;
    struct record_fingerprint print = {.role = RECORD_SHOWN,
                                       .path = site_mark(thread, tag, length, &CALLER_REGISTERS()),
                                       .communicator = hash_add_bytes(0, tag, length),
                                       .peer = RECORD_NOBODY};
    struct payload payload = {.is_shown = true};
    library_lock();
    struct record_stretch *stretch = log_begin_call();
    print.call = fingerprinting->calls;
    print.epoch = current_epoch();
    log_take_position(&print);
    thread->is_querying = true;
    payload_set(&payload, (uintptr_t)data, (int64_t)count, handle);
    thread->is_querying = false;
    contents_log(&payload, UINT64_MAX, print, stretch);
    payload_clear(&payload);
    library_unlock();
    *thread->errno_place = saved_errno;
}
