/* A thread's debug registers. For one signal handler at a time; may change errno.
 *
 * A watchpoint triggers once, after the access, and sends RECORDER_SIGNAL. The kernel then turns it
 * off, so a thread that has the signal blocked pays for one trap and no more. */
#ifndef ODDRANK_WATCH_WATCHPOINTS_H
#define ODDRANK_WATCH_WATCHPOINTS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { WATCHPOINT_LIMIT = 4 };

/* A zeroed one is closed. */
struct watchpoint {
    int descriptor;
    uint64_t id; /* the kernel's: the program may close the descriptor, and reuse its number */
    uint64_t hits;
    bool is_armed;
    bool is_loaded; /* the kernel still owes it a trigger */
    bool signals;
};

enum watchpoint_state { WATCHPOINT_WAITING, WATCHPOINT_TRIGGERED, WATCHPOINT_LOST };

/* Opens it if need be. `size` is 1, 2, 4 or 8, and divides `address`. It always sees stores.
 * False if there is no register or no descriptor to be had; with EAGAIN, only for the moment. */
bool watchpoint_arm(struct watchpoint *point, uintptr_t address, unsigned size, bool sees_loads);

/* The same for one byte in another thread, which gets a signal only if asked
 * for. The point stays that thread's until it is closed. False sets errno. */
bool watchpoint_arm_other(struct watchpoint *point, int tid, bool signals, uintptr_t address,
                          bool sees_loads);

/* False if it was armed, and has triggered or been lost since. */
bool watchpoint_disarm(struct watchpoint *point);

/* For the calling thread's, once it has triggered. Another thread can then arm it without opening
 * it anew. */
void watchpoint_reload(struct watchpoint *point);

/* For an armed one, which is no longer armed unless it is waiting. */
enum watchpoint_state watchpoint_check(struct watchpoint *point);

bool watchpoint_has_sent(const struct watchpoint *point, const siginfo_t *info);

/* Also for another thread's once that has ended, and in a forked child. */
void watchpoint_close(struct watchpoint *point);

#endif
