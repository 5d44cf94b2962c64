#include "pmpi/buffers.h"

#include <string.h>

#include "pmpi/amounts.h"

enum { REGISTERED_LIMIT = 64 };

/* Memory that MPI may touch in later calls. It is never given up, and what does not fit widens the
 * last range: that can hide waste, but not invent any. */
static struct registered {
    size_t count;
    struct range {
        uintptr_t start;
        uintptr_t end;
    } ranges[REGISTERED_LIMIT];
} of_requests, of_windows;

static void keep(struct registered *registered, uintptr_t start, uintptr_t end)
{
    library_lock();
    size_t i = 0;
    while (i < registered->count && i < REGISTERED_LIMIT - 1 &&
           (end < registered->ranges[i].start || start > registered->ranges[i].end))
        i++;
    struct range *range = &registered->ranges[i];
    if (i == registered->count)
        *range = (struct range){start, end};
    range->start = MINIMUM(start, range->start);
    range->end = end > range->end ? end : range->end;
    registered->count += i == registered->count;
    library_unlock();
}

static void tell(uintptr_t start, uintptr_t end, unsigned how)
{
    handover_tell((const void *)start, end - start, how & HANDOVER_READ);
    handover_tell((const void *)start, end - start, how & HANDOVER_FILLED);
}

static void tell_of_registered(const struct registered *registered)
{
    library_lock();
    for (size_t i = 0; i < registered->count; i++)
        tell(registered->ranges[i].start, registered->ranges[i].end,
             HANDOVER_READ | HANDOVER_FILLED);
    library_unlock();
}

/* `count` items from item `first` on, with the gaps of their type. */
static void hand_over(const struct call *call, word buffer, int64_t first, int64_t count,
                      MPI_Datatype type, unsigned how)
{
    MPI_Count unused, stride = 0, lowest = 0, extent = 0;
    if (count <= 0 || !library_is_type(type) || !(how & handover_interest) ||
        mpi.Type_get_extent_x(type, &unused, &stride) != MPI_SUCCESS ||
        mpi.Type_get_true_extent_x(type, &lowest, &extent) != MPI_SUCCESS)
        return;
    uintptr_t one = buffer + (uintptr_t)lowest + (uintptr_t)first * (uintptr_t)stride;
    uintptr_t last = one + (uintptr_t)(count - 1) * (uintptr_t)stride;
    uintptr_t start = MINIMUM(one, last), end = (one > last ? one : last) + (uintptr_t)extent;
    if (call_is_flagged(call, RECORD_CALL_PERSISTENT))
        keep(&of_requests, start, end);
    else
        tell(start, end, how);
}

static unsigned place_of(const struct call *call, enum role role)
{
    return call->function->places[role];
}

static void hand_over_blocks(const struct call *call, const struct side *side, word buffer,
                             int blocks, unsigned how)
{
    MPI_Datatype type = (MPI_Datatype)call_word(call, side->type);
    const MPI_Datatype *types = call_pointer(call, side->types);
    if (call_has(call, side->count)) {
        hand_over(call, buffer, 0, amount_count(call, side->count) * blocks, type, how);
        return;
    }
    /* Displacements follow the counts, but in reductions, whose blocks follow each other. */
    word counts = call_word(call, side->counts);
    word places = call_has(call, ROLE_OPERATION) ? 0 : call->args[place_of(call, side->counts) + 1];
    bool is_large = call_is(call, TRAIT_LARGE);
    bool has_large_places = is_large || (types && call_is_flagged(call, RECORD_CALL_NEIGHBOURS));
    int64_t next = 0;
    for (int i = 0; counts && i < blocks; i++) {
        int64_t count = amount_entry(counts, i, is_large);
        int64_t place = places ? amount_entry(places, i, has_large_places) : next;
        if (types)
            hand_over(call, buffer + (word)place, 0, count, types[i], how);
        else
            hand_over(call, buffer, place, count, type, how);
        next += count;
    }
}

static word buffer_of(const struct call *call, const struct side *side)
{
    return call->args[place_of(call, call_has(call, side->count) ? side->count : side->counts) - 1];
}

