/* Signs of messages that pass through shared memory or a device, and cannot be seen. They are read
 * off the main thread, since libraries keep other threads awake in a hang too. For the watchdog. */
#ifndef ODDRANK_RUNTIME_WAKEUPS_H
#define ODDRANK_RUNTIME_WAKEUPS_H

#include <stdbool.h>
#include <stdint.h>

/* After each heartbeat: whether something other than the clock or a socket has woken it, or it has
 * run while shared memory changes or a GPU or a fast network is open. Those are sought once in
 * `gap_ns`. */
bool wakeups_have_come(uint64_t now_ns, uint64_t gap_ns);

#endif
