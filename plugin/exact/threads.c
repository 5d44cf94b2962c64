/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/threads.h"

#include "plugin/exact/analysis.h"
#include "plugin/exact/decode.h"
#include "plugin/exact/heap.h"
#include "plugin/exact/regions.h"

struct thread *running;
static struct thread *threads; /* by id */

static bool is_on_signal_stack(const struct thread *thread, Addr sp)
{
    return sp - thread->signal_stack < thread->signal_stack_size;
}

/* A new frame that so far is its caller's, but for its place. */
static struct frame *push(struct thread *thread, struct code site, Addr sp)
{
    size_t depth = thread->top ? thread->top - thread->frames + 1 : 0;
    if (depth == thread->capacity) {
        thread->capacity = 2 * depth + 64;
        thread->frames =
            VG_(realloc)("oddrank", thread->frames, thread->capacity * sizeof(struct frame));
    }
    struct frame *frame = thread->top = thread->frames + depth;
    *frame = depth ? frame[-1]
                   : (struct frame){.is_foreign = thread->is_foreign,
                                    .is_in_openmp = thread->is_in_openmp};
    frame->starter = NULL;
    frame->site = site;
    frame->sp = sp;
    frame->is_on_signal_stack = is_on_signal_stack(thread, sp);
    frame->is_stub = true;
    return frame;
}

static void enter(struct thread *thread, struct path *path)
{
    struct frame *frame = thread->top;
    const struct routine *routine = path->routine;
    frame->path = path;
    frame->is_stub = false;
    if (routine->role == ROUTINE_MPI && !frame->mpi_call)
        frame->mpi_call = path;
    frame->is_foreign |= frame->mpi_call || code_library(routine->entry) == LIBRARY_LOADER;
    if (code_library(routine->entry) == LIBRARY_OPENMP)
        frame->is_in_openmp = true;
    else if (code_library(routine->entry) == LIBRARY_OTHER && routine->role == ROUTINE_ORDINARY)
        frame->is_in_openmp = false;
    TELL_ANALYSES(enter, thread);
    if (routine->role >= ROUTINE_MALLOC)
        heap_enter(thread);
}

static void pop(struct thread *thread)
{
    if (!thread->top->is_stub) {
        if (thread->allocator.depth)
            heap_leave(thread);
        TELL_ANALYSES(leave, thread);
    }
    thread->top = thread->top == thread->frames ? NULL : thread->top - 1;
}

/* The signal stack may lie above the thread's own, or below. */
static void unwind(struct thread *thread, Addr sp)
{
    bool is_aside = is_on_signal_stack(thread, sp);
    while (thread->top > thread->frames &&
           (thread->top->is_on_signal_stack == is_aside ? thread->top->sp < sp : !is_aside))
        pop(thread);
}

/* Makes the top frame that of `routine`. */
static void arrive(struct thread *thread, struct transfer *transfer, struct routine *routine)
{
    if (routine->role == ROUTINE_STUB)
        return;
    struct frame *frame = thread->top;
    if (routine->body_argument && !frame->is_in_openmp)
        regions_add(register_argument(thread->id, routine->body_argument - 1),
                    (struct region_start){frame->path, frame->site});
    const struct region_start *start = frame->is_in_openmp ? regions_find(routine) : NULL;
    if (start) {
        frame->path = frame->starter = start->path;
        frame->site = start->site;
    }
    if (transfer->from != frame->path || transfer->to->routine != routine ||
        transfer->to->site.address != frame->site.address) {
        transfer->from = frame->path;
        /* MPI's start-up alone would make a great many paths. */
        bool is_wanted = !frame->is_foreign || analyses_needs & NEED_FOREIGN_PATHS ||
                         (routine->role == ROUTINE_MPI && !frame->mpi_call);
        transfer->to = is_wanted ? path_extend(frame->path, PATH_CALL, frame->site, routine)
                                 : path_extend(NULL, PATH_CUT, frame->site, routine);
    }
    enter(thread, transfer->to);
}

static void begin(struct thread *thread, Addr address)
{
    push(thread, (struct code){0}, ~(Addr)0);
    enter(thread, path_extend(NULL, PATH_START, (struct code){0}, routine_called(address)));
}

static bool last_led_to(const struct transfer *transfer, Addr target)
{
    return transfer->routine && transfer->routine->node.key == target;
}

void threads_on_call(struct transfer *transfer, Addr target, Addr sp)
{
    trace_flush();
    unwind(running, sp + 1);
    if (!last_led_to(transfer, target))
        transfer->routine = routine_called(target);
    push(running, transfer->site, sp);
    arrive(running, transfer, transfer->routine);
}

void threads_on_return(Addr sp)
{
    trace_flush();
    unwind(running, sp);
}

static void leave_stub(struct thread *thread, struct transfer *transfer, Addr target, Addr sp)
{
    if (!last_led_to(transfer, target)) {
        if (decode_is_lazy_stub(target))
            return;
        transfer->routine = routine_called(target);
    }
    /* The loader's resolver runs below the stub's frame, and then jumps to the function. */
    if (sp != thread->top->sp)
        push(thread, thread->top->site, sp);
    arrive(thread, transfer, transfer->routine);
}

