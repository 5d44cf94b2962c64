#include "plugin/exceptions/raises.h"

#include <errno.h>

#include "plugin/exceptions/exit_hooks.h"
#include "plugin/exceptions/tracebacks.h"
#include "plugin/python/threads.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/runtime.h"
#include "plugin/runtime/threads.h"
#include "plugin/stack/modules.h"
#include "plugin/support/side_stack.h"

/* One for the watchdog, and the rest for the program's threads. */
enum { WORKSPACES = 3 };
enum { HANDLER_SLOTS = 4 };

/* A shorter wait is not worth a search of the stack. */
#define STALL_NS (400 * NS_PER_MS)

struct workspace {
    struct python_stack stack;
    struct python_sys_search last_value;
    struct record_exception draft;
};

struct slot {
    bool is_busy;
    int tid;
    uintptr_t value; /* of the exception in the entry */
    struct record_exception *entry;
};

/* The first handler is the main thread's. */
static struct slot program_ending, thread_ending, handlers[HANDLER_SLOTS];

/* The latest that was kept in sys.last_value, or in whose handler the main thread wrote to stderr
 * or made a new MPI call. */
static struct slot last_caught;

/* The main thread's latest way out. */
static struct {
    bool is_unmade; /* sys.exit() was called, and there is no exception yet */
    uintptr_t exception;
    record_ref path;
} leaving;

/* ---- The record ---- */

static bool is_filled(const struct slot *slot)
{
    const struct record_exception *entry = LOAD(slot->entry);
    return entry && LOAD(entry->state);
}

static void empty(struct slot *slot)
{
    if (is_filled(slot))
        STORE(slot->entry->state, RECORD_EXCEPTION_NONE);
}

/* An exception keeps the time at which it was first seen. */
static record_ticks first_seen(const struct slot *slot, uintptr_t value, record_ticks otherwise)
{
    return is_filled(slot) && slot->value == value ? slot->entry->thrown : otherwise;
}

/* Threads that meet here have seen the same. */
static void fill(struct slot *slot, struct record_exception *draft, int tid, uintptr_t value,
                 enum record_exception_state state)
{
    static struct region_table table = {RECORD_EXCEPTIONS, sizeof *draft, REGION_ESSENTIAL, 0};
    if (EXCHANGE(slot->is_busy, true))
        return;
    if (!slot->entry)
        STORE(slot->entry, region_add(&table));
    if (slot->entry) {
        draft->tid = tid;
        draft->thrown = first_seen(slot, value, first_seen(handlers, value, arch_ticks()));
        empty(slot);
        STORE(slot->tid, tid);
        slot->value = value;
        *slot->entry = *draft;
        STORE(slot->entry->state, state);
    }
    STORE(slot->is_busy, false);
}

static void note(struct workspace *work, struct slot *slot, int tid, struct raised raised,
                 enum record_exception_state state)
{
    work->draft.catch_path = 0;
    if (raised_is_harmless(&work->stack.reader, raised))
        empty(slot);
    else if (raised_describe(&work->stack, raised, &work->draft))
        fill(slot, &work->draft, tid, raised.value, state);
}

/* ---- Looking ---- */

static int main_tid(void)
{
    return record_header->pid;
}

/* As the readers of frames want it. */
static int other_tid(int tid)
{
    return tid == current_tid() ? 0 : tid;
}

static struct python_reader *read_frames(struct workspace *work, int tid)
{
    struct python_reader *reader = python_reader_start(&work->stack.reader);
    return python_stack_read(&work->stack, reader, other_tid(tid)) ? reader : NULL;
}

/* Python sets sys.last_value before it calls sys.excepthook, and so do debuggers and pytest. */
static void look_in_sys(struct workspace *work)
{
    if (is_filled(&program_ending))
        return;
    struct python_reader *reader = python_reader_start(&work->stack.reader);
    struct raised raised =
        raised_from(reader, python_sys_get(reader, &work->last_value, "last_value"));
    static uintptr_t latest;
    bool is_new = EXCHANGE(latest, raised.value) != raised.value;
    if (!raised.type || !read_frames(work, main_tid()))
        return;
    if (raised_course(&work->stack, raised) == RAISED_ENDS_PROGRAM)
        note(work, &program_ending, main_tid(), raised, RECORD_EXCEPTION_UNCAUGHT);
    else if (is_new)
        note(work, &last_caught, main_tid(), raised, RECORD_EXCEPTION_CAUGHT);
}

