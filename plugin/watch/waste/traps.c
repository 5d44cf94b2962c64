#include "plugin/watch/waste/traps.h"

#include <string.h>

#include "plugin/support/peek.h"
#include "plugin/watch/handover.h"
#include "plugin/watch/waste/arrays.h"
#include "plugin/watch/x86/culprit.h"

/* Other work may hold a register for a while, so all are tried again after RETRY_SAMPLES. */
enum { RETRY_SAMPLES = 256, STORES_BETWEEN_LOADS = 16 };

/* A thread that has gone to sleep must not keep a register for what it has foreseen. */
#define FORESIGHT_NS (20 * NS_PER_MS)

struct trap {
    struct sampled_thread *thread;
    struct watcher *watcher;
    ucontext_t *context;
    const siginfo_t *info; /* NULL in a sample, which may have overtaken a trap's signal */
    uint64_t arrival_ns;
};

/* The processor cannot watch for loads alone. */
static bool arm(struct watch *watch)
{
    unsigned awaited = watch->state == WATCH_EXPECTING ? waste_mode.sampled_direction
                                                       : waste_mode.deciding_directions;
    return watchpoint_arm(watch_point(watch), watch->address, 1, awaited & ACCESS_LOADS);
}

/* The first access has happened. The next call at its frame's depth writes the guarded slot. */
static bool begin_waiting(struct watch *watch)
{
    struct element *element = &watch->element;
    watch->state = WATCH_WAITING;
    watch->traps_to_ignore = STORES_BETWEEN_LOADS;
    if (waste_mode.kind != WATCH_DEAD_STORES) {
        uint8_t now[ACCESS_WORD];
        if (!peek(now, element->address, element->size))
            return false;
        /* An instruction that loads may store too. */
        bool is_foreseen =
            waste_mode.kind == WATCH_SILENT_LOADS && watch->first.flags & ACCESS_HAS_VALUE;
        if (!is_foreseen)
            memcpy(element->value, now, sizeof now);
        memcpy(watch->latest, now, sizeof now);
    }
    return arm(watch) &&
           (!watch->partner ||
            watchpoint_arm(watch_point(watch->partner), watch->return_slot, ACCESS_WORD, false));
}

bool traps_await(struct watch *watch, bool has_happened)
{
    return has_happened ? begin_waiting(watch) : arm(watch);
}

static bool on_expected_trap(const struct trap *trap, struct watch *watch)
{
    struct lookahead *look = &trap->watcher->look;
    if (look->has_masks && culprit_was_masked_off(look, trap->context, watch->address))
        return arm(watch);
    if (watch->traps_to_ignore) {
        watch->traps_to_ignore--;
        return arm(watch);
    }
    const struct access *first = &watch->first;
    uintptr_t ip = arch_registers(trap->context).ip;
    bool is_within = first->flags & ACCESS_REPEATS && ip == first->instruction;
    if (!is_within && ip != first->instruction + first->length)
        return false;
    /* The rest of the element is yet to be stored. */
    const struct element foreseen = watch->element;
    bool is_waiting = begin_waiting(watch);
    if (is_within && first->flags & ACCESS_HAS_VALUE)
        watch->element = foreseen;
    return is_waiting;
}

/* Frames that came later may have left the guarded slot alone. */
static bool has_frame(const struct walk *walk, uintptr_t return_slot)
{
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->frames[i].sp == return_slot + ARCH_CALL_PUSHES)
            return true;
    return false;
}

static void conclude(const struct trap *trap, struct watch *watch, enum verdict verdict,
                     uintptr_t instruction)
{
    /* Another thread came first, and what it did is not known. */
    if (!team_disarm(&watch->point) && verdict != VERDICT_USEFUL) {
        if (waste_mode.is_for_team)
            verdict_add_doubt(watch->path, watch->weight);
        return;
    }
    bool is_in_own_frame = watch->return_slot && watch->point.owner == trap->watcher->member;
    bool is_mpi = culprit_is_mpi(trap->context);
    record_ref second = 0;
    if ((verdict != VERDICT_USEFUL || is_in_own_frame) &&
        !(second = culprit_path(trap->thread, trap->context, instruction)))
        return;
    if (!is_in_own_frame || (is_mpi ? arch_registers(trap->context).sp < watch->address
                                    : has_frame(&trap->thread->walk, watch->return_slot))) {
        verdict_add(verdict, watch->path, second, watch->weight);
        arrays_add(verdict, watch->path, second, watch->weight, watch->address);
    }
}

/* In the thread that trapped, which need not be the one that set the watch. */
static bool wait_again(const struct trap *trap, struct watch *watch)
{
    return watch->traps_to_ignore-- &&
           watchpoint_arm(&trap->watcher->member->points[watch->point.number], watch->address, 1,
                          waste_mode.deciding_directions & ACCESS_LOADS);
}

