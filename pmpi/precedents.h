/* Most calls differ little from the one before on their path. So a busy path keeps its `struct
 * call` from one to the next, with all that its arguments were found to stand for. A call then
 * writes only what has changed, and reads none of the tables, which a program's own work has driven
 * from the caches. Only for a rank whose calls all come from one thread and need no lock. */
#ifndef ODDRANK_PMPI_PRECEDENTS_H
#define ODDRANK_PMPI_PRECEDENTS_H

#include "pmpi/evidence.h"

/* It belongs to one path and stack pointer for good, so no two calls can be in it. */
struct precedent {
    _Alignas(CACHE_LINE) uint64_t epoch; /* all but `call` holds while this is library_epoch */
    struct record_arguments arguments;
    MPI_Comm communicator;
    union {
        struct leg {             /* of a point-to-point call; a send's comes first */
            MPI_Datatype handle; /* 0 for a message without items */
            uint64_t size;       /* of an item */
            int peer;            /* as the program names it */
        } legs[2];
        uint64_t ticket; /* of a reduction: call.habit is the same while it has this */
    };
    struct call call;
};

/* Gives one to a path that the memo has found for `call`, if it is busy. Keeps errno. */
void precedent_provide(struct memo_result *found, const struct call *call);

/* The last call->version that was given out. */
extern uint64_t precedents_version;

static inline bool has_precedents(const struct call *call)
{
    return call_has(call, ROLE_SEND_TAG) || call_has(call, ROLE_SOURCE) ||
           call_is(call, TRAIT_REDUCES);
}

/* ---- A call that repeats the one before ---- */

static inline bool is_number_at(const struct call *call, int place)
{
    return place == call_place(call, ROLE_COUNT) || place == call_place(call, ROLE_OTHER_COUNT) ||
           place == call_place(call, ROLE_DESTINATION) ||
           place == call_place(call, ROLE_SEND_TAG) || place == call_place(call, ROLE_SOURCE) ||
           place == call_place(call, ROLE_RECEIVE_TAG) || place == call_place(call, ROLE_ROOT);
}

static inline bool is_handle_at(const struct call *call, int place)
{
    return place == call_place(call, ROLE_COMM) || place == call_place(call, ROLE_TYPE) ||
           place == call_place(call, ROLE_OTHER_TYPE) || place == call_place(call, ROLE_OPERATION);
}

/* Puts `given` into call->args. Returns whether only addresses have changed. */
static inline bool precedent_take_arguments(struct call *call, const word *given, int count)
{
    bool is_same = has_precedents(call);
#pragma GCC unroll MOST_ARGUMENTS
    for (int i = 1; i <= count; i++)
        if (is_number_at(call, i))
            is_same = is_same && LIKELY((int)call->args[i] == (int)given[i]);
        else if (is_handle_at(call, i))
            is_same = is_same && LIKELY((MPI_Comm)call->args[i] == (MPI_Comm)given[i]);
        else
            call->args[i] = given[i];
    if (LIKELY(is_same))
        return true;
#pragma GCC unroll MOST_ARGUMENTS
    for (int i = 1; i <= count; i++)
        if (is_number_at(call, i) || is_handle_at(call, i))
            call->args[i] = given[i];
    return false;
}

/* As describe_transfer(). */
static inline void precedent_repeat_transfer(struct precedent *precedent,
                                             struct record_arguments *arguments)
{
    struct call *call = &precedent->call;
    arguments->communicator = precedent->arguments.communicator;
    arguments->bytes = precedent->arguments.bytes;
    if (call_has(call, ROLE_SOURCE)) {
        arguments->source = precedent->arguments.source;
        arguments->receive_tag = precedent->arguments.receive_tag;
        call->into.address = receive_address(call);
    }
    if (call_has(call, ROLE_SEND_TAG)) {
        arguments->destination = precedent->arguments.destination;
        arguments->send_tag = precedent->arguments.send_tag;
        route_count(&call->sending, arguments, arguments->send_tag, call->start);
    }
}

/* As collective_enter(), for a reduction without a root that keeps to its habit. */
static inline bool precedent_repeat_reduction(struct precedent *precedent,
                                              struct record_arguments *arguments)
{
    struct call *call = &precedent->call;
    struct habit *habit = call->habit;
    arguments->communicator = precedent->arguments.communicator;
    arguments->bytes = precedent->arguments.bytes;
    arguments->position = call->communicator->entry->entered + 1;
    if (UNLIKELY(habit->ticket != precedent->ticket) || UNLIKELY(!habit_applies(habit, call)) ||
        UNLIKELY(!habit_give(habit, call, arguments->position)))
        return false;
    collective_append(call->communicator, call->function,
                      (struct record_collective){.path = call->site.path,
                                                 .root = RECORD_NOBODY,
                                                 .operation = habit->entry->operation,
                                                 .agreed_bytes = arguments->bytes});
    return true;
}

/* In place of evidence_begin(). It asks MPI nothing, and keeps errno. False, with nothing recorded,
 * if the precedent does not hold. */
