#include "plugin/python/gil.h"

#include <pthread.h>

#include "plugin/python/threads.h"
#include "plugin/support/peek.h"
#include "plugin/support/side_stack.h"

/* Where the futex lies in the variable is the C library's secret, so each place is tried. Nothing
 * else has a live thread state at that distance. */
int python_gil_holder(uintptr_t futex, uint64_t *switches)
{
    enum { WORD = sizeof(uintptr_t) };
    static struct python_reader reader;
    for (size_t into = futex % WORD; LOAD(python.is_known) && into < sizeof(pthread_cond_t);
         into += WORD) {
        struct python_gil gil;
        if (!peek(&gil, futex - into - sizeof gil, sizeof gil) || gil.locked != 1)
            continue;
        python_reader_start(&reader);
        int tid =
            side_stack_tid(python_read_word(&reader, gil.last_holder + python.layout.at.thread_id));
        if (tid && python_thread_state(&reader, tid) == gil.last_holder) {
            *switches = gil.switch_number;
            return tid;
        }
    }
    return 0;
}
