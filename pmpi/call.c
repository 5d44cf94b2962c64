#include "plugin/runtime/progress.h"
#include "pmpi/passage.h"
#include "pmpi/threading.h"
#include "pmpi/windows.h"

/* Of repeated failed polls, one in so many is timed and described. They are primes, so that each
 * poll of a loop gets its turn. Those after the last timed one count for no time, so the long
 * stride begins only when it is a small part of the wait. */
enum { POLL_STRIDE = 61, LONG_POLL_STRIDE = 509, LONG_WAIT = 32 * LONG_POLL_STRIDE };

/* Modules are loaded at multiples of this. */
enum { LOAD_ALIGNMENT = 4096 };

/* Whether the call comes from within the one in progress: from MPI itself, another tool or a
 * callback. It does not if the program has left that one by an exception or longjmp. */
static bool is_nested(struct thread *thread, const struct call *call, enum entry entry)
{
    if (call->caller.sp >= thread->call_sp)
        return false;
    if (entry == ENTRY_PMPI && thread->forwarded_function == call->function)
        return true;
    int saved_errno = *thread->errno_place;
    struct walk *walk = &thread->walk;
    walk_stack(walk, &call->caller, WALK_FROM_CALL);
    *thread->errno_place = saved_errno;
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->frames[i].sp == thread->call_sp)
            return (walk->frames[i].address - thread->call_ip) % LOAD_ALIGNMENT == 0;
    return !walk->complete;
}

/* Whether a nested call shows that the program gets on. MPI itself repeats calls while it waits
 * for a request, as a generalised request's callbacks do, and for a lock on a file. */
static bool is_work_of_callback(const struct thread *thread, const struct call *call,
                                enum entry entry)
{
    const struct function *outer = thread->forwarded_function;
    if (thread->is_querying || (entry == ENTRY_PMPI && outer == call->function))
        return false;
    return !((outer->callee.call_class | call->function->callee.call_class) & RECORD_CALL_POLLS) &&
           !is_completion(outer) && !outer->places[ROLE_FILE] && !outer->places[ROLE_NEW_FILE];
}

static bool moves_messages(const struct function *function)
{
    return function->places[ROLE_SEND_TAG] || function_class(function) == RECORD_CALL_RECEIVE ||
           function_class(function) == RECORD_CALL_START;
}

/* Whether the call is recorded, although the one before has not returned. */
__attribute__((noinline)) static bool takes_over(struct thread *thread, const struct call *call,
                                                 enum entry entry)
{
    bool is_first_abort = function_class(call->function) == RECORD_CALL_ABORT &&
                          thread->forwarded_function != call->function;
    if (is_first_abort || !is_nested(thread, call, entry))
        return true;
    completion_note_nested(call, thread->forwarded_function);
    if (is_work_of_callback(thread, call, entry)) {
        progress_note_callback();
        if (moves_messages(call->function) && !moves_messages(thread->forwarded_function))
            channels_doubt();
        if (call_has(call, ROLE_WINDOW) && call->function->step &&
            call->function->step != STEP_LOOK)
            windows_lose_track();
    }
    return false;
}

__attribute__((noinline)) void call_begin_with_more(struct call *call,
                                                    const struct record_arguments *arguments)
{
    if (threads_are_several)
        threading_check(call, arguments);
    if (handover_interest)
        buffers_begin(call);
    if (fingerprinting)
        values_begin(call, arguments);
}

__attribute__((noinline)) void call_end_with_data(const struct call *call, int result)
{
    if (handover_interest && result == MPI_SUCCESS)
        buffers_end(call);
    if (fingerprinting)
        values_end(call, result);
}

__attribute__((noinline)) void call_check_bounds(const struct call *call)
{
    call->thread->is_querying = true;
    if (call->is_inspected)
        bounds_check(call);
    call->thread->is_querying = false;
}

/* The entry that stands for this path among the failed polls since the last progress, if any. */
static struct record_call *find_failed_poll(const struct call *call)
{
    uint64_t count = call->thread->entry->call_count;
    for (uint64_t back = 0; back < MINIMUM(count, RECORD_RECENT_CALLS - 1); back++) {
        struct record_call *entry = thread_call(call->thread, count - back);
        if (!entry->failed_poll)
            break;
        if (entry->path == call->site.path)
            return entry;
    }
    return NULL;
}

/* A timed poll stands for the quiet ones before it too. */
__attribute__((noinline)) void call_note_failed_poll(struct call *call,
                                                     const struct record_arguments *arguments)
{
    struct thread *thread = call->thread;
    record_ticks end = arch_ticks();
    uint64_t time = (end - call->start) * thread->quiet_polls;
    add_time(call, MINIMUM(time, end - thread->poll_noted_at));
    thread->poll_noted_at = end;
    thread->quiet_polls = 0;
    if (!thread->entry->polling_since) {
        thread->entry->polling_since = call->start;
        thread->polls_before_wait = thread->entry->failed_polls;
    }
    bool is_long = thread->entry->failed_polls - thread->polls_before_wait > LONG_WAIT;
    STORE(thread->quiet_poll_limit, (is_long ? LONG_POLL_STRIDE : POLL_STRIDE) - 1);

    struct record_call *entry = find_failed_poll(call);
    (entry ? entry : next_entry(thread))->arguments = *arguments;
    if (entry)
        entry->end = end;
    else
        publish_entry(call, next_entry(thread), true, end);
}

/* These two go round once more with SIGBUS open, so that the usual path exists only once. */
__attribute__((noinline, cold)) static void *begin_with_bus_errors(struct call *call,
                                                                   enum entry entry)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    bool are_open = EXCHANGE(bus_errors_are_open, true);
    void *next = call_begin(call, call->function, entry);
    bus_errors_are_open &= are_open;
    return next;
}

__attribute__((noinline, cold)) static int end_with_bus_errors(struct call *call, int result)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    bool are_open = EXCHANGE(bus_errors_are_open, true);
    call_end(call, result);
    bus_errors_are_open &= are_open;
    return result;
}

__attribute__((flatten)) void *call_begin(struct call *call, struct function *function,
                                          enum entry entry)
{
    call->thread = NULL;
    call->args[0] = 0; /* for a nested call too */
    void *next = LOAD(function->target.next[entry]);
    if (UNLIKELY(!next)) {
        next = target_resolve(&function->target, entry);
        if (!LOAD(function->target.next[entry]))
            return next;
    }
    struct thread *thread = thread_get();
    call->function = function;
    if (UNLIKELY(!thread))
        return next;
    if (UNLIKELY(!bus_errors_are_open))
        return begin_with_bus_errors(call, entry);
    if (LIKELY(!thread->call_sp) || takes_over(thread, call, entry))
        passage_begin(call, function, thread, passage_may_inspect(thread));
    return next;
}

__attribute__((flatten)) int call_end(struct call *call, int result)
{
    if (UNLIKELY(!call->thread))
        return result;
    return LIKELY(bus_errors_are_open) ? passage_end(call, result)
                                       : end_with_bus_errors(call, result);
}
