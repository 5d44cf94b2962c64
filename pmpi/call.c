#include "pmpi/call.h"

#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/progress.h"
#include "plugin/runtime/runtime.h"
#include "pmpi/bounds.h"
#include "pmpi/buffers.h"
#include "pmpi/channels.h"
#include "pmpi/errors.h"
#include "pmpi/evidence.h"
#include "pmpi/library.h"
#include "pmpi/lifetime.h"
#include "pmpi/stage.h"
#include "pmpi/threading.h"
#include "pmpi/values.h"
#include "pmpi/windows.h"

/* Of repeated failed polls, one in so many is timed and described. It is a prime, so that each
 * poll of a loop gets its turn. */
enum { POLL_STRIDE = 61 };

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
static bool takes_over(struct thread *thread, const struct call *call, enum entry entry)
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

/* Options that are off cost one branch, and keep their code out of the way. */
static inline bool follows_data(void)
{
    return handover_interest | (uintptr_t)fingerprinting;
}

__attribute__((noinline)) static void begin_with_more(struct call *call,
                                                      const struct record_arguments *arguments)
{
    if (threads_are_several)
        threading_check(call, arguments);
    if (handover_interest)
        buffers_begin(call);
    if (fingerprinting)
        values_begin(call, arguments);
}

__attribute__((noinline)) static void end_with_data(const struct call *call, int result)
{
    if (handover_interest && result == MPI_SUCCESS)
        buffers_end(call);
    if (fingerprinting)
        values_end(call, result);
}

__attribute__((always_inline)) static inline void describe(struct call *call,
                                                           struct record_arguments *arguments)
{
    *arguments = NO_ARGUMENTS;
    if (LIKELY(call->is_inspected)) {
        call->thread->is_querying = true;
        evidence_begin(call, arguments);
        if (UNLIKELY(follows_data() || threads_are_several))
            begin_with_more(call, arguments);
        call->thread->is_querying = false;
    } else {
        stage_check(call);
    }
}

__attribute__((always_inline)) static inline bool
conclude(const struct call *call, const struct record_arguments *arguments, int result)
{
    if (UNLIKELY(!call->is_inspected)) {
        errors_listen(); /* it may have been started out of our sight */
        stage_pass();
        return true;
    }
    call->thread->is_querying = true;
    bool has_acted = true;
    if (result != MPI_SUCCESS || !evidence_end_briefly(call))
        has_acted = evidence_end(call, arguments, result);
    if (UNLIKELY(follows_data()))
        end_with_data(call, result);
    call->thread->is_querying = false;
    return has_acted;
}

static struct record_call *next_entry(const struct thread *thread)
{
    return thread_call(thread, thread->entry->call_count + 1);
}

static void publish_entry(const struct call *call, struct record_call *entry, bool is_failed_poll,
                          record_ticks end)
{
    entry->path = call->site.path;
    entry->failed_poll = is_failed_poll;
    entry->start = call->start;
    entry->end = end;
    STORE(call->thread->entry->call_count, call->thread->entry->call_count + 1);
}

static bool is_of_lifetime(const struct call *call)
{
    enum record_call_class class = function_class(call->function);
    return class >= RECORD_CALL_INIT && class <= RECORD_CALL_ABORT;
}

__attribute__((noinline, cold)) static void check_bounds(const struct call *call)
{
    call->thread->is_querying = true;
    if (call->is_inspected)
        bounds_check(call);
    call->thread->is_querying = false;
}

static void begin_waiting(struct call *call)
{
    struct thread *thread = call->thread;
    int saved_errno = *thread->errno_place;
    call->start = arch_ticks();
    call->entry = next_entry(thread);
    describe(call, &call->entry->arguments);
    publish_entry(call, call->entry, false, 0);
    if (UNLIKELY(bounds_are_due(call)))
        check_bounds(call);
    if (UNLIKELY(is_of_lifetime(call)))
        lifetime_begin(call);
    *thread->errno_place = saved_errno;
}

/* These two go round once more with SIGBUS open, so that the usual path exists only once. */
__attribute__((noinline, cold)) static void *begin_with_bus_errors(struct call *call,
                                                                   enum entry entry)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    bool are_open = EXCHANGE(bus_errors_are_open, true);
    void *next = call_begin(call, call->function, entry, call->args);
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