/* Functions that jump to each other in a circle must not pile up frames. */
static void end_earlier_round(struct thread *thread, const struct routine *routine)
{
    for (const struct frame *frame = thread->top; frame->sp == thread->top->sp; frame--) {
        if (frame->path->routine == routine && frame[-1].sp == frame->sp) {
            while (thread->top >= frame)
                pop(thread);
            return;
        }
    }
}

static void call_by_jump(struct thread *thread, struct transfer *transfer, Addr target, Addr sp)
{
    if (!last_led_to(transfer, target)) {
        struct routine *routine =
            target == transfer->inner_target ? NULL : routine_starting_at(target);
        if (!routine) {
            transfer->inner_target = target;
            return;
        }
        transfer->routine = routine;
    }
    if (transfer->routine == thread->top->path->routine)
        return;
    trace_flush();
    end_earlier_round(thread, transfer->routine);
    push(thread, transfer->site, sp);
    arrive(thread, transfer, transfer->routine);
}

void threads_on_jump(struct transfer *transfer, Addr target, Addr sp)
{
    struct thread *thread = running;
    if (thread->top->sp < sp || thread->top->is_stub || thread->signal_stack_size) {
        trace_flush();
        unwind(thread, sp);
    }
    if (thread->top->is_stub) {
        leave_stub(thread, transfer, target, sp);
    } else if (thread->top->sp == sp) {
        call_by_jump(thread, transfer, target, sp);
    } else if (thread->top == thread->frames && code_library(transfer->site) == LIBRARY_LOADER) {
        /* The loader hands over to the program. */
        trace_flush();
        pop(thread);
        begin(thread, target);
    }
}

void threads_on_signal(ThreadId id, bool uses_signal_stack)
{
    if (!threads)
        return;
    struct thread *thread = &threads[id];
    if (!thread->enters_handler)
        thread->interrupted = code_at(VG_(get_IP)(id));
    thread->enters_handler = true;
    if (uses_signal_stack) {
        thread->signal_stack = VG_(thread_get_altstack_min)(id);
        thread->signal_stack_size = VG_(thread_get_altstack_size)(id);
    }
}

static void select_thread(struct thread *thread)
{
    if (running == thread)
        return;
    running = thread;
    TELL_ANALYSES(thread_switch, thread);
}

void threads_switch(ThreadId id)
{
    if (!threads)
        return;
    struct thread *thread = &threads[id];
    if (!thread->top) {
        thread->id = id;
        TELL_ANALYSES(thread_start, thread);
    }
    select_thread(thread);
    if (!thread->top)
        begin(thread, thread->enters_handler ? thread->interrupted.address : VG_(get_IP)(id));
    if (thread->enters_handler) {
        thread->enters_handler = false;
        struct frame *frame = push(thread, thread->interrupted, VG_(get_SP)(id));
        struct routine *handler = routine_called(VG_(get_IP)(id));
        /* Such as the one that prints a backtrace of a crash. */
        frame->is_foreign |= code_library(handler->entry) == LIBRARY_MPI;
        enter(thread, path_extend(frame->path, PATH_SIGNAL, frame->site, handler));
    }
}

static void on_create(ThreadId parent, ThreadId child)
{
    threads[child].is_foreign = threads[parent].top && threads[parent].top->is_foreign;
    threads[child].is_in_openmp = threads[parent].top && threads[parent].top->is_in_openmp;
}

static void leave_frames(struct thread *thread)
{
    trace_flush();
    select_thread(thread);
    thread->allocator.depth = 0;
    while (thread->top)
        pop(thread);
    TELL_ANALYSES(thread_end, thread);
}

static void on_thread_exit(ThreadId id)
{
    struct thread *thread = &threads[id];
    if (thread->top)
        leave_frames(thread);
    VG_(free)(thread->frames);
    *thread = (struct thread){0};
    running = NULL;
}

void threads_leave_all(void)
{
    struct thread *current = running;
    for (struct thread *thread = threads; threads && thread < threads + VG_N_THREADS; thread++) {
        struct frame *top = thread->top;
        if (top)
            leave_frames(thread);
        thread->top = top;
    }
    running = current;
}

unsigned threads_alive(void)
{
    unsigned count = 0;
    ThreadId id;
    Addr low, high;
    VG_(thread_stack_reset_iter)(&id);
    while (VG_(thread_stack_next)(&id, &low, &high))
        count++;
    return count;
}

bool thread_is_alive(ThreadId id)
{
    ThreadId next = id - 1;
    Addr low, high;
    return VG_(thread_stack_next)(&next, &low, &high) && next == id;
}

void threads_follow(void)
{
    threads = new_zeroed(VG_N_THREADS * sizeof *threads);
    VG_(track_pre_thread_ll_create)(on_create);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
}
