/* Describes and counts the message or the one-sided transfer that a call names.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_MESSAGES_H
#define ODDRANK_PMPI_MESSAGES_H

#include "pmpi/amounts.h"
#include "pmpi/channels.h"
#include "pmpi/peers.h"

static inline struct route describe_route(const struct call *call, uint32_t flags, uint64_t bytes,
                                          const struct datatype *type, int rank)
{
    struct route route = {.bytes = bytes,
                          .path = call->site.path,
                          .flags = flags,
                          .signature = type->signature,
                          .signature_hash = type->hash};
    route.counters = route_find(&route, call->communicator, rank);
    return route;
}

static inline int32_t recorded_source(int source)
{
    return LIKELY(source >= 0) ? source : source == MPI_ANY_SOURCE ? RECORD_ANY : RECORD_NOBODY;
}

static inline int32_t recorded_tag(int tag)
{
    return UNLIKELY(tag == MPI_ANY_TAG) ? RECORD_ANY : tag;
}

static inline uint32_t receive_flags(int source, int tag)
{
    return RECORD_RECEIVES | (UNLIKELY(source == MPI_ANY_SOURCE) ? RECORD_FROM_ANY : 0) |
           (UNLIKELY(tag == MPI_ANY_TAG) ? RECORD_ANY_TAG : 0);
}

/* The buffer comes just before its count. A matched probe has neither. */
static inline word receive_address(const struct call *call)
{
    int place = call_place(call, call_has(call, ROLE_OTHER_COUNT) ? ROLE_OTHER_COUNT : ROLE_COUNT);
    return place ? call->args[place - 1] : 0;
}

static inline void describe_receive(struct call *call, struct record_arguments *arguments,
                                    int64_t count, struct datatype *type)
{
    int source = call_int(call, ROLE_SOURCE);
    int tag = call_int(call, ROLE_RECEIVE_TAG);
    arguments->source = recorded_source(source);
    if (arguments->source != RECORD_NOBODY || source == MPI_PROC_NULL)
        arguments->receive_tag = recorded_tag(tag);
    if (call_is(call, TRAIT_PEEKS))
        return;
    uint64_t bytes = arguments->bytes;
    word handle = call_word(call, ROLE_TYPE);
    if (call_has(call, ROLE_OTHER_COUNT)) {
        count = amount_count(call, ROLE_OTHER_COUNT);
        handle = call_word(call, ROLE_OTHER_TYPE);
        type = datatype_of(count, (MPI_Datatype)handle);
        bytes = (uint64_t)count * type->size;
    }
    call->into = (struct receive_buffer){receive_address(call), handle, type, count,
                                         type->is_dense && !call_has(call, ROLE_PARTITIONS)};
    call->receiving =
        describe_route(call, receive_flags(source, tag), bytes, type, arguments->source);
}

static inline void describe_send(struct call *call, struct record_arguments *arguments,
                                 const struct datatype *type)
{
    if (arguments->destination >= 0 || call_int(call, ROLE_DESTINATION) == MPI_PROC_NULL)
        arguments->send_tag = call_int(call, ROLE_SEND_TAG);
    call->sending =
        describe_route(call, RECORD_SENDS, arguments->bytes, type, arguments->destination);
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
    if (call_has(call, ROLE_DESTINATION) && LIKELY(call_int(call, ROLE_DESTINATION) >= 0))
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
