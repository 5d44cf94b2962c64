/* One call of the program's, from entry to return. */
#ifndef ODDRANK_PMPI_CALL_H
#define ODDRANK_PMPI_CALL_H

#include <string.h>

#include "pmpi/function.h"
#include "pmpi/route.h"

struct call {
    struct registers caller;
    struct function *function;
    word *args;            /* by place; args[0] is 0 */
    struct thread *thread; /* NULL if the call is not recorded */
    struct site site;
    record_ticks start;        /* 0 in a poll that is not timed */
    struct record_call *entry; /* among the thread's recent calls */
    struct communicator *communicator;
    bool is_inspected;    /* MPI was ready, so the arguments were looked at */
    bool has_step_to_end; /* set only if the function has a step */
    int request_count;
    struct habit *habit;       /* that it keeps to; set only if the function reduces */
    uint64_t reduction;        /* its ticket; set with `habit` */
    void *requests;            /* a copy of the handles, since MPI resets those that complete */
    struct link *link;         /* set only in a call that disconnects */
    struct transfer *transfer; /* set only for ODDRANK_VALUES */
    struct route sending, receiving; /* each set only in a call that may do that */
    struct receive_buffer {
        word address, handle;
        struct datatype *type; /* may stand for another by the end of the call */
        int64_t count;
        bool is_dense; /* it is the `receiving.bytes` from `address` on */
    } into;            /* set with `receiving` */
};

/* Returns the function to forward to. It may lend a status, by changing `args`. */
void *call_begin(struct call *call, struct function *function, enum entry entry, word *args);

/* Returns `result`. */
int call_end(struct call *call, int result);

static inline bool call_has(const struct call *call, enum role role)
{
    return call->function->places[role] != 0;
}

/* 0 if the function has no such argument. */
static inline word call_word(const struct call *call, enum role role)
{
    return call->args[call->function->places[role]];
}

static inline int call_int(const struct call *call, enum role role)
{
    return (int)call_word(call, role);
}

static inline void *call_pointer(const struct call *call, enum role role)
{
    return (void *)call_word(call, role);
}

/* 0 if there is no such text. */
static inline uint64_t call_hash_text(const struct call *call, enum role role)
{
    const char *text = call_pointer(call, role);
    return text ? hash_add_bytes(0, text, strlen(text)) : 0;
}

static inline bool call_is(const struct call *call, enum trait trait)
{
    return call->function->traits & trait;
}

static inline bool call_is_flagged(const struct call *call, enum record_call_class flag)
{
    return call->function->callee.call_class & flag;
}

#endif
