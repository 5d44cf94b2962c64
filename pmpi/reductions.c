#include "pmpi/reductions.h"

#include "plugin/values/host_memory.h"
#include "pmpi/habits.h"

/* A NaN soon reaches every site, so only the earliest keep their room for good. */
enum { SITE_LIMIT = 32, LASTING_NANS = 8 };

/* A ticket's remainder by SITE_LIMIT is the place in this array. */
static struct reducer {
    struct habit habit;                  /* the first, so that it leads to the rest */
    uint64_t given_digest, taken_digest; /* of the numbers that are not kept */
    uint64_t worst;                      /* the magnitude up to which a number is no news */
    uint64_t type_key;
    int64_t count;
    int32_t rank;
    bool has_no_result;
    bool must_touch; /* MPI cannot do without the buffers */
    bool is_lasting;
    struct number_places places;
} reducers[SITE_LIMIT];

struct habit *habit_hints[256];

/* ---- The table ---- */

__attribute__((noinline, cold)) static struct reducer *search(record_ref path,
                                                              uint64_t communicator)
{
    static struct region_table table = {RECORD_REDUCTIONS, sizeof(struct record_reduction),
                                        REGION_BULK, 0};
    static uint32_t count;
    struct reducer *stalest = NULL;
    for (struct reducer *site = reducers; site < reducers + count; site++) {
        if (site->habit.path == path && site->habit.communicator == communicator)
            return site;
        if (!site->is_lasting && (!stalest || site->habit.used < stalest->habit.used))
            stalest = site;
    }
    if (count < SITE_LIMIT && (reducers[count].habit.entry = region_add(&table))) {
        stalest = &reducers[count];
        stalest->habit.ticket = count++;
    }
    if (!stalest)
        return NULL;
    struct record_reduction *entry = stalest->habit.entry;
    *stalest = (struct reducer){.habit = {.communicator = communicator,
                                          .path = path,
                                          .entry = entry,
                                          .ticket = stalest->habit.ticket + SITE_LIMIT},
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
    return site->type_key == items->type->key && site->habit.type_hash == items->type->hash &&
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
    site->habit.type_hash = items->type->hash;
    site->count = items->sum.items;
    site->places = places;
    struct record_reduction *entry = site->habit.entry;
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
    struct record_reduction *entry = site->habit.entry;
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

/* Copies one side into the record, if it can be read. Returns whether it is as before. */
__attribute__((always_inline)) static inline bool keep(struct reducer *site, bool is_given,
                                                       record_ticks now)
{
    struct record_reduction *entry = site->habit.entry;
    uintptr_t buffer = is_given ? site->habit.given : site->habit.taken;
    unsigned has = is_given ? RECORD_REDUCTION_HAS_INPUTS : RECORD_REDUCTION_HAS_RESULTS;
    double *kept = is_given ? entry->inputs : entry->results;
    uint64_t *before = is_given ? &site->given_digest : &site->taken_digest, digest = 0;
    bool is_read = buffer && host_memory_holds(current_thread, buffer, site->places.span,
                                               site->must_touch, now);
    bool is_same = is_read && entry->flags & has;
    for (size_t i = 0; is_read && i < site->places.count; i++) {
        uint64_t bits = number_bits((const char *)buffer, site->places.at[i]);
        if (i < RECORD_REDUCED_NUMBERS) {
            is_same &= bits == number_read_usual((const char *)&kept[i], false);
            memcpy(&kept[i], &bits, sizeof bits);
        } else {
            digest = hash_add(digest, bits);
        }
        if (UNLIKELY(number_magnitude(bits) > site->worst))
            note_bad(site, bits, is_given);
    }
    is_same &= digest == *before;
    *before = digest;
    uint32_t *repeats = is_given ? &entry->same_inputs : &entry->same_results;
    *repeats = is_same ? habit_one_more(*repeats) : 0;
    if (is_given && !is_same)
        entry->inputs_since = now;
    entry->flags = (uint16_t)((entry->flags & ~(has | RECORD_REDUCTION_IS_PENDING)) |
                              (is_read ? has : 0) | (is_given ? RECORD_REDUCTION_IS_PENDING : 0));
    return is_same;
}

/* After a blocking call that has succeeded. */
static void form_habit(struct reducer *site, const struct call *call)
{
    const unsigned both = RECORD_REDUCTION_HAS_INPUTS | RECORD_REDUCTION_HAS_RESULTS;
    struct habit *habit = &site->habit;
    if (site->places.count != 1 || !habit->side || habit->side->lease != &habit->until ||
        (habit->entry->flags & both) != both || !number_is_usual(site->places.at[0]))
        return;
    const struct record_arguments *arguments = &call->entry->arguments;
    /* Even alone, a rank must copy from one buffer to the other. */
    bool must_touch =
        site->must_touch || (habit->given != habit->taken && !call_is(call, TRAIT_EXCLUSIVE));
    record_ticks given = host_memory_lasts_until(habit->given, site->places.span, must_touch);
    record_ticks taken = host_memory_lasts_until(habit->taken, site->places.span, must_touch);
    habit->until = MINIMUM(given, taken);
    habit->send = call->args[1];
    habit->receive = call->args[2];
    habit->bytes = arguments->bytes;
    habit->choice = habit_choice(habit->entry->operation, arguments->destination);
    habit->is_int = !site->places.has_reals;
}

/* ---- Calls ---- */

__attribute__((noinline)) static struct reducer *find_anew(const struct call *call,
                                                           const struct record_arguments *arguments,
                                                           const struct items *items)
{
    const struct record_communicator *members = call->communicator->entry;
    struct reducer *site =
        members->remote_size ? NULL : prepare(call->site.path, arguments->communicator, items);
    if (!site)
        return NULL;
    site->rank = members->rank;
    site->has_no_result = call_is(call, TRAIT_EXCLUSIVE) && members->rank == 0;
    site->must_touch = members->size > 1 && !call_is(call, TRAIT_EXCLUSIVE);
    *habit_hint(call->site.path, arguments->communicator) = &site->habit;
    return site;
}

void reduction_enter(struct call *call, const struct record_arguments *arguments,
                     struct items *items, enum record_operation operation)
{
    struct known_side *side = sides_note(call, arguments, items);
    call->habit = NULL;
    call->reduction = 0;
    if (items->sum.items > MOST_NUMBERS || !items->type)
        return;
    struct reducer *site = (struct reducer *)*habit_hint(call->site.path, arguments->communicator);
    if (UNLIKELY(!site || site->habit.path != call->site.path ||
                 site->habit.communicator != arguments->communicator || !fits(site, items)) &&
        !(site = find_anew(call, arguments, items)))
        return;
    struct habit *habit = &site->habit;
    habit->until = 0;
    if ((habit->side = side))
        side->lease = &habit->until;
    /* Without a root, the destination is RECORD_NOBODY. */
    bool is_root = arguments->destination < 0 || arguments->destination == site->rank;
    word taken = is_root ? call->args[2] : 0;
    habit->given = (void *)call->args[1] == MPI_IN_PLACE ? taken : call->args[1];
    habit->taken = site->has_no_result ? 0 : taken;
    habit->used = call->start;
    habit->entry->operation = (uint8_t)operation;
    habit->entry->position = arguments->position;
    call->reduction = site->habit.ticket += SITE_LIMIT;
    if (LIKELY(!call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        keep(site, true, call->start);
}

static struct reducer *holder_of(uint64_t ticket)
{
    struct reducer *site = &reducers[ticket % SITE_LIMIT];
    return ticket && site->habit.ticket == ticket ? site : NULL;
}

void reduction_start(uint64_t ticket, record_ticks now)
{
    struct reducer *site = holder_of(ticket);
    if (!site)
        return;
    site->habit.used = now;
    keep(site, true, now);
}

void reduction_complete(uint64_t ticket, record_ticks now)
{
    struct reducer *site = holder_of(ticket);
    if (site)
        keep(site, false, now);
}

bool reduction_finish(const struct call *call)
{
    struct reducer *site = holder_of(call->reduction);
    if (!site || (call->habit && habit_finish(call->habit)))
        return false;
    bool is_same = keep(site, false, call->start);
    form_habit(site, call);
    return is_same;
}
