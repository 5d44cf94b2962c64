/* Python's thread states. Safe in signal handlers. */
#ifndef ODDRANK_PYTHON_THREADS_H
#define ODDRANK_PYTHON_THREADS_H

#include "plugin/python/interpreter.h"
#include "plugin/python/reader.h"

/* Of this thread if `tid` is 0; another needs a reader. 0 if it has none. */
uintptr_t python_thread_state(struct python_reader *reader, int tid);

/* The state of the thread that ends the interpreter, or has; else 0. */
static inline uintptr_t python_finalizer(void)
{
    return LOAD(*(uintptr_t *)(python.runtime + python.layout.at.runtime_finalizing));
}

struct python_thread {
    uintptr_t frame;    /* the innermost, or 0 */
    uintptr_t cframe;   /* 3.10 to 3.12: the innermost of a chain on the C stack */
    bool is_collecting; /* some thread of its interpreter is in the garbage collector */
};

static inline struct python_thread python_thread_read(struct python_reader *reader, uintptr_t state)
{
    const struct python_offsets *at = &python.layout.at;
    struct python_thread thread = {0};
    if (!state)
        return thread;
    uintptr_t interpreter = python_read_word(reader, state + at->thread_interpreter);
    uintptr_t frame = at->thread_frame ? python_read_word(reader, state + at->thread_frame) : 0;
    uintptr_t cframe = at->thread_cframe ? python_read_word(reader, state + at->thread_cframe) : 0;
    /* The thread that ends the interpreter frees the states of all others, which may still run. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    uintptr_t finalizer = python_finalizer();
    if (finalizer && finalizer != state)
        return thread;
    thread.cframe = cframe;
    thread.frame = at->thread_frame ? frame : python_read_word(reader, cframe + at->cframe_frame);
    thread.is_collecting =
        python_read_number(reader, interpreter + at->interpreter_gc + at->gc_collecting, 4);
    return thread;
}

#endif
