/* Each communicator's history of collectives, which all its members should share.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_COLLECTIVES_H
#define ODDRANK_PMPI_COLLECTIVES_H

#include "pmpi/habits.h"
#include "pmpi/handles.h"
#include "pmpi/hdf5.h"
#include "pmpi/lifetime.h"
#include "pmpi/reductions.h"
#include "pmpi/sides.h"

/* ---- How much data a collective names ---- */

struct collective_amount {
    uint64_t bytes;
    uint64_t agreed_bytes; /* or RECORD_SIZES_DIFFER */
    struct items items;    /* that make up `bytes`; without a type if there is not just one */
};

uint64_t collective_typed_bytes(const struct call *call, word counts, const MPI_Datatype *types,
                                int first, int end);

static inline int count_peers(const struct call *call)
{
    const struct record_communicator *entry = call->communicator->entry;
    if (UNLIKELY(call_is_flagged(call, RECORD_CALL_NEIGHBOURS)))
        return communicator_out_degree(call->communicator);
    return entry->remote_size && !call_has(call, ROLE_OPERATION) ? entry->remote_size : entry->size;
}

/* On an intercommunicator, the root's group has no block of its own. */
static inline bool has_block(const struct call *call)
{
    int root = call_int(call, ROLE_ROOT);
    return root != MPI_PROC_NULL && (root != MPI_ROOT || !call_has(call, ROLE_OTHER_TYPE));
}

static inline void measure_side(const struct call *call, struct side side,
                                struct collective_amount *amount)
{
    const struct record_communicator *entry = call->communicator ? call->communicator->entry : NULL;
    int blocks = entry && call_is(call, TRAIT_EACH) ? count_peers(call) : 1;
    if (call_has(call, side.count)) {
        int64_t count = amount_count(call, side.count);
        amount->items =
            (struct items){.type = datatype_of(count, (MPI_Datatype)call_word(call, side.type)),
                           .sum.items = count};
        uint64_t block = (uint64_t)count * amount->items.type->size;
        amount->bytes = block * (uint64_t)blocks;
        if (entry && !entry->remote_size && call_is(call, TRAIT_AGREES))
            amount->agreed_bytes = block;
    } else if (entry && call_word(call, side.counts)) {
        int first = call_is(call, TRAIT_EACH) ? 0 : entry->rank;
        if (UNLIKELY(call_has(call, side.types))) {
            amount->bytes =
                collective_typed_bytes(call, call_word(call, side.counts),
                                       call_pointer(call, side.types), first, first + blocks);
        } else {
            amount->items = amount_items(call, side, first, first + blocks);
            amount->bytes = (uint64_t)amount->items.sum.items * amount->items.type->size;
        }
    }
}

static inline void amount_of_collective(const struct call *call, struct collective_amount *amount)
{
    *amount = (struct collective_amount){.agreed_bytes = RECORD_SIZES_DIFFER};
    if (UNLIKELY(!has_block(call)))
        return;
    if (call_pointer(call, ROLE_BUFFER) == MPI_IN_PLACE)
        measure_side(call, other_side, amount);
    else
        measure_side(call, own_side, amount);
}

/* ---- The history ---- */

static inline enum record_operation collective_operation(const struct call *call)
{
    if (!call_has(call, ROLE_OPERATION))
        return RECORD_OP_NONE;
    enum record_operation operation = RECORD_OP_SUM;
    while (operation < RECORD_OP_OTHER &&
           mpi.operations[operation] != (MPI_Op)call_word(call, ROLE_OPERATION))
        operation++;
    return operation;
}

static inline uint64_t name_hash(struct function *function)
{
    if (UNLIKELY(!function->name_hash))
        function->name_hash =
            hash_add_bytes(0, function->callee.name, strlen(function->callee.name));
    return function->name_hash;
}

void collective_add_checkpoint(struct communicator *communicator, uint64_t position, uint64_t hash);

__attribute__((cold)) void collective_describe_further(const struct call *call,
                                                       struct record_arguments *arguments);

/* Gives it the next position, and its hash. */
static inline void collective_append(struct communicator *communicator, struct function *function,
                                     struct record_collective collective)
{
    struct record_communicator *entry = communicator->entry;
    uint64_t hash = entry->recent[entry->entered % RECORD_RECENT_COLLECTIVES].hash;
    hash =
        hash_add(hash ^ name_hash(function), habit_choice(collective.operation, collective.root));
    collective.hash = hash_add(hash, collective.agreed_bytes);
    uint64_t position = entry->entered + 1;
    entry->recent[position % RECORD_RECENT_COLLECTIVES] = collective;
    STORE(entry->entered, position);
    if (UNLIKELY((position & (communicator->checkpoint_stride - 1)) == 0))
        collective_add_checkpoint(communicator, position, collective.hash);
}

static inline void add_to_history(struct call *call, struct record_arguments *arguments)
{
    struct collective_amount amount;
    amount_of_collective(call, &amount);
    arguments->bytes = amount.bytes;
    if (call_has(call, ROLE_ROOT) && call_int(call, ROLE_ROOT) >= 0)
        arguments->destination = call_int(call, ROLE_ROOT);
    struct communicator *communicator = call->communicator;
    if (UNLIKELY(!communicator) || call_is(call, TRAIT_SUBGROUP)) {
        call->habit = NULL;
        call->reduction = 0;
        return;
    }
    /* Ranks need not have the same sessions, and meet only when they leave MPI. */
    if (UNLIKELY(call_has(call, ROLE_SESSION)) && !lifetime_is_last_use())
        return;

    struct record_communicator *entry = communicator->entry;
    /* The two sides of an intercommunicator name a root differently, and may not all name an
     * operation. */
    struct record_collective collective = {
        .path = call->site.path,
        .root = entry->remote_size ? RECORD_NOBODY : arguments->destination,
        .operation = entry->remote_size ? RECORD_OP_NONE : collective_operation(call),
        .agreed_bytes = amount.agreed_bytes};
    uint64_t choice = habit_choice(collective.operation, collective.root);
    arguments->position = entry->entered + 1;
    if (UNLIKELY(entry->remote_size || call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        collective_describe_further(call, arguments);
    collective_append(communicator, call->function, collective);
    if (!call_has(call, ROLE_TYPE))
        return;
    if (call_is(call, TRAIT_REDUCES) && LIKELY(habit_enter(call, arguments, &amount.items, choice)))
        return;
    struct items items = amount.items; /* so that `amount` can stay in registers */
    if (call_is(call, TRAIT_REDUCES))
        reduction_enter(call, arguments, &items, collective.operation);
    else
        sides_note(call, arguments, &items);
}

/* Finds call->communicator, adds the call to its history, and completes its arguments. */
static inline void collective_enter(struct call *call, struct record_arguments *arguments)
{
    bool is_finalize = call_class(call) == RECORD_CALL_FINALIZE;
    call->communicator = is_finalize ? world_communicator : communicator_of(call);
    if (LIKELY(call->communicator))
        arguments->communicator = call->communicator->entry->id;
    add_to_history(call, arguments);
    /* Now, since another thread may be given the same handle before this call returns. */
    if (UNLIKELY(call_is(call, TRAIT_FREES))) {
        handles_note_freed(call);
        communicator_forget(call);
        if (call_has(call, ROLE_FILE))
            hdf5_note_close();
    }
}

#endif