static inline bool precedent_repeat(struct precedent *precedent, struct record_arguments *to)
{
    struct record_arguments arguments = NO_ARGUMENTS;
    if (UNLIKELY(precedent->epoch != GLANCE(library_epoch)))
        return false;
    if (!call_is(&precedent->call, TRAIT_REDUCES))
        precedent_repeat_transfer(precedent, &arguments);
    else if (!precedent_repeat_reduction(precedent, &arguments))
        return false;
    precedent->call.site.values[SITE_BYTES] += (int64_t)arguments.bytes;
    *to = arguments;
    return true;
}

/* ---- A point-to-point call with other counts, tags or peers ---- */

/* What a call says of one direction. */
struct leg_arguments {
    int64_t count;
    MPI_Datatype handle;
    int peer, tag;
};

static inline struct leg_arguments leg_arguments_of(const struct call *call, bool receives)
{
    struct side side = receives && call_has(call, ROLE_OTHER_COUNT) ? other_side : own_side;
    int64_t count = amount_count(call, side.count);
    return (struct leg_arguments){count, count > 0 ? (MPI_Datatype)call_word(call, side.type) : 0,
                                  call_int(call, receives ? ROLE_SOURCE : ROLE_DESTINATION),
                                  call_int(call, receives ? ROLE_RECEIVE_TAG : ROLE_SEND_TAG)};
}

static inline struct leg *leg_of(struct precedent *precedent, bool receives)
{
    return &precedent->legs[receives && call_has(&precedent->call, ROLE_SEND_TAG)];
}

static inline bool leg_revise(struct precedent *precedent, bool receives)
{
    struct call *call = &precedent->call;
    struct record_arguments *arguments = &precedent->arguments;
    struct leg *leg = leg_of(precedent, receives);
    struct route *route = receives ? &call->receiving : &call->sending;
    struct leg_arguments given = leg_arguments_of(call, receives);
    if (given.handle != leg->handle ||
        (receives && receive_flags(given.peer, given.tag) != route->flags))
        return false;
    if (given.peer != leg->peer) {
        uint64_t found =
            given.peer < 0
                ? 0
                : map_get(&routes, route_key(route, arguments->communicator, given.peer));
        if (!found && given.peer != MPI_PROC_NULL)
            return false;
        route->counters = route_counters_in(found);
        leg->peer = given.peer;
    }
    arguments->bytes = route->bytes = (uint64_t)given.count * leg->size;
    if (receives) {
        call->into.count = given.count;
        arguments->source = recorded_source(given.peer);
        arguments->receive_tag = recorded_tag(given.tag);
    } else {
        arguments->destination = given.peer >= 0 ? given.peer : RECORD_NOBODY;
        arguments->send_tag = given.tag;
    }
    return true;
}

/* Makes it hold for call->args. If that fails, it needs precedent_learn(). */
static inline bool precedent_revise(struct precedent *precedent)
{
    struct call *call = &precedent->call;
    call->version = ++precedents_version;
    /* The send comes last, since the call's bytes are its. */
    return precedent->epoch == GLANCE(library_epoch) &&
           (MPI_Comm)call_word(call, ROLE_COMM) == precedent->communicator &&
           (!call_has(call, ROLE_SOURCE) || leg_revise(precedent, true)) &&
           (!call_has(call, ROLE_SEND_TAG) || leg_revise(precedent, false));
}

/* ---- Any other call ---- */

/* False if the leg names something invalid, which may yet become valid. */
static inline bool leg_learn(struct precedent *precedent, bool receives)
{
    struct call *call = &precedent->call;
    struct leg_arguments given = leg_arguments_of(call, receives);
    const struct datatype *type = datatype_of(given.count, given.handle);
    const struct route *route = receives ? &call->receiving : &call->sending;
    *leg_of(precedent, receives) = (struct leg){given.handle, type->size, given.peer};
    return (!given.handle || type != &no_datatype) &&
           (route->counters.traffic || given.peer == MPI_PROC_NULL ||
            route->flags & RECORD_FROM_ANY);
}

/* After evidence_begin(), which began in that epoch. */
static inline void precedent_learn(struct precedent *precedent, uint64_t epoch)
{
    const struct call *call = &precedent->call;
    precedent->epoch = 0;
    if (!call->communicator || epoch != LOAD(library_epoch) ||
        (call_has(call, ROLE_SEND_TAG) && !leg_learn(precedent, false)) ||
        (call_has(call, ROLE_SOURCE) && !leg_learn(precedent, true)))
        return;
    if (call_is(call, TRAIT_REDUCES)) {
        if (!call->habit || call_has(call, ROLE_ROOT))
            return;
        precedent->ticket = call->habit->ticket;
    }
    arguments_copy(&precedent->arguments, &call->entry->arguments);
    precedent->communicator = (MPI_Comm)call_word(call, ROLE_COMM);
    precedent->epoch = epoch;
}

#endif