/* What sys.exc_info() would give. Each running generator has an item of its own. */
static struct raised find_handled(struct python_reader *reader, int tid)
{
    const struct python_object_layout *at = &python_objects.at;
    uintptr_t state = python_thread_state(reader, other_tid(tid));
    uintptr_t item = state ? python_read_word(reader, state + at->thread_handled) : 0;
    for (size_t i = 0; item && i < PYTHON_DEPTH_LIMIT; i++) {
        struct raised raised =
            raised_from(reader, python_read_word(reader, item + at->handled_value));
        if (raised.type && !raised_is_harmless(reader, raised))
            return raised;
        item = python_read_word(reader, item + at->handled_previous);
    }
    return (struct raised){0};
}

/* The thread's own, or else one that is free; may be NULL. */
static struct slot *handler_of(int tid)
{
    struct slot *found = tid == main_tid() ? handlers : NULL;
    for (struct slot *slot = handlers + 1; found != handlers && slot < handlers + HANDLER_SLOTS;
         slot++)
        if (LOAD(slot->tid) == tid || (!is_filled(slot) && !(found && found->tid == tid)))
            found = slot;
    return found;
}

/* Returns whether it handles an exception, which is then the draft. */
static bool look_at_thread(struct workspace *work, int tid)
{
    struct slot *slot = handler_of(tid);
    struct raised raised = find_handled(python_reader_start(&work->stack.reader), tid);
    enum raised_course course = raised.type && read_frames(work, tid)
                                    ? raised_course(&work->stack, raised)
                                    : RAISED_UNKNOWN;
    if (course == RAISED_ENDS_THREAD && !(is_filled(&thread_ending) && thread_ending.tid == tid))
        note(work, &thread_ending, tid, raised, RECORD_EXCEPTION_ENDED_THREAD);
    if (slot && (course == RAISED_IN_HANDLER || course == RAISED_UNWINDING))
        note(work, slot, tid, raised,
             course == RAISED_UNWINDING ? RECORD_EXCEPTION_IN_FLIGHT : RECORD_EXCEPTION_IN_HANDLER);
    else if (slot)
        empty(slot);
    return slot && is_filled(slot);
}

/* Once in each stall of the main thread's calls. True while what it has found holds. */
static bool look_for_put_by(struct workspace *work)
{
    static uint64_t searched_at;
    static bool is_found;
    struct thread *thread = threads_first();
    while (thread && thread->entry->tid != main_tid())
        thread = thread->next;
    uintptr_t sp = thread ? LOAD(thread->call_sp) : 0;
    if (!sp)
        return false;
    uint64_t calls = LOAD(thread->entry->call_count);
    if (calls == LOAD(searched_at))
        return LOAD(is_found);
    if (LOAD(record_header->idle_ns) < STALL_NS || is_filled(handlers) ||
        !read_frames(work, main_tid()) || !work->stack.depth)
        return false;
    struct raised raised = raised_put_by(&work->stack, sp);
    if (raised.type)
        note(work, handlers, main_tid(), raised, RECORD_EXCEPTION_IN_FLIGHT);
    STORE(is_found, is_filled(handlers));
    STORE(searched_at, calls);
    return is_found;
}

static void look_from_within(struct workspace *work, uintptr_t unused)
{
    (void)unused;
    look_in_sys(work);
    if (look_at_thread(work, current_tid()) && current_tid() == main_tid()) {
        empty(&last_caught);
        fill(&last_caught, &work->draft, main_tid(), handlers->value, RECORD_EXCEPTION_CAUGHT);
    }
}

static void look_from_outside(struct workspace *work, uintptr_t unused)
{
    (void)unused;
    look_in_sys(work);
    if (!look_for_put_by(work))
        look_at_thread(work, main_tid());
    for (struct slot *slot = handlers + 1; slot < handlers + HANDLER_SLOTS; slot++)
        if (is_filled(slot))
            look_at_thread(work, LOAD(slot->tid));
}

/* ---- SystemExit, which is neither printed nor kept ---- */