void *call_begin(struct call *call, struct function *function, enum entry entry, word *args)
{
    call->thread = NULL;
    void *next = LOAD(function->target.next[entry]);
    if (UNLIKELY(!next)) {
        next = target_resolve(&function->target, entry);
        if (!LOAD(function->target.next[entry]))
            return next;
    }
    struct thread *thread = thread_get();
    call->function = function;
    call->args = args;
    if (UNLIKELY(!thread))
        return next;
    if (UNLIKELY(!bus_errors_are_open))
        return begin_with_bus_errors(call, entry);
    if (UNLIKELY(thread->call_sp) && !takes_over(thread, call, entry))
        return next;
    call->thread = thread;
    thread->call_sp = call->caller.sp;
    thread->call_ip = call->caller.ip;
    thread->call = call;
    thread->forwarded_function = function;
    call->site = site_enter(thread, &function->callee, &call->caller);
    thread->call_path = call->site.path;
    call->request_count = 0;
    /* A record that was lost reads as zeros, and would mislead about which arguments count. */
    call->is_inspected = LOAD(mpi.is_ready) && thread->entry->state;
    if (LIKELY(call->is_inspected))
        evidence_prepare(call);
    if (call_is_flagged(call, RECORD_CALL_POLLS))
        call->start = thread->quiet_polls < LOAD(thread->quiet_poll_limit) ? 0 : arch_ticks();
    else
        begin_waiting(call);
    return next;
}

static void add_time(const struct call *call, uint64_t ticks)
{
    call->site.values[SITE_TIME] += (int64_t)ticks;
    call->thread->call_ticks += ticks;
}

static inline void note_progress(const struct call *call, record_ticks end)
{
    struct thread *thread = call->thread;
    add_time(call, end - call->start);
    thread->quiet_polls = 0;
    STORE(thread->quiet_poll_limit, 0);
    thread->entry->polling_since = 0;
    STORE(thread->entry->progress, thread->entry->progress + 1);
}

static inline void close_entry(const struct call *call)
{
    record_ticks end = arch_ticks();
    STORE(call->entry->end, end);
    note_progress(call, end);
}

static void end_waiting(struct call *call, int result)
{
    if (UNLIKELY(is_of_lifetime(call))) {
        lifetime_end(call, result);
        close_entry(call);
        runtime_flush();
    } else {
        conclude(call, &call->entry->arguments, result);
        close_entry(call);
    }
}

static void count_failed_poll(const struct call *call)
{
    call->site.values[SITE_FAILED_POLLS]++;
    call->thread->entry->failed_polls++;
    call->thread->quiet_polls++;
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
static void note_failed_poll(struct call *call, const struct record_arguments *arguments)
{
    struct thread *thread = call->thread;
    record_ticks end = arch_ticks();
    uint64_t time = (end - call->start) * thread->quiet_polls;
    add_time(call, MINIMUM(time, end - thread->poll_noted_at));
    thread->poll_noted_at = end;
    thread->quiet_polls = 0;
    STORE(thread->quiet_poll_limit, POLL_STRIDE - 1);
    if (!thread->entry->polling_since)
        thread->entry->polling_since = call->start;

    struct record_call *entry = find_failed_poll(call);
    (entry ? entry : next_entry(thread))->arguments = *arguments;
    if (entry)
        entry->end = end;
    else
        publish_entry(call, next_entry(thread), true, end);
}

static bool poll_has_failed(const struct call *call, int result)
{
    const int *answer = call_pointer(call, call_has(call, ROLE_FLAG) ? ROLE_FLAG : ROLE_DONE_COUNT);
    return result == MPI_SUCCESS && *answer == 0;
}

static void end_poll(struct call *call, int result)
{
    struct record_arguments arguments;
    describe(call, &arguments);
    if (poll_has_failed(call, result) || !conclude(call, &arguments, result)) {
        count_failed_poll(call);
        if (call->start)
            note_failed_poll(call, &arguments);
        return;
    }
    record_ticks end = arch_ticks();
    if (!call->start)
        call->start = end;
    next_entry(call->thread)->arguments = arguments;
    publish_entry(call, next_entry(call->thread), false, end);
    note_progress(call, end);
}

__attribute__((always_inline)) static inline int
end_fully(struct call *call, int outcome, int result, void (*end)(struct call *call, int result))
{
    struct thread *thread = call->thread;
    int saved_errno = *thread->errno_place;
    if (UNLIKELY(outcome != MPI_SUCCESS))
        errors_note_returned(call, outcome);
    end(call, outcome);
    *thread->errno_place = saved_errno;
    thread->call_sp = 0;
    return result;
}

/* Out of line, so that no kind of call pays for another's stack frame. */
__attribute__((noinline)) static int leave_waiting(struct call *call, int outcome, int result)
{
    return end_fully(call, outcome, result, end_waiting);
}

__attribute__((noinline)) static int leave_poll(struct call *call, int outcome, int result)
{
    return end_fully(call, outcome, result, end_poll);
}

int call_end(struct call *call, int result)
{
    struct thread *thread = call->thread;
    if (UNLIKELY(!thread))
        return result;
    if (UNLIKELY(!bus_errors_are_open))
        return end_with_bus_errors(call, result);
    int outcome = errors_true_result(thread, result);
    if (!call_is_flagged(call, RECORD_CALL_POLLS))
        return leave_waiting(call, outcome, result);
    if (call->start || !poll_has_failed(call, outcome))
        return leave_poll(call, outcome, result);
    count_failed_poll(call);
    thread->call_sp = 0;
    return result;
}
