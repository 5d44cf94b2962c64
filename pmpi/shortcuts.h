/* The ways that the wrappers of a frequent function take, from the shortest on:
 *   - `shortcut` on a path that has a precedent, and `quiet_poll` for a poll that is not timed;
 *   - `frequent`, which is the passage with the function's constant roles;
 *   - call.c.
 * All but the first stand apart, so that it pays for none of their registers. */
#ifndef ODDRANK_PMPI_SHORTCUTS_H
#define ODDRANK_PMPI_SHORTCUTS_H

#include "pmpi/passage.h"
#include "pmpi/precedents.h"

OURS(precedents_version);

#define APART __attribute__((noinline, flatten, unused))

/* What a wrapper has been given. */
struct entrance {
    struct function *function;
    struct registers caller;
    const word *args; /* by place */
    int count;
    const struct call **witness; /* a word of its frame */
};

static inline bool is_free(const struct thread *thread)
{
    return LIKELY(thread) && LIKELY(bus_errors_are_open) && LIKELY(!thread->call_sp);
}

/* No call needs a lock, and no option looks at its data. */
static inline bool is_plain(void)
{
    return LIKELY(library_is_plain > threads_are_several);
}

/* ---- In place of call_begin() and call_end() ---- */

APART static void *frequent_begin(struct call *call, struct function *function, enum entry entry)
{
    void *next = LOAD(function->target.next[entry]);
    struct thread *thread = current_thread;
    if (!next || !is_free(thread) || !passage_may_inspect(thread))
        return call_begin(call, function, entry);
    passage_begin(call, function, thread, true);
    struct memo_result *found = !call_is_flagged(call, RECORD_CALL_POLLS) && is_plain()
                                    ? site_find_routinely(thread, &function->callee, &call->caller)
                                    : NULL;
    if (found && !found->precedent)
        precedent_provide(found, call);
    return next;
}

/* It leaves the errors to call_end(). */
APART static int frequent_end(struct call *call, int result)
{
    return LIKELY(call->thread && call->is_inspected && result == MPI_SUCCESS &&
                  bus_errors_are_open)
               ? passage_end(call, MPI_SUCCESS)
               : call_end(call, result);
}

/* ---- A call that waits or posts ---- */

APART static void describe_anew(struct precedent *precedent)
{
    struct call *call = &precedent->call;
    int saved_errno = *call->thread->errno_place;
    uint64_t epoch = LOAD(library_epoch);
    describe(call, &call->entry->arguments);
    if (has_precedents(call))
        precedent_learn(precedent, epoch);
    restore_errno(call->thread, saved_errno);
}

APART static void describe_changed(struct precedent *precedent)
{
    if (!precedent_revise(precedent) ||
        !precedent_repeat(precedent, &precedent->call.entry->arguments))
        describe_anew(precedent);
}

/* NULL, with nothing recorded, if the call must take another way. */
static inline struct call *shortcut_begin(const struct entrance *entrance)
{
    struct thread *thread = current_thread;
    if (!is_free(thread) || !is_plain() || UNLIKELY(!thread->entry->state))
        return NULL;
    const struct memo_result *found =
        site_find_routinely(thread, &entrance->function->callee, &entrance->caller);
    struct precedent *precedent = LIKELY(found) && LIKELY(!sites_paused) ? found->precedent : NULL;
    if (UNLIKELY(!precedent) || UNLIKELY(bounds_are_due(found->values[SITE_CALLS] + 1)))
        return NULL;
    struct call *call = &precedent->call;
    bool is_same = precedent_take_arguments(call, entrance->args, entrance->count);
    found->values[SITE_CALLS]++;
    thread->call_path = found->path;
    occupy(thread, call, entrance->function, &entrance->caller, entrance->witness);
    evidence_prepare(call);
    begin_timing(call, thread);
    struct record_call *entry = next_entry(thread);
    /* Hides how it was found, or GCC works that out anew for each field. */
    __asm__("" : "+r"(entry));
    call->entry = entry;
    if (is_completion(call_shape(call))) {
        entry->arguments = NO_ARGUMENTS;
        completion_await(call, &entry->arguments);
    } else if (!has_precedents(call)) {
        describe_anew(precedent);
    } else if (UNLIKELY(!is_same) || UNLIKELY(!precedent_repeat(precedent, &entry->arguments))) {
        (call_is(call, TRAIT_REDUCES) ? describe_anew : describe_changed)(precedent);
    }
    publish_entry(call, entry, false, 0);
    return call;
}

/* As conclude(), for a call that has succeeded. False, with nothing recorded, if there is more. */
static inline bool conclude_plainly(const struct call *call)
{
    struct thread *thread = call->thread;
    const struct record_arguments *arguments = &call->entry->arguments;
    if (!is_plain())
        return false;
    if (is_post(call) || is_completion(call_shape(call)) ||
        (call_is(call, TRAIT_REDUCES) && UNLIKELY(!call->habit))) {
        int saved_errno = *thread->errno_place;
        thread->is_querying = true;
        if (is_completion(call_shape(call)))
            completion_finish(call, MPI_SUCCESS);
        else
            note_results(call, arguments);
        thread->is_querying = false;
        restore_errno(thread, saved_errno);
        return true;
    }
    if (!call_has(call, ROLE_SOURCE))
        return evidence_end_briefly(call);
    if (UNLIKELY(call->receiving.flags != RECORD_RECEIVES) || UNLIKELY(areas.pending))
        return false;
    route_count(&call->receiving, arguments, arguments->receive_tag, call->start);
    return true;
}

static inline int shortcut_end(struct call *call, int result)
{
    /* The clock is slow to read, and the processor may still have MPI's last steps to do. */
    bool is_early = !is_post(call) && !is_completion(call_shape(call));
    record_ticks end = is_early ? arch_ticks() : 0;
    struct thread *thread = call->thread;
    if (UNLIKELY(result != MPI_SUCCESS) || UNLIKELY(!bus_errors_are_open) ||
        UNLIKELY(errors_hide_one(thread)) || UNLIKELY(!conclude_plainly(call)))
        return frequent_end(call, result);
    if (is_early)
        close_entry_at(call, end, end - call->start);
    else
        close_entry(call);
    thread->call_sp = 0;
    return MPI_SUCCESS;
}

/* ---- A poll that need not be timed ---- */

static inline bool quiet_poll_begin(struct call *call, struct function *function,
                                    struct registers caller)
{
    struct thread *thread = current_thread;
    if (!is_free(thread) || !is_quiet(thread) || !passage_may_inspect(thread))
        return false;
    const struct memo_result *found = site_find_routinely(thread, &function->callee, &caller);
    if (UNLIKELY(!found) || !site_count_routinely(found, &call->site))
        return false;
    thread->call_path = call->site.path;
    call->caller.sp = caller.sp;
    start_call(call, thread, function, true);
    occupy(thread, call, function, &caller, &call->witness);
    evidence_prepare(call);
    return true;
}

static inline int quiet_poll_end(struct call *call, int result)
{
    struct thread *thread = call->thread;
    if (LIKELY(bus_errors_are_open) && LIKELY(!errors_hide_one(thread)) &&
        poll_has_failed(call, result)) {
        count_failed_poll(call);
        thread->call_sp = 0;
        return MPI_SUCCESS;
    }
    call->start = 0;
    return frequent_end(call, result);
}

#endif
