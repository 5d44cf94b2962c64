/* One call of the program's, from entry to return. */
#ifndef ODDRANK_PMPI_CALL_H
#define ODDRANK_PMPI_CALL_H

#include <string.h>

#include "pmpi/function.h"
#include "pmpi/route.h"

enum { MOST_ARGUMENTS = 13 };

/* It lies in the wrapper's frame, or in a precedent. What frequent calls need comes first. */
struct call {
    struct thread *thread; /* NULL if the call is not recorded */
    struct site site;
    record_ticks start;                                        /* 0 in a poll that is not timed */
    struct record_call *entry;                                 /* among the thread's recent calls */
    enum { TIMING_EXACT, TIMING_QUIET, TIMING_SAMPLE } timing; /* set only in a post */
    int request_count;
    void *requests; /* a copy of the handles, since MPI resets those that complete */
    _Alignas(word) char only_request[sizeof(word)]; /* the room for a single one */
    uint64_t version;                /* calls that share one but 0 differ only in addresses */
    word args[1 + MOST_ARGUMENTS];   /* by place; args[0] is 0 */
    struct route sending, receiving; /* each is set only in a call that may do that */
    struct receive_buffer {
        word address, handle;
        struct datatype *type; /* may stand for another by the end of the call */
        int64_t count;
        bool is_dense; /* it is the `receiving.bytes` from `address` on */
    } into;            /* set with `receiving` */
    struct communicator *communicator;
    struct function *function;
    struct habit *habit;     /* that it keeps to; set only if the function reduces */
    uint64_t reduction;      /* its ticket; set with `habit` */
    struct registers caller; /* a precedent has only `sp` */
    const struct call *witness;
    bool is_inspected;         /* MPI was ready, so the arguments were looked at */
    bool has_step_to_end;      /* set only if the function has a step */
    struct link *link;         /* set only in a call that disconnects */
    struct transfer *transfer; /* set only for ODDRANK_VALUES */
};

/* Returns the function to forward to. It may lend a status, by changing `args`. */
void *call_begin(struct call *call, struct function *function, enum entry entry);

/* Returns `result`. */
int call_end(struct call *call, int result);

/* A frequent function has a file of its own, where this is a constant: see wrappers.awk. */
static inline const struct function *call_shape(const struct call *call)
{
#ifdef ONLY_SHAPE
    static const struct function shape = ONLY_SHAPE;
    (void)call;
    return &shape;
#else
    return call->function;
#endif
}

static inline enum record_call_class call_class(const struct call *call)
{
    return function_class(call_shape(call));
}

static inline int call_place(const struct call *call, enum role role)
{
    return call_shape(call)->places[role];
}

static inline bool call_has(const struct call *call, enum role role)
{
    return call_place(call, role) != 0;
}

/* 0 if the function has no such argument. */
static inline word call_word(const struct call *call, enum role role)
{
    int place = call_place(call, role);
    return __builtin_constant_p(place) && !place ? 0 : call->args[place];
}

static inline int call_int(const struct call *call, enum role role)
{
    return (int)call_word(call, role);
}

static inline void *call_pointer(const struct call *call, enum role role)
{
    return (void *)call_word(call, role);
}

/* Field by field, for the reason that Makefile.am gives. */
static inline void arguments_copy(struct record_arguments *to,
                                  const volatile struct record_arguments *from)
{
    to->communicator = from->communicator;
    to->position = from->position;
    to->bytes = from->bytes;
    to->destination = from->destination;
    to->send_tag = from->send_tag;
    to->source = from->source;
    to->receive_tag = from->receive_tag;
}

/* 0 if there is no such text. */
static inline uint64_t call_hash_text(const struct call *call, enum role role)
{
    const char *text = call_pointer(call, role);
    return text ? hash_add_bytes(0, text, strlen(text)) : 0;
}

static inline bool call_is(const struct call *call, enum trait trait)
{
    return call_shape(call)->traits & trait;
}

static inline bool call_is_flagged(const struct call *call, enum record_call_class flag)
{
    return call_shape(call)->callee.call_class & flag;
}

#endif
