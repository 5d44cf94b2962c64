/* A call's way through the recorder. It is inline, as is what it leads to, so that the wrappers of
 * a frequent function keep only the steps that its roles need. call.c has the copy for the rest. */
#ifndef ODDRANK_PMPI_PASSAGE_H
#define ODDRANK_PMPI_PASSAGE_H

#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/runtime.h"
#include "pmpi/bounds.h"
#include "pmpi/buffers.h"
#include "pmpi/errors.h"
#include "pmpi/evidence.h"
#include "pmpi/lifetime.h"
#include "pmpi/posts.h"
#include "pmpi/stage.h"

/* -fvisibility covers only definitions. Other files would ask a table where these are. */
#define OURS(name) extern __typeof__(name)(name) __attribute__((visibility("hidden")))
OURS(areas);
OURS(datatypes);
OURS(fingerprinting);
OURS(habit_hints);
OURS(handover_interest);
OURS(library_epoch);
OURS(library_is_plain);
OURS(modules_epoch);
OURS(mpi);
OURS(record_header);
OURS(request_index);
OURS(requests);
OURS(routes);
OURS(sites_paused);
OURS(spin);
OURS(threads_are_several);
OURS(world_communicator);

/* ---- What is seldom needed ---- */

void call_begin_with_more(struct call *call, const struct record_arguments *arguments);
void call_end_with_data(const struct call *call, int result);
__attribute__((cold)) void call_check_bounds(const struct call *call);
void call_note_failed_poll(struct call *call, const struct record_arguments *arguments);

/* ---- The steps ---- */

/* A frequent function leaves other calls to call.c. */
static inline bool is_inspected(const struct call *call)
{
#ifdef ONLY_SHAPE
    (void)call;
    return true;
#else
    return call->is_inspected;
#endif
}

/* Options that are off cost one branch, and keep their code out of the way. */
static inline bool follows_data(void)
{
    return handover_interest | (uintptr_t)fingerprinting;
}

static inline void describe(struct call *call, struct record_arguments *arguments)
{
    *arguments = NO_ARGUMENTS;
    if (LIKELY(is_inspected(call))) {
        call->thread->is_querying = true;
        evidence_begin(call, arguments);
        if (UNLIKELY(follows_data() || threads_are_several))
            call_begin_with_more(call, arguments);
        call->thread->is_querying = false;
    } else {
        stage_check(call);
    }
}

static inline bool conclude(const struct call *call, const struct record_arguments *arguments,
                            int result)
{
    if (UNLIKELY(!is_inspected(call))) {
        errors_listen(); /* it may have been started out of our sight */
        stage_pass();
        return true;
    }
    call->thread->is_querying = true;
    bool has_acted = true;
    if (result != MPI_SUCCESS || !evidence_end_briefly(call))
        has_acted = evidence_end(call, arguments, result);
    if (UNLIKELY(follows_data()))
        call_end_with_data(call, result);
    call->thread->is_querying = false;
    return has_acted;
}

static inline struct record_call *next_entry(const struct thread *thread)
{
    return thread_call(thread, thread->entry->call_count + 1);
}

static inline void publish_entry(const struct call *call, struct record_call *entry,
                                 bool is_failed_poll, record_ticks end)
{
    entry->path = call->site.path;
    entry->failed_poll = is_failed_poll;
    entry->start = call->start;
    entry->end = end;
    STORE(call->thread->entry->call_count, call->thread->entry->call_count + 1);
}

static inline bool is_of_lifetime(const struct call *call)
{
    enum record_call_class class = call_class(call);
    return class >= RECORD_CALL_INIT && class <= RECORD_CALL_ABORT;
}

/* A store costs more than a comparison. */
static inline void restore_errno(const struct thread *thread, int saved_errno)
{
    if (UNLIKELY(*thread->errno_place != saved_errno))
        *thread->errno_place = saved_errno;
}

static inline void begin_timing(struct call *call, struct thread *thread)
{
    if (is_post(call))
        post_begin(call, thread);
    else
        call->start = posts_end_row(thread);
}

static inline void begin_waiting(struct call *call)
{
    struct thread *thread = call->thread;
    int saved_errno = *thread->errno_place;
    begin_timing(call, thread);
    call->entry = next_entry(thread);
    describe(call, &call->entry->arguments);
    publish_entry(call, call->entry, false, 0);
    if (UNLIKELY(bounds_are_due(call->site.values[SITE_CALLS])))
        call_check_bounds(call);
    if (UNLIKELY(is_of_lifetime(call)))
        lifetime_begin(call);
    restore_errno(thread, saved_errno);
}

