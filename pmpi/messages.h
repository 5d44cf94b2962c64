/* Describes and counts the message or the one-sided transfer that a call names.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_MESSAGES_H
#define ODDRANK_PMPI_MESSAGES_H

#include "pmpi/amounts.h"
#include "pmpi/channels.h"
#include "pmpi/peers.h"

static inline void describe_receive(struct call *call, struct record_arguments *arguments,
                                    int64_t count, struct datatype *type)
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
    int place = call_place(call, ROLE_COUNT);
    if (call_has(call, ROLE_OTHER_COUNT)) {
        place = call_place(call, ROLE_OTHER_COUNT);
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

static inline void describe_send(struct call *call, struct record_arguments *arguments,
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

static inline void describe_transfer(struct call *call, struct record_arguments *arguments)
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

static inline void count_receive(const struct call *call, const struct record_arguments *arguments)
{
    if (arguments->source == RECORD_NOBODY)
        return;
    const MPI_Status *status = call_pointer(call, ROLE_STATUS);
    if (LIKELY(!is_wildcard(arguments)) || status == MPI_STATUS_IGNORE)
        route_count(&call->receiving, arguments, arguments->receive_tag, call->start);
    else
        route_count_match(&call->receiving, call->communicator, arguments, status, call->start);
}

#endif
