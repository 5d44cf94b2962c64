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
    int32_t rank;
    bool has_no_result;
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
                                .ticket = stalest->ticket + SITE_LIMIT,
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

static inline uint32_t one_more(uint32_t count)
{
    return count + (count < UINT32_MAX);
}

/* `has` is the side's flag, or 0 if it could not be read. Returns whether it is as before. */
__attribute__((always_inline)) static inline bool
count_repeats(struct reducer *site, bool is_given, unsigned has, uint64_t digest, record_ticks now)
{
    struct record_reduction *entry = site->entry;
    uint64_t *before = is_given ? &site->given_digest : &site->taken_digest;
    unsigned flags = entry->flags;
    bool is_same = digest == *before && flags & has;
    *before = digest;
    if (is_given) {
        flags = (flags & ~RECORD_REDUCTION_HAS_INPUTS) | RECORD_REDUCTION_IS_PENDING;
        entry->same_inputs = is_same ? one_more(entry->same_inputs) : 0;
        if (!is_same)
            entry->inputs_since = now;
    } else {
        flags &= ~(RECORD_REDUCTION_HAS_RESULTS | RECORD_REDUCTION_IS_PENDING);
        entry->same_results = is_same ? one_more(entry->same_results) : 0;
    }
    entry->flags = (uint16_t)(flags | has);
    return is_same;
}

static inline unsigned flag_of(bool is_given)
{
    return is_given ? RECORD_REDUCTION_HAS_INPUTS : RECORD_REDUCTION_HAS_RESULTS;
}

__attribute__((noinline)) static bool keep_any(struct reducer *site, uintptr_t buffer,
                                               bool is_given, record_ticks now)
{
    if (!buffer ||
        !host_memory_holds(current_thread, buffer, site->places.span, site->must_touch, now))
        return count_repeats(site, is_given, 0, 0, now);
    double *kept = is_given ? site->entry->inputs : site->entry->results;
    uint64_t digest = 0;
    for (size_t i = 0, count = site->places.count; i < count; i++) {
        uint64_t bits = number_bits((const char *)buffer, site->places.at[i]);
        if (i < RECORD_REDUCED_NUMBERS)
            memcpy(&kept[i], &bits, sizeof bits);
        if (UNLIKELY(number_magnitude(bits) > site->worst))
            note_bad(site, bits, is_given);
        digest = i ? hash_add(digest, 0) ^ bits : bits;
    }
    return count_repeats(site, is_given, flag_of(is_given), digest, now);
}

/* Copies one side into the record. Returns whether it is as in the call before. Most are a single
 * local variable, which needs no further call. */
__attribute__((always_inline)) static inline bool keep(struct reducer *site, uintptr_t buffer,
                                                       bool is_given, record_ticks now)
{
    uint64_t bits;
    if (site->places.count != 1 || !host_stack_holds(current_thread, buffer, sizeof bits) ||
        !number_read_usual((const char *)buffer, site->places.at[0], &bits) ||
        number_magnitude(bits) > site->worst)
        return keep_any(site, buffer, is_given, now);
    memcpy(is_given ? site->entry->inputs : site->entry->results, &bits, sizeof bits);
    return count_repeats(site, is_given, flag_of(is_given), bits, now);
}

/* ---- Calls ---- */

static inline struct reducer **hint_for(record_ref path, uint64_t communicator)
{
    return &hints[map_home(path + communicator) % COUNT_OF(hints)];
}

__attribute__((always_inline)) static inline void enter(struct reducer *site, struct call *call,
                                                        const struct record_arguments *arguments,
                                                        enum record_operation operation)
{
    /* Without a root, the destination is RECORD_NOBODY. */
    bool is_root = arguments->destination < 0 || arguments->destination == site->rank;
    word taken = is_root ? call->args[2] : 0;
    word given = (void *)call->args[1] == MPI_IN_PLACE ? taken : call->args[1];
    site->given = given;
    site->taken = site->has_no_result ? 0 : taken;
    site->used = call->start;
    site->entry->operation = (uint8_t)operation;
    site->entry->position = arguments->position;
    call->reduction = site->ticket += SITE_LIMIT;
    if (LIKELY(!call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        keep(site, given, true, call->start);
}

__attribute__((noinline)) static void enter_anew(struct call *call,
                                                 const struct record_arguments *arguments,
                                                 const struct items *items,
                                                 enum record_operation operation)
{
    const struct record_communicator *members = call->communicator->entry;
    struct reducer *site = call_is(call, TRAIT_EACH) || members->remote_size
                               ? NULL
                               : prepare(call->site.path, arguments->communicator, items);
    if (!site)
        return;
    *hint_for(site->path, site->communicator) = site;
    site->rank = members->rank;
    site->has_no_result = call_is(call, TRAIT_EXCLUSIVE) && members->rank == 0;
    site->must_touch = members->size > 1 && !call_is(call, TRAIT_EXCLUSIVE);
    enter(site, call, arguments, operation);
}

void reduction_enter(struct call *call, const struct record_arguments *arguments,
                     const struct items *items, enum record_operation operation)
{
    call->reduction = 0;
    if (items->sum.items > MOST_NUMBERS || !items->type)
        return;
    struct reducer *site = *hint_for(call->site.path, arguments->communicator);
    if (LIKELY(site && site->path == call->site.path &&
               site->communicator == arguments->communicator && fits(site, items)))
        enter(site, call, arguments, operation);
    else
        enter_anew(call, arguments, items, operation);
}

void reduction_start(uint32_t ticket, record_ticks now)
{
    struct reducer *site = &reducers[ticket % SITE_LIMIT];
    if (site->ticket != ticket)
        return;
    site->used = now;
    keep(site, site->given, true, now);
}

bool reduction_finish(uint32_t ticket, record_ticks now)
{
    struct reducer *site = &reducers[ticket % SITE_LIMIT];
    return site->ticket == ticket && keep(site, site->taken, false, now);
}