static void hand_over_collective(const struct call *call)
{
    const unsigned both = HANDOVER_READ | HANDOVER_FILLED;
    const struct record_communicator *entry = call->communicator->entry;
    const int root = call_int(call, ROLE_ROOT);
    if (root == MPI_PROC_NULL)
        return;
    bool is_root = root == MPI_ROOT || (!entry->remote_size && root == entry->rank);
    int peers = call_is_flagged(call, RECORD_CALL_NEIGHBOURS)
                    ? communicator_out_degree(call->communicator)
                : entry->remote_size && !call_has(call, ROLE_OPERATION) ? entry->remote_size
                                                                        : entry->size;
    int blocks = call_is(call, TRAIT_EACH) ? peers : 1;
    if (call_has(call, ROLE_OPERATION)) {
        bool is_in_place = (void *)call->args[1] == MPI_IN_PLACE;
        if (root != MPI_ROOT)
            hand_over_blocks(call, &own_side, call->args[is_in_place ? 2 : 1], blocks,
                             HANDOVER_READ);
        if (is_root || !call_has(call, ROLE_ROOT))
            hand_over_blocks(call, &own_side, call->args[2], is_in_place ? blocks : 1,
                             HANDOVER_FILLED);
    } else if (!call_has(call, ROLE_BUFFER)) {
        bool sends = is_root || !call_has(call, ROLE_ROOT);
        hand_over_blocks(call, &own_side, call->args[1], blocks,
                         sends ? HANDOVER_READ : HANDOVER_FILLED);
    } else {
        bool scatters = place_of(call, ROLE_BUFFER) != 1;
        bool is_in_place = call_pointer(call, ROLE_BUFFER) == MPI_IN_PLACE;
        if (!is_in_place && root != MPI_ROOT)
            hand_over_blocks(call, &own_side, buffer_of(call, &own_side), blocks,
                             scatters ? HANDOVER_FILLED : HANDOVER_READ);
        if (is_root || !call_has(call, ROLE_ROOT))
            hand_over_blocks(call, &other_side, buffer_of(call, &other_side), peers,
                             scatters      ? HANDOVER_READ
                             : is_in_place ? both
                                           : HANDOVER_FILLED);
    }
}

static void hand_over_single(const struct call *call)
{
    const char *name = call->function->callee.name;
    const enum record_call_class class = function_class(call->function);
    int64_t count = call_has(call, ROLE_COUNT) ? amount_count(call, ROLE_COUNT) : 1;
    if (call_has(call, ROLE_PARTITIONS))
        count *= call_int(call, ROLE_PARTITIONS);
    bool fills = class == RECORD_CALL_RECEIVE ||
                 (call_has(call, ROLE_FILE) && strstr(name, "read")) ||
                 strcmp(name, "MPI_Get") == 0 || strcmp(name, "MPI_Rget") == 0;
    bool replaces = class == RECORD_CALL_SEND_RECEIVE && strstr(name, "replace");
    hand_over(call, call->args[call_has(call, ROLE_FILE) ? place_of(call, ROLE_COUNT) - 1 : 1], 0,
              count, (MPI_Datatype)call_word(call, ROLE_TYPE),
              (fills ? 0 : HANDOVER_READ) | (fills || replaces ? HANDOVER_FILLED : 0));
    if (class == RECORD_CALL_SEND_RECEIVE && !replaces) {
        const word *received = &call->args[place_of(call, ROLE_SEND_TAG) + 1];
        hand_over(call, received[0], 0,
                  call_is(call, TRAIT_LARGE) ? (int64_t)received[1] : (int)received[1],
                  (MPI_Datatype)received[2], HANDOVER_FILLED);
    }
}

void buffers_begin(const struct call *call)
{
    if (function_class(call->function) == RECORD_CALL_START)
        tell_of_registered(&of_requests);
    if (LOAD(of_windows.count))
        tell_of_registered(&of_windows);
    if (!call_has(call, ROLE_TYPE) && !call_has(call, ROLE_TYPES))
        return;
    if (function_class(call->function) != RECORD_CALL_COLLECTIVE || call_has(call, ROLE_FILE))
        hand_over_single(call);
    else if (call->communicator)
        hand_over_collective(call);
}

void buffers_end(const struct call *call)
{
    const unsigned window = place_of(call, ROLE_NEW_WINDOW);
    const char *name = call->function->callee.name;
    if (!window || strstr(name, "dynamic"))
        return;
    bool allocates = strstr(name, "allocate");
    uintptr_t start = allocates ? *(const uintptr_t *)call->args[window - 1] : call->args[1];
    keep(&of_windows, start, start + call->args[allocates ? 1 : 2]);
}
