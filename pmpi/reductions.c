#include "pmpi/reductions.h"

#include "plugin/record/format_reductions.h"
#include "plugin/values/host_memory.h"
#include "pmpi/numbers.h"

/* A NaN soon reaches every site, so only the earliest keep their room for good. */
enum { SITE_LIMIT = 32, LASTING_NANS = 8 };

static struct reducer {
    struct record_reduction *entry;
    uint64_t communicator;
    record_ref path;
    uint32_t ticket; /* its remainder by SITE_LIMIT is the place in this array */
    record_ticks used;
    uintptr_t given, taken; /* 0 if this rank has no such buffer */
    uint64_t given_digest, taken_digest;
    uint64_t worst; /* the magnitude up to which a number is no news */
    uint64_t type_key;
    uint32_t type_hash;
    int64_t count;
    bool must_touch; /* MPI cannot do without the buffers */
    bool is_lasting;
    struct number_places places;
} reducers[SITE_LIMIT], *hints[256];

/* ---- The table ---- */

__attribute__((noinline, cold)) static struct reducer *search(record_ref path,
                                                              uint64_t communicator)
{
    static struct region_table table = {RECORD_REDUCTIONS, sizeof(struct record_reduction),
                                        REGION_BULK, 0};
    static uint32_t count;
    struct reducer *stalest = NULL;
    for (struct reducer *site = reducers; site < reducers + count; site++) {
        if (site->path == path && site->communicator == communicator)
            return site;
        if (!site->is_lasting && (!stalest || site->used < stalest->used))
            stalest = site;
    }
    if (count < SITE_LIMIT && (reducers[count].entry = region_add(&table))) {
        stalest = &reducers[count];
        stalest->ticket = count++;
    }
    if (!stalest)
        return NULL;
    struct record_reduction *entry = stalest->entry;
    *stalest = (struct reducer){.entry = entry,
                                .communicator = communicator,
                                .path = path,
                                .ticket = stalest->ticket,
                                .worst = NUMBER_INFINITY - 1};
    STORE(entry->path, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *entry = (struct record_reduction){.communicator = communicator};
    /* Not region_publish(), which would make readers of a live record start again. */
    STORE(entry->path, path);
    return stalest;
}

static inline bool fits(const struct reducer *site, const struct items *items)
{
    return site->type_key == items->type->key && site->type_hash == items->type->hash &&
           site->count == items->sum.items;
}

/* The site's room, set up for those items; NULL if they are not a few numbers. */
__attribute__((noinline, cold)) static struct reducer *
prepare(record_ref path, uint64_t communicator, const struct items *items)
{
    struct number_places places = numbers_find(items->type, items->sum.items);
    struct reducer *site = places.count && path ? search(path, communicator) : NULL;
    if (!site || fits(site, items))
        return site;
    site->type_key = items->type->key;
    site->type_hash = items->type->hash;
    site->count = items->sum.items;
    site->places = places;
    struct record_reduction *entry = site->entry;
    entry->flags = (entry->flags & RECORD_REDUCTION_GAVE_BAD) |
                   (places.has_reals ? RECORD_REDUCTION_IS_REAL : 0) |
                   (places.count > RECORD_REDUCED_NUMBERS ? RECORD_REDUCTION_IS_CUT : 0);
    entry->count = MINIMUM(places.count, RECORD_REDUCED_NUMBERS);
    return site;
}

/* ---- The numbers ---- */

__attribute__((noinline, cold)) static void note_bad(struct reducer *site, uint64_t bits,
                                                     bool is_given)
{
    static int lasting;
    struct record_reduction *entry = site->entry;
    bool is_nan = number_magnitude(bits) > NUMBER_INFINITY;
    site->worst = is_nan ? UINT64_MAX : NUMBER_INFINITY;
    site->is_lasting = is_nan && lasting < LASTING_NANS;
    lasting += site->is_lasting;
    STORE(entry->bad_position, 0);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->flags &= (uint16_t)~RECORD_REDUCTION_GAVE_BAD;
    entry->flags |= is_given ? RECORD_REDUCTION_GAVE_BAD : 0;
    entry->bad_when = arch_ticks();
    memcpy(&entry->bad_number, &bits, sizeof bits);
    STORE(entry->bad_position, entry->position);
}

/* Copies one side into the record. Returns whether it was as in the call before. */
__attribute__((always_inline)) static inline bool keep(struct reducer *site, bool is_given,
                                                       record_ticks now)
{
    struct record_reduction *entry = site->entry;
    const uint16_t has = is_given ? RECORD_REDUCTION_HAS_INPUTS : RECORD_REDUCTION_HAS_RESULTS;
    uintptr_t buffer = is_given ? site->given : site->taken;
    if (!buffer ||
        !host_memory_holds(current_thread, buffer, site->places.span, site->must_touch, now)) {
        entry->flags &= (uint16_t)~has;
        return false;
    }
    uint64_t digest = 0, *before = is_given ? &site->given_digest : &site->taken_digest;
    for (size_t i = 0, count = site->places.count; i < count; i++) {
        uint64_t bits = number_bits((const char *)buffer, site->places.at[i]);
        if (i < RECORD_REDUCED_NUMBERS)
            memcpy(is_given ? &entry->inputs[i] : &entry->results[i], &bits, sizeof bits);
        if (UNLIKELY(number_magnitude(bits) > site->worst))
            note_bad(site, bits, is_given);
        digest = i ? hash_add(digest, 0) ^ bits : bits;
    }
    bool is_same = digest == *before && entry->flags & has;
    *before = digest;
    entry->flags |= has;
    return is_same;
}

static inline uint32_t one_more(uint32_t count)
{
    return count + (count < UINT32_MAX);
}

__attribute__((always_inline)) static inline void start(struct reducer *site, record_ticks now)
{
    struct record_reduction *entry = site->entry;
    site->used = now;
    entry->flags |= RECORD_REDUCTION_IS_PENDING;
    if (keep(site, true, now)) {
        entry->same_inputs = one_more(entry->same_inputs);
    } else {
        entry->same_inputs = 0;
        entry->inputs_since = now;
    }
}

/* ---- Calls ---- */

uint32_t reduction_enter(const struct call *call, const struct record_arguments *arguments,
                         const struct items *items, enum record_operation operation)
{
    const struct record_communicator *members = call->communicator->entry;
    if (items->sum.items > MOST_NUMBERS || !items->type || call_is(call, TRAIT_EACH) ||
        members->remote_size)
        return 0;
    record_ref path = call->site.path;
    struct reducer **hint = &hints[map_home(path + arguments->communicator) % COUNT_OF(hints)];
    struct reducer *site = *hint;
    if (UNLIKELY(!site || site->path != path || site->communicator != arguments->communicator ||
                 !fits(site, items))) {
        if (!(site = prepare(path, arguments->communicator, items)))
            return 0;
        *hint = site;
    }
    bool is_exclusive = call_is(call, TRAIT_EXCLUSIVE);
    bool is_root = !call_has(call, ROLE_ROOT) || arguments->destination == members->rank;
    word taken = is_root ? call->args[2] : 0;
    site->given = (void *)call->args[1] == MPI_IN_PLACE ? taken : call->args[1];
    site->taken = is_exclusive && !members->rank ? 0 : taken;
    site->must_touch = members->size > 1 && !is_exclusive;
    site->entry->operation = (uint8_t)operation;
    site->entry->position = arguments->position;
    if (UNLIKELY(call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        site->used = call->start;
    else
        start(site, call->start);
    return site->ticket += SITE_LIMIT;
}

void reduction_start(uint32_t ticket, record_ticks now)
{
    struct reducer *site = &reducers[ticket % SITE_LIMIT];
    if (site->ticket == ticket)
        start(site, now);
}

bool reduction_finish(uint32_t ticket, record_ticks now)
{
    struct reducer *site = &reducers[ticket % SITE_LIMIT];
    if (site->ticket != ticket)
        return false;
    struct record_reduction *entry = site->entry;
    entry->same_results = keep(site, false, now) ? one_more(entry->same_results) : 0;
    entry->flags &= (uint16_t)~RECORD_REDUCTION_IS_PENDING;
    return entry->same_results != 0;
}
