/* The types and sizes that collectives send and receive, for comparing them between members. */
#ifndef ODDRANK_PMPI_SIDES_H
#define ODDRANK_PMPI_SIDES_H

#include "pmpi/amounts.h"

enum { SIDE_HINT_BITS = 8 };

struct known_side {
    uint64_t key;
    record_ticks used;
    struct record_side *entry;
    record_ticks *lease; /* if not NULL, it is zeroed when the room goes to another side */
};

/* The two sides that a call is likely to name. */
extern struct known_side *side_hints[1 << SIDE_HINT_BITS][2];

/* The one with that key, which may have to be made. NULL if the record is full. */
__attribute__((cold)) struct known_side *side_search(uint64_t key, const struct call *call,
                                                     const struct datatype *type, uint32_t flags);

/* For a call that MPI will refuse, whose own data may have been measured on the wrong side or not
 * at all. */
__attribute__((cold)) struct items sides_measure_own(const struct call *call, bool has_other);

static inline struct known_side *side_store(const struct call *call,
                                            const struct record_arguments *arguments,
                                            uint32_t flags, const struct items *items,
                                            struct known_side **hint)
{
    const struct datatype *type = items->type;
    if (!items->is_of_counts)
        flags &= ~(uint32_t)RECORD_BY_PEER;
    uint64_t key =
        (((uint64_t)type->hash << 32 | call->site.path) * UINT64_C(0x9e3779b97f4a7c15) + flags) ^
        arguments->communicator;
    struct known_side *side = *hint;
    if (UNLIKELY(!side || side->key != key) &&
        !(*hint = side = side_search(key, call, type, flags)))
        return NULL;
    side->used = call->start;
    struct record_side *entry = side->entry;
    STORE(entry->last, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->bytes = (uint64_t)items->sum.items * type->size;
    for (int i = 0; flags & RECORD_BY_PEER && i < 2; i++)
        entry->moments[i] = items->sum.weights[i] * (uint32_t)type->size;
    STORE(entry->last, arguments->position);
    return side;
}

/* For a call with one datatype a side, once it has its position. `measured` is this rank's own
 * data, or has no type. Returns the side of that, or NULL. The caller holds library_lock(). */
static inline struct known_side *sides_note(const struct call *call,
                                            const struct record_arguments *arguments,
                                            struct items *measured)
{
    const struct record_communicator *entry = call->communicator->entry;
    if (entry->kind != RECORD_INTRACOMMUNICATOR || call_is_flagged(call, RECORD_CALL_NEIGHBOURS))
        return NULL;
    bool is_root = arguments->destination == entry->rank;
    bool has_other = call_has(call, ROLE_OTHER_TYPE) && (is_root || !call_has(call, ROLE_ROOT));
    if (UNLIKELY(!measured->type ||
                 (!has_other && call_pointer(call, ROLE_BUFFER) == MPI_IN_PLACE)))
        *measured = sides_measure_own(call, has_other);
    /* The other side is that of the root's many blocks, which come first in a scatter. */
    const uint8_t *places = call_shape(call)->places;
    uint32_t own = call_has(call, ROLE_OPERATION)     ? RECORD_SENDS | RECORD_RECEIVES
                   : !call_has(call, ROLE_OTHER_TYPE) ? (is_root ? RECORD_SENDS : RECORD_RECEIVES)
                   : places[ROLE_OTHER_TYPE] < places[ROLE_TYPE] ? RECORD_RECEIVES
                                                                 : RECORD_SENDS;
    /* By the type's address, so that the processor need not wait for its contents. */
    size_t home =
        map_home(call->site.path + (uintptr_t)measured->type + arguments->communicator) + own;
    struct known_side **hint = side_hints[home % COUNT_OF(side_hints)];
    struct known_side *side =
        side_store(call, arguments, own | (call_is(call, TRAIT_EACH) ? RECORD_BY_PEER : 0),
                   measured, &hint[0]);
    if (has_other) {
        struct items other = amount_items(call, other_side, 0, entry->size);
        side_store(call, arguments, (own ^ (RECORD_SENDS | RECORD_RECEIVES)) | RECORD_BY_PEER,
                   &other, &hint[1]);
    }
    return side;
}

#endif
