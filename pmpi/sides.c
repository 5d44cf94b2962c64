#include "pmpi/sides.h"

enum { SIDE_LIMIT = RECORD_SIDE_LIMIT };

struct known_side *side_hints[1 << SIDE_HINT_BITS][2];

static struct known_side sides[SIDE_LIMIT];
static size_t side_count;
static struct region_table table = {RECORD_SIGNATURES, sizeof(struct record_side), REGION_ESSENTIAL,
                                    0};

struct known_side *side_search(uint64_t key, const struct call *call, const struct datatype *type,
                               uint32_t flags)
{
    struct known_side *side = sides;
    for (size_t i = 0; i < side_count; i++) {
        if (sides[i].key == key)
            return &sides[i];
        if (sides[i].used < side->used)
            side = &sides[i];
    }
    if (side_count < SIDE_LIMIT) {
        if (!(sides[side_count].entry = region_add(&table)))
            return NULL;
        side = &sides[side_count++];
    }
    side->key = key;
    if (side->lease)
        *side->lease = 0;
    side->lease = NULL;
    struct record_side *entry = side->entry;
    STORE(entry->flags, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *entry = (struct record_side){.path = call->site.path,
                                  .communicator = call->entry->arguments.communicator,
                                  .first = call->entry->arguments.position,
                                  .signature = type->signature};
    /* Not region_publish(), which would make readers of a live record start again. */
    STORE(entry->flags, flags);
    return side;
}

struct items sides_measure_own(const struct call *call, bool has_other)
{
    const struct record_communicator *entry = call->communicator->entry;
    bool is_in_place = call_pointer(call, ROLE_BUFFER) == MPI_IN_PLACE && has_other;
    struct side side = is_in_place ? other_side : own_side;
    return call_is(call, TRAIT_EACH) ? amount_items(call, side, 0, entry->size)
                                     : amount_items(call, side, entry->rank, entry->rank + 1);
}