static inline void add_time(const struct call *call, uint64_t ticks)
{
    call->site.values[SITE_TIME] += (int64_t)ticks;
    call->thread->call_ticks += ticks;
}

static inline void note_progress(const struct call *call, uint64_t ticks)
{
    struct thread *thread = call->thread;
    if (!is_post(call) || ticks)
        add_time(call, ticks);
    if (UNLIKELY(thread->entry->polling_since)) {
        thread->quiet_polls = 0;
        STORE(thread->quiet_poll_limit, 0);
        thread->entry->polling_since = 0;
    }
    STORE(thread->entry->progress, thread->entry->progress + 1);
}

static inline void close_entry_at(const struct call *call, record_ticks end, uint64_t ticks)
{
    STORE(call->entry->end, end);
    note_progress(call, ticks);
}

static inline void close_entry(const struct call *call)
{
    uint64_t ticks;
    record_ticks end;
    if (is_post(call)) {
        end = post_end(call, &ticks);
    } else {
        end = arch_ticks();
        ticks = end - call->start;
    }
    close_entry_at(call, end, ticks);
}

static inline void end_waiting(struct call *call, int result)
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

static inline void count_failed_poll(const struct call *call)
{
    call->site.values[SITE_FAILED_POLLS]++;
    call->thread->entry->failed_polls++;
    call->thread->quiet_polls++;
}

static inline bool poll_has_failed(const struct call *call, int result)
{
    const int *answer = call_pointer(call, call_has(call, ROLE_FLAG) ? ROLE_FLAG : ROLE_DONE_COUNT);
    return LIKELY(result == MPI_SUCCESS) && LIKELY(*answer == 0);
}

static inline void end_poll(struct call *call, int result)
{
    struct record_arguments arguments;
    describe(call, &arguments);
    if (poll_has_failed(call, result) || !conclude(call, &arguments, result)) {
        count_failed_poll(call);
        if (call->start)
            call_note_failed_poll(call, &arguments);
        return;
    }
    record_ticks end = arch_ticks();
    if (!call->start)
        call->start = end;
    arguments_copy(&next_entry(call->thread)->arguments, &arguments);
    publish_entry(call, next_entry(call->thread), false, end);
    note_progress(call, end - call->start);
}

/* ---- From entry to return ---- */

/* A record that was lost reads as zeros, and would mislead about which arguments count. */
static inline bool passage_may_inspect(const struct thread *thread)
{
    return LIKELY(LOAD(mpi.is_ready)) && LIKELY(thread->entry->state);
}

static inline void start_call(struct call *call, struct thread *thread, struct function *function,
                              bool may_inspect)
{
    call->args[0] = 0;
    call->function = function;
    call->thread = thread;
    call->is_inspected = may_inspect;
    call->request_count = 0;
}

static inline void occupy(struct thread *thread, const struct call *call, struct function *function,
                          const struct registers *caller, const struct call **witness)
{
    *witness = call;
    thread->call_sp = caller->sp;
    thread->call_ip = caller->ip;
    thread->call_witness = witness;
    thread->forwarded_function = function;
}

static inline bool is_quiet(const struct thread *thread)
{
    return LIKELY(thread->quiet_polls < GLANCE(thread->quiet_poll_limit));
}

static inline void passage_begin(struct call *call, struct function *function,
                                 struct thread *thread, bool may_inspect)
{
    start_call(call, thread, function, may_inspect);
    call->version = 0;
    occupy(thread, call, function, &call->caller, &call->witness);
    call->site = site_enter(thread, &function->callee, &call->caller);
    thread->call_path = call->site.path;
    if (LIKELY(may_inspect))
        evidence_prepare(call);
    if (call_is_flagged(call, RECORD_CALL_POLLS))
        call->start = is_quiet(thread) ? 0 : posts_end_row(thread);
    else
        begin_waiting(call);
}

static inline void end_fully(struct call *call, int outcome)
{
    struct thread *thread = call->thread;
    int saved_errno = *thread->errno_place;
    if (UNLIKELY(outcome != MPI_SUCCESS))
        errors_note_returned(call, outcome);
    if (call_is_flagged(call, RECORD_CALL_POLLS))
        end_poll(call, outcome);
    else
        end_waiting(call, outcome);
    restore_errno(thread, saved_errno);
}

/* With SIGBUS open. Returns `result`. */
static inline int passage_end(struct call *call, int result)
{
    struct thread *thread = call->thread;
    int outcome = errors_true_result(thread, result);
    if (!call_is_flagged(call, RECORD_CALL_POLLS) || call->start || !poll_has_failed(call, outcome))
        end_fully(call, outcome);
    else
        count_failed_poll(call);
    thread->call_sp = 0;
    return result;
}

#endif
