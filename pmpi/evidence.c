#include "pmpi/evidence.h"

#include "pmpi/amounts.h"
#include "pmpi/channels.h"
#include "pmpi/epochs.h"
#include "pmpi/handles.h"
#include "pmpi/hdf5.h"
#include "pmpi/looks.h"
#include "pmpi/overlaps.h"
#include "pmpi/peers.h"
#include "pmpi/reductions.h"

static void describe_receive(struct call *call, struct record_arguments *arguments, int64_t count,
                             struct datatype *type)
{
    int source = call_int(call, ROLE_SOURCE);
    int tag = call_int(call, ROLE_RECEIVE_TAG);
    if (source >= 0 || source == MPI_ANY_SOURCE)
        arguments->source = source >= 0 ? source : RECORD_ANY;
    if (arguments->source != RECORD_NOBODY || source == MPI_PROC_NULL)
        arguments->receive_tag = tag == MPI_ANY_TAG ? RECORD_ANY : tag;
    if (call_is(call, TRAIT_PEEKS))
        return;
    uint64_t bytes = arguments->bytes;
    word handle = call_word(call, ROLE_TYPE);
    int place = call->function->places[ROLE_COUNT];
    if (call_has(call, ROLE_OTHER_COUNT)) {
        place = call->function->places[ROLE_OTHER_COUNT];
        count = amount_count(call, ROLE_OTHER_COUNT);
        handle = call_word(call, ROLE_OTHER_TYPE);
        type = datatype_of(count, (MPI_Datatype)handle);
        bytes = (uint64_t)count * type->size;
    }
    /* The buffer comes just before its count. A matched probe has neither. */
    call->into = (struct receive_buffer){place ? call->args[place - 1] : 0, handle, type, count,
                                         type->is_dense && !call_has(call, ROLE_PARTITIONS)};
    call->receiving =
        (struct route){.path = call->site.path,
                       .flags = RECORD_RECEIVES | (source == MPI_ANY_SOURCE ? RECORD_FROM_ANY : 0) |
                                (tag == MPI_ANY_TAG ? RECORD_ANY_TAG : 0),
                       .bytes = bytes,
                       .signature = type->signature,
                       .signature_hash = type->hash};
    call->receiving.counters = route_find(&call->receiving, call->communicator, arguments->source);
}

static void describe_send(struct call *call, struct record_arguments *arguments,
                          const struct datatype *type)
{
    if (arguments->destination >= 0 || call_int(call, ROLE_DESTINATION) == MPI_PROC_NULL)
        arguments->send_tag = call_int(call, ROLE_SEND_TAG);
    call->sending = (struct route){.path = call->site.path,
                                   .flags = RECORD_SENDS,
                                   .bytes = arguments->bytes,
                                   .signature = type->signature,
                                   .signature_hash = type->hash};
    call->sending.counters = route_find(&call->sending, call->communicator, arguments->destination);
    if (!call_is_flagged(call, RECORD_CALL_PERSISTENT))
        route_count(&call->sending, arguments, arguments->send_tag, call->start);
}

static void describe_transfer(struct call *call, struct record_arguments *arguments)
{
    /* Atomic one-sided calls have no count. */
    int64_t count = call_has(call, ROLE_COUNT) ? amount_count(call, ROLE_COUNT) : 1;
    struct datatype *type = datatype_of(count, (MPI_Datatype)call_word(call, ROLE_TYPE));
    arguments->bytes = (uint64_t)count * type->size;
    if (UNLIKELY(call_has(call, ROLE_PARTITIONS)))
        arguments->bytes *= (uint64_t)call_int(call, ROLE_PARTITIONS);
    if (call_has(call, ROLE_DESTINATION) && call_int(call, ROLE_DESTINATION) >= 0)
        arguments->destination = call_int(call, ROLE_DESTINATION);
    if (call_has(call, ROLE_SEND_TAG))
        describe_send(call, arguments, type);
    if (call_has(call, ROLE_SOURCE))
        describe_receive(call, arguments, count, type);
}

static void change_requests(const struct call *call, struct record_arguments *arguments)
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

void evidence_describe(struct call *call, struct record_arguments *arguments)
{
    if (call_has(call, ROLE_REQUESTS)) {
        call->communicator = NULL;
        change_requests(call, arguments);
        return;
    }
    call->communicator = communicator_of(call);
    if (LIKELY(call->communicator))
        arguments->communicator = call->communicator->entry->id;
    describe_transfer(call, arguments);
}

__attribute__((always_inline)) static inline void
count_receive(const struct call *call, const struct record_arguments *arguments)
{
    if (arguments->source == RECORD_NOBODY)
        return;
    const MPI_Status *status = call_pointer(call, ROLE_STATUS);
    if (LIKELY(!is_wildcard(arguments)) || status == MPI_STATUS_IGNORE)
        route_count(&call->receiving, arguments, arguments->receive_tag, call->start);
    else
        route_count_match(&call->receiving, call->communicator, arguments, status, call->start);
}

static void note_results(const struct call *call, const struct record_arguments *arguments)
{
    const MPI_Request *request = call_pointer(call, ROLE_NEW_REQUEST);
    if (request && *request != mpi.null_request)
        request_add(call, request);
    if (call_has(call, ROLE_STATUS)) {
        count_receive(call, arguments);
        if (areas_pending && arguments->source != RECORD_NOBODY)
            overlaps_check_blocking(call);
    } else if (call_is(call, TRAIT_REDUCES)) {
        if (!request && reduction_finish(call) && UNLIKELY(LOAD(spin.is_watched)))
            look_note_reduction(call, arguments);
    } else if (call_has(call, ROLE_NEW_COMM) || call_has(call, ROLE_NEW_WINDOW) ||
               call_has(call, ROLE_NEW_FILE)) {
        communicator_adopt(call);
        handles_note_made(call);
        if (call_has(call, ROLE_NEW_FILE))
            hdf5_note_open(call);
    } else if (call->request_count) {
        completion_follow_starts(call);
    } else if (UNLIKELY(call_is(call, TRAIT_DISCONNECTS))) {
        link_release(call->link, true);
    }
}

__attribute__((noinline, cold)) static void
note_failure(const struct call *call, const struct record_arguments *arguments, int result)
{
    bool was_counted = call_has(call, ROLE_SEND_TAG) && call->sending.counters.traffic &&
                       !call_is_flagged(call, RECORD_CALL_PERSISTENT);
    int class = MPI_ERR_UNKNOWN;
    if (was_counted || call_has(call, ROLE_STATUS))
        mpi.Error_class(result, &class);
    bool is_refused = class == MPI_ERR_BUFFER || class == MPI_ERR_COUNT || class == MPI_ERR_TYPE ||
                      class == MPI_ERR_TAG || class == MPI_ERR_RANK;
    /* Such a receive has taken its message all the same. */
    if (class == MPI_ERR_TRUNCATE && call_has(call, ROLE_STATUS))
        count_receive(call, arguments);
    else if (was_counted && is_refused)
        route_take_back(&call->sending, arguments);
    else if (was_counted)
        channels_doubt();
}

bool evidence_end(const struct call *call, const struct record_arguments *arguments, int result)
{
    bool has_acted = true;
    library_lock();
    if (is_completion(call->function))
        has_acted = completion_finish(call, result);
    else if (LIKELY(result == MPI_SUCCESS))
        note_results(call, arguments);
    else
        note_failure(call, arguments, result);
    if (UNLIKELY(call->function->step))
        epochs_end(call, arguments, result == MPI_SUCCESS);
    library_unlock();
    return has_acted;
}
