#include "plugin/python/threads.h"

#include "plugin/support/side_stack.h"

/* The lists may change while they are read. */
enum { MOST_STEPS = 4 * SIDE_STACK_LIMIT };

uintptr_t python_thread_state(struct python_reader *reader, int tid)
{
    if (!tid)
        return python.this_thread_state();
    const struct python_offsets *at = &python.layout.at;
    uintptr_t wanted = side_stack_owner(tid), found = 0;
    uintptr_t interpreter = python_read_word(reader, python.runtime + at->runtime_interpreters);
    for (size_t steps = 0; wanted && interpreter && steps < MOST_STEPS; steps++) {
        uintptr_t state = python_read_word(reader, interpreter + at->interpreter_threads);
        /* The oldest comes last. A newer one with the same id is of a thread yet to start, and an
         * older one without frames may be left from a thread that has ended. */
        for (; state && steps < MOST_STEPS; steps++) {
            if (python_read_word(reader, state + at->thread_id) == wanted &&
                (!found || python_thread_read(reader, state).frame))
                found = state;
            state = python_read_word(reader, state + at->thread_next);
        }
        interpreter = python_read_word(reader, interpreter + at->interpreter_next);
    }
    return found;
}
