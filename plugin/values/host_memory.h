/* Tells whether the program's memory can be read in place: it is mapped, and is certain to be the
 * host's own. Reading a GPU's would fault, or move its pages. Under Valgrind nothing can, since
 * Memcheck would object to values that the program has left undefined. For one thread at a time,
 * within a recorded call; may change errno. */
#ifndef ODDRANK_VALUES_HOST_MEMORY_H
#define ODDRANK_VALUES_HOST_MEMORY_H

#include "plugin/runtime/threads.h"

/* What is known of memory outside the stack is up to a tenth of a second old. So a mapping, which
 * may have gone since, is accepted only if MPI `must_touch` it too, and would fault as well. */
bool host_memory_is_elsewhere(uintptr_t start, size_t size, bool must_touch, record_ticks now);

/* For bytes that host_memory_holds() has just accepted: until when a call with the same arguments
 * may read them without asking. 0 if their place could pass to a GPU sooner. */
record_ticks host_memory_lasts_until(uintptr_t start, size_t size, bool must_touch);

/* The ends of this thread's own stack; 0 until they are needed. */
extern THREAD_LOCAL struct stack_range host_stack;

/* Among the frames of the call's callers. */
static inline bool host_stack_holds(const struct thread *thread, uintptr_t start, size_t size)
{
    uintptr_t sp = thread->call_sp;
    return sp >= host_stack.start && start >= sp && start < host_stack.end &&
           size <= host_stack.end - start;
}

/* For at most a page of bytes. */
static inline bool host_memory_holds(const struct thread *thread, uintptr_t start, size_t size,
                                     bool must_touch, record_ticks now)
{
    return host_stack_holds(thread, start, size) ||
           host_memory_is_elsewhere(start, size, must_touch, now);
}

#endif
