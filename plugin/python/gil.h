/* Tells a wait for the GIL from other waits. For the watchdog alone. */
#ifndef ODDRANK_PYTHON_GIL_H
#define ODDRANK_PYTHON_GIL_H

#include <stdbool.h>
#include <stdint.h>

/* What precedes the condition variable in struct _gil_runtime_state, in every known version. */
struct python_gil {
    uintptr_t last_holder;
    int32_t locked;
    uint64_t switch_number;
};

/* If `futex` lies in the condition variable of a GIL that is held: the holder's thread id, and how
 * often the GIL has changed hands. Else 0. */
int python_gil_holder(uintptr_t futex, uint64_t *switches);

#endif