/* Whether the watch goes on. */
static bool on_second_trap(const struct trap *trap, struct watch *watch)
{
    struct lookahead *look = &trap->watcher->look;
    struct access second = {0};
    if (!culprit_find(look, trap->context, watch->address, &second) ||
        access_repeats(&watch->first, &second))
        return false;
    if (!second.flags) /* its lane was masked off */
        return wait_again(trap, watch);
    if (waste_mode.kind == WATCH_DEAD_STORES) {
        bool is_dead = !(second.flags & ACCESS_LOADS) && !handover_is_in_stream(watch->address);
        conclude(trap, watch, is_dead ? VERDICT_WASTED : VERDICT_USEFUL, second.instruction);
        return false;
    }
    uint8_t now[ACCESS_WORD];
    const struct element *element = &watch->element;
    if (culprit_is_mpi(trap->context) ||
        shadow_read(&look->memory, element->address, now, element->size) != SHADOW_KNOWN)
        return false;
    if (second.flags & waste_mode.deciding_directions) {
        bool loaded_before_storing =
            waste_mode.kind == WATCH_SILENT_LOADS && second.flags & ACCESS_STORES;
        conclude(trap, watch,
                 verdict_on_values(element, &second, loaded_before_storing ? watch->latest : now),
                 second.instruction);
        return false;
    }
    memcpy(watch->latest, now, sizeof now);
    return wait_again(trap, watch);
}

static void end_timing(const struct trap *trap)
{
    struct lookahead *look = &trap->watcher->look;
    machine_start(&look->machine, trap->context, &look->memory);
    timing_end(&trap->watcher->timing, &look->machine, trap->arrival_ns);
}

static bool attend(const struct trap *trap, struct watch *watch)
{
    enum handover handover = handover_of(watch->claim);
    if (handover == HANDOVER_READ && watch->state == WATCH_WAITING)
        verdict_add(VERDICT_USEFUL, watch->path, 0, watch->weight);
    if (handover != HANDOVER_NONE)
        return false;
    struct watchpoint *point = &trap->watcher->member->points[watch->point.number];
    bool is_own = watch->point.owner == trap->watcher->member;
    if (!point->is_armed || (!is_own && !trap->info))
        return true;
    enum watchpoint_state state = watchpoint_check(point);
    /* Any other signal spoils a timing. */
    if (watch->state == WATCH_TIMING) {
        if (state == WATCHPOINT_TRIGGERED && trap->info && watchpoint_has_sent(point, trap->info))
            end_timing(trap);
        return false;
    }
    if (state != WATCHPOINT_TRIGGERED)
        return state == WATCHPOINT_WAITING;
    if (watch->state == WATCH_GUARDING)
        return false;
    return watch->state == WATCH_EXPECTING ? is_own && on_expected_trap(trap, watch)
                                           : on_second_trap(trap, watch);
}

/* One access may trigger several watchpoints. */
static void attend_all(const struct trap *trap)
{
    struct watch *watches = trap->watcher->reservoir->watches;
    for (int guards = 1; guards >= 0; guards--)
        for (struct watch *watch = watches; watch < watches + WATCHPOINT_LIMIT; watch++)
            if ((watch->state == WATCH_GUARDING) == guards && watch->state != WATCH_FREE &&
                !attend(trap, watch))
                reservoir_release(watch);
}

bool traps_on_signal(const siginfo_t *info, ucontext_t *context)
{
    struct sampled_thread *thread = info->si_code == POLL_HUP ? sampled_self() : NULL;
    struct trap trap = {thread, thread ? watcher_of(thread) : NULL, context, info,
                        clock_ns(CLOCK_MONOTONIC)};
    for (size_t i = 0; trap.watcher && i < WATCHPOINT_LIMIT; i++) {
        if (watchpoint_has_sent(&trap.watcher->member->points[i], info)) {
            if (watcher_enter(trap.watcher)) {
                attend_all(&trap);
                watcher_leave();
            }
            return true;
        }
    }
    return false;
}

bool traps_tidy_up(const struct sample *sample, struct watcher *watcher)
{
    struct reservoir *reservoir = watcher->reservoir;
    if (reservoir->sample_count++ % RETRY_SAMPLES == 0)
        reservoir->usable = WATCHPOINT_LIMIT;
    const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    attend_all(&(struct trap){sample->thread, watcher, sample->context, NULL, now_ns});
    /* What was foreseen has not come to pass. */
    for (struct watch *watch = reservoir->watches; watch < reservoir->watches + WATCHPOINT_LIMIT;
         watch++)
        if ((watch->state == WATCH_EXPECTING || watch->state == WATCH_TIMING) &&
            (watch->point.owner == watcher->member || now_ns - watch->taken_ns > FORESIGHT_NS))
            reservoir_release(watch);
    return reservoir->usable;
}
