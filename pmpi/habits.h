/* The short way through reductions.c, for a solver's inner loop: a blocking reduction of one double
 * or int, with the same arguments as the call before on its path. Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_HABITS_H
#define ODDRANK_PMPI_HABITS_H

#include "plugin/record/format_reductions.h"
#include "plugin/runtime/spins.h"
#include "pmpi/numbers.h"
#include "pmpi/sides.h"

/* Some of its fields serve a site that has no habit too. */
struct habit {
    record_ticks until; /* the buffers can be read up to then; 0 if there is no habit */
    uint64_t communicator;
    record_ref path;
    uint32_t type_hash;
    word send, receive; /* the arguments */
    uint64_t bytes, choice;
    uintptr_t given, taken; /* 0 if this rank has no such buffer */
    struct record_reduction *entry;
    struct known_side *side;
    record_ticks used;
    uint64_t ticket;
    bool is_int;
};

extern struct habit *habit_hints[256];

/* Holds the one that a site is likely to have, or NULL. */
static inline struct habit **habit_hint(record_ref path, uint64_t communicator)
{
    return &habit_hints[map_home(path + communicator) % COUNT_OF(habit_hints)];
}

static inline uint64_t habit_choice(enum record_operation operation, int32_t root)
{
    return (uint64_t)operation << 32 | (uint32_t)root;
}

static inline uint32_t habit_one_more(uint32_t count)
{
    return count + (count < UINT32_MAX);
}

static inline bool habit_applies(const struct habit *habit, const struct call *call)
{
    return LIKELY(call->start < habit->until) && LIKELY(call->args[1] == habit->send) &&
           LIKELY(call->args[2] == habit->receive);
}

/* Notes the input of a call that keeps to it. False, with nothing changed, if that is new and not
 * finite. */
static inline bool habit_give(struct habit *habit, struct call *call, uint64_t position)
{
    struct record_reduction *entry = habit->entry;
    uint64_t bits = number_read_usual((const char *)habit->given, habit->is_int);
    if (bits == number_read_usual((const char *)entry->inputs, false)) {
        entry->same_inputs = habit_one_more(entry->same_inputs);
    } else if (LIKELY(number_is_finite(bits))) {
        memcpy(entry->inputs, &bits, sizeof bits);
        entry->same_inputs = 0;
        entry->inputs_since = call->start;
    } else {
        return false;
    }
    call->habit = habit;
    call->reduction = habit->ticket;
    habit->used = habit->side->used = call->start;
    entry->position = position;
    STORE(habit->side->entry->last, position);
    entry->flags |= RECORD_REDUCTION_IS_PENDING;
    return true;
}

/* In place of reduction_enter(). False, with nothing changed, unless habit_give() serves. */
static inline bool habit_enter(struct call *call, const struct record_arguments *arguments,
                               const struct items *items, uint64_t choice)
{
    struct habit *habit = *habit_hint(call->site.path, arguments->communicator);
    return LIKELY(habit && items->type && habit_applies(habit, call) &&
                  call->site.path == habit->path &&
                  arguments->communicator == habit->communicator &&
                  arguments->bytes == habit->bytes && choice == habit->choice &&
                  items->type->hash == habit->type_hash) &&
           habit_give(habit, call, arguments->position);
}

/* After such a call has succeeded. False, with nothing changed, if there is more to note. */
static inline bool habit_finish(const struct habit *habit)
{
    struct record_reduction *entry = habit->entry;
    uint64_t bits = number_read_usual((const char *)habit->taken, habit->is_int);
    if (bits == number_read_usual((const char *)entry->results, false)) {
        if (UNLIKELY(GLANCE(spin.is_watched)))
            return false;
        entry->same_results = habit_one_more(entry->same_results);
    } else if (LIKELY(number_is_finite(bits))) {
        memcpy(entry->results, &bits, sizeof bits);
        entry->same_results = 0;
    } else {
        return false;
    }
    entry->flags &= (uint16_t)~RECORD_REDUCTION_IS_PENDING;
    return true;
}

#endif
