#include "plugin/runtime/endings.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "plugin/record/naming.h"
#include "plugin/record/storage.h"
#include "plugin/runtime/actions.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/faults.h"
#include "plugin/runtime/limits.h"
#include "plugin/runtime/runtime.h"
#include "plugin/runtime/supervisor.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/stack/capture.h"
#include "plugin/support/next.h"
#include "plugin/support/side_stack.h"

static const char signal_names[][8] = {
    [SIGSEGV] = "SIGSEGV", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE", [SIGILL] = "SIGILL",
    [SIGABRT] = "SIGABRT", [SIGTERM] = "SIGTERM", [SIGHUP] = "SIGHUP", [SIGXCPU] = "SIGXCPU"};

LASTING struct ending_witness endings_witness;

static struct capture capture;
static uint32_t claimed_kind;
static int provisional_tid; /* whose signal stands as the ending until further notice, or 0 */
static bool is_expected;
static pid_t owner;

static bool is_from_outside(int sender_pid)
{
    return sender_pid && sender_pid != owner;
}

static bool claim(const struct record_ending *ending)
{
    bool is_failure = ending->kind != RECORD_ENDING_EXIT && !is_from_outside(ending->sender_pid);
    uint32_t before = LOAD(claimed_kind);
    return (before == RECORD_ENDING_NONE || (before == RECORD_ENDING_EXIT && is_failure)) &&
           COMPARE_SWAP(claimed_kind, before, ending->kind);
}

static bool write_ending(const struct record_ending *ending, const struct registers *registers,
                         enum walk_start start, int error)
{
    if (!claim(ending))
        return false;
    COLLECTORS_CALL(glance, );
    struct record_ending noted = *ending;
    noted.kind = RECORD_ENDING_NONE;
    noted.tid = ending->tid ? ending->tid : current_tid();
    noted.when = arch_ticks();
    record_header->ending = noted;
    STORE(record_header->ending.kind, ending->kind);
    if (registers)
        STORE(record_header->ending.path,
              capture_path(&capture, *registers, start, REGION_ESSENTIAL));
    if (ending->kind == RECORD_ENDING_TIMEOUT || is_from_outside(ending->sender_pid))
        return true;
    /* When a library's thread aborts over a message, its stack does not show the program's line. */
    if (ending->kind == RECORD_ENDING_SIGNAL && ending->code == SIGABRT && noted.tid != owner &&
        LOAD(record_header->flags) & RECORD_LISTENS)
        watchdog_look_at_main();
    COLLECTORS_CALL(end, );
    if (ending->kind != RECORD_ENDING_EXIT || ending->code != 0)
        limits_note_ending(ending, registers, error);
    return true;
}

static struct record_ending ending_of(const struct fault *fault)
{
    struct record_ending ending = {.kind = RECORD_ENDING_SIGNAL,
                                   .code = fault->number,
                                   .signal_code = fault->code,
                                   .sender_pid = fault->sender_pid,
                                   .tid = fault->tid,
                                   .fault_address = fault->address};
    memcpy(ending.text, signal_names[fault->number], sizeof signal_names[0]);
    return ending;
}

static bool take_back(void)
{
    if (!EXCHANGE(provisional_tid, 0))
        return false;
    STORE(record_header->ending.kind, RECORD_ENDING_NONE);
    record_header->ending = (struct record_ending){0};
    STORE(claimed_kind, RECORD_ENDING_NONE);
    return true;
}

void ending_expect(const struct record_ending *ending)
{
    if (write_ending(ending, NULL, WALK_FROM_CALL, 0)) {
        STORE(is_expected, true);
        runtime_flush();
    }
}

void endings_note_survival(void)
{
    if (EXCHANGE(is_expected, false))
        STORE(provisional_tid, current_tid());
    take_back();
}

void endings_review(void)
{
    struct fault fault;
    record_ref path = 0;
    enum fault_outcome outcome = fault_follow(&fault, &path);
    if (outcome == FAULT_SURVIVED && take_back())
        runtime_flush();
    if (outcome != FAULT_HANDLER_HANGS)
        return;
    struct record_ending ending = ending_of(&fault);
    ending.path = path;
    if (write_ending(&ending, NULL, WALK_FROM_CALL, fault.error)) {
        STORE(provisional_tid, fault.tid);
        runtime_flush();
    }
}

struct last_moment {
    const struct record_ending *ending;
    const struct registers *registers;
    enum walk_start start;
    struct registers caller;
    int error;
};