static void note_exit(struct workspace *work, struct raised exit, record_ref path)
{
    struct python_reader *reader = &work->stack.reader;
    struct record_exception *draft = &work->draft;
    if (!raised_describe(&work->stack, exit, draft))
        return;
    draft->flags |= RECORD_EXCEPTION_EXIT;
    draft->catch_path = 0;
    path = draft->latest.path = path ? path : draft->latest.path;
    if (raised_is_harmless(reader, exit)) {
        fill(&program_ending, draft, main_tid(), exit.value, RECORD_EXCEPTION_QUIT);
        return;
    }
    /* A handler that exits has not dealt with its exception. */
    struct raised handled = raised_context(reader, exit);
    if (handled.type && !python_type_extends(reader, handled.type, python_objects.system_exit)) {
        if (raised_is_harmless(reader, handled) || !raised_describe(&work->stack, handled, draft))
            return;
        draft->catch_path = path;
        exit = handled;
    }
    fill(&program_ending, draft, main_tid(), exit.value, RECORD_EXCEPTION_UNCAUGHT);
}

static bool may_end_program(struct workspace *work)
{
    if (current_tid() != main_tid() || python_finalizer())
        return false;
    look_in_sys(work);
    return !is_filled(&program_ending) && read_frames(work, main_tid());
}

/* It stands as the ending until the exception is made, which any handler does. */
static void on_exit_call(struct workspace *work, uintptr_t code)
{
    if (!may_end_program(work))
        return;
    leaving.is_unmade = true;
    leaving.path = raised_here(&work->stack);
    note_exit(work, (struct raised){python_objects.system_exit, code, 0}, leaving.path);
}

static void on_exit_made(struct workspace *work, uintptr_t exception)
{
    if (current_tid() != main_tid())
        return;
    leaving.exception = exception;
    if (leaving.is_unmade)
        empty(&program_ending);
    else
        leaving.path = read_frames(work, main_tid()) ? raised_here(&work->stack) : 0;
    leaving.is_unmade = false;
}

/* With no frame left, it is the interpreter that frees it, on its way out. */
static void on_exit_freed(struct workspace *work, uintptr_t exception)
{
    if (may_end_program(work) && !work->stack.depth)
        note_exit(work, raised_from(&work->stack.reader, exception),
                  exception == leaving.exception ? leaving.path : 0);
}

/* ---- Entries ---- */

struct task {
    void (*run)(struct workspace *work, uintptr_t object);
    uintptr_t object;
};

static void run_in_workspace(void *argument)
{
    static struct {
        bool is_busy;
        struct workspace *work;
    } pool[WORKSPACES];
    const struct task *task = argument;
    size_t i = 0;
    while (i < WORKSPACES && EXCHANGE(pool[i].is_busy, true))
        i++;
    if (i == WORKSPACES)
        return;
    if (python_objects_find() &&
        (pool[i].work || (pool[i].work = pages_new(sizeof(struct workspace))))) {
        exit_hooks_install(&pool[i].work->stack.reader);
        task->run(pool[i].work, task->object);
    }
    STORE(pool[i].is_busy, false);
}

static void run(struct task task)
{
    if (!LOAD(python.is_known) || !runtime_is_on())
        return;
    int saved_errno = errno;
    {
        OPEN_BUS_ERRORS(bus_errors_open());
        side_stack_call(run_in_workspace, &task);
    }
    errno = saved_errno;
}

void raises_look(void)
{
    run((struct task){look_from_within, 0});
}

void raises_note_exit_call(uintptr_t code)
{
    run((struct task){on_exit_call, code});
}

void raises_note_exit_made(uintptr_t exception)
{
    run((struct task){on_exit_made, exception});
}

void raises_note_exit_freed(uintptr_t exception)
{
    run((struct task){on_exit_freed, exception});
}

/* A look takes some 10 us, and a program may log all the time. A traceback is many writes. */
static void look_unless_often(void)
{
    const uint64_t gap_ns = NS_PER_MS, burst_ns = 500 * gap_ns;
    static uint64_t paid_until_ns;
    if (!LOAD(python.is_known))
        return;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), paid_ns = LOAD(paid_until_ns);
    if (paid_ns > now_ns + burst_ns)
        return;
    STORE(paid_until_ns, (paid_ns > now_ns ? paid_ns : now_ns) + gap_ns);
    raises_look();
}

static void glance(void)
{
    run((struct task){look_from_outside, 0});
}

extern void evaluate_frame(void) __asm__("_PyEval_EvalFrameDefault") __attribute__((weak));

/* A script may fail before any stack has been walked. */
static void start(const struct options *options)
{
    (void)options;
    const struct module *module;
    if (evaluate_frame)
        modules_find((uintptr_t)evaluate_frame, &module);
    if (python_objects_find())
        exit_hooks_install(NULL);
}

const struct collector raises_collector = {
    .start = start, .glance = glance, .end = raises_look, .look = look_unless_often};