static void record_last_moment(void *argument)
{
    const struct last_moment *last = argument;
    const struct record_ending *ending = last->ending;
    const struct fault *fault = last->registers
                                    ? fault_being_handled(last->registers, last->start)
                                    : fault_being_handled(&last->caller, WALK_FROM_CALL);
    /* A program that lives on its faults may well be in such a handler when it is told to end. */
    if (fault && is_from_outside(ending->sender_pid) && !actions_is_default(fault->number))
        fault = NULL;
    if (ending->kind == RECORD_ENDING_EXIT || LOAD(provisional_tid) == current_tid())
        take_back();
    struct record_ending cause = fault ? ending_of(fault) : *ending;
    if (!(fault ? write_ending(&cause, &fault->registers, WALK_FROM_INTERRUPT, fault->error)
                : write_ending(&cause, last->registers, last->start, last->error)))
        return;
    if (cause.kind == RECORD_ENDING_SIGNAL && (cause.code == SIGSEGV || cause.code == SIGBUS) &&
        cause.signal_code > 0 && endings_witness.on_bad_address)
        endings_witness.on_bad_address(cause.fault_address);
    runtime_flush();
    if (ending->kind == RECORD_ENDING_ABORT || ending->kind == RECORD_ENDING_MPI_ERROR)
        supervisor_await_verdict();
}

void ending_record(const struct record_ending *ending, const struct registers *registers,
                   enum walk_start start)
{
    if (getpid() != LOAD(owner))
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    side_stack_call(record_last_moment,
                    &(struct last_moment){ending, registers, start, CALLER_REGISTERS(), errno});
}

static void record_signal(const struct fault *fault, const ucontext_t *context, bool is_fatal)
{
    static unsigned survivable_count;
    OPEN_BUS_ERRORS(bus_errors_open_in_handler(context));
    struct record_ending ending = ending_of(fault);
    if (is_fatal) {
        ending_record(&ending, &fault->registers, WALK_FROM_INTERRUPT);
    } else if (getpid() == owner &&
               write_ending(&ending, &fault->registers, WALK_FROM_INTERRUPT, fault->error)) {
        STORE(provisional_tid, current_tid());
        /* A program that lives through these must not write a snapshot for each. */
        if (FETCH_ADD(survivable_count, 1) == 0)
            runtime_flush();
    }
}

static bool looks_fatal(const struct fault *fault, const ucontext_t *context)
{
    if (!fault_is_among_first(fault) || getpid() != owner)
        return false;
    OPEN_BUS_ERRORS(bus_errors_open_in_handler(context));
    return fault_may_end_unseen(fault);
}

static bool on_signal(const siginfo_t *info, const ucontext_t *context, enum signal_fate fate)
{
    struct fault fault = fault_describe(info, context);
    /* If the handler returns, abort() ends the process out of our sight. */
    bool may_end_unseen = (fault.number == SIGABRT && fault.code == SI_TKILL) ||
                          (fate != FATE_FATAL && looks_fatal(&fault, context));
    if (fate != FATE_FATAL && actions_is_fault(fault.number))
        fault_note(&fault, may_end_unseen || fate == FATE_HANDLED_ONCE);
    if (fate == FATE_FATAL || may_end_unseen)
        record_signal(&fault, context, fate == FATE_FATAL);
    return true;
}

static void on_exiting(int status, void *unused)
{
    (void)unused;
    int saved_errno = errno;
    OPEN_BUS_ERRORS(bus_errors_open());
    watchdog_settle_accounts();
    errno = saved_errno;
    ending_record(&(struct record_ending){.kind = RECORD_ENDING_EXIT, .code = status},
                  &CALLER_REGISTERS(), WALK_FROM_CALL);
    storage_warn_of_losses();
    if (naming_is_displaced())
        naming_tidy();
    errno = saved_errno;
}

/* These skip the exit handlers. Without them, a rank that left would look like one that was killed.
 */
#define LEAVE_BY(name)                                                                             \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED void name(int status)                                                                 \
    {                                                                                              \
        if (endings_witness.on_quick_exit)                                                         \
            endings_witness.on_quick_exit(status, &CALLER_REGISTERS());                            \
        ending_record(&(struct record_ending){.kind = RECORD_ENDING_EXIT, .code = status},         \
                      &CALLER_REGISTERS(), WALK_FROM_CALL);                                        \
        next_##name()(status);                                                                     \
        __builtin_unreachable();                                                                   \
    }

LEAVE_BY(_exit)
LEAVE_BY(_Exit)
LEAVE_BY(quick_exit)

void endings_start(void)
{
    STORE(owner, getpid());
    on_exit(on_exiting, NULL);
    /* The kernel spares the first process of a namespace the signals that it does not handle. */
    for (int number = 1; number < (int)COUNT_OF(signal_names); number++)
        if (signal_names[number][0] && (owner != 1 || actions_is_fault(number)))
            actions_watch(number, on_signal);
}
