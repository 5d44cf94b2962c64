/* The program's signal actions. The kernel is given a handler of ours where a signal is watched,
 * or would find the side stack. The program goes on setting, seeing and receiving its own. */
#ifndef ODDRANK_RUNTIME_ACTIONS_H
#define ODDRANK_RUNTIME_ACTIONS_H

#include <signal.h>
#include <stdbool.h>

enum signal_fate {
    FATE_HANDLED,
    FATE_HANDLED_ONCE, /* the action is the default from now on */
    FATE_FATAL,
};

/* Hears of a signal before its action is taken, with all signals blocked. It may change errno.
 * False drops the signal. */
typedef bool signal_observer(const siginfo_t *info, const ucontext_t *context,
                             enum signal_fate fate);

/* Before the first thread gets a side stack; and again for actions that were set out of sight. */
void actions_adopt(void);

/* For a signal whose default action ends the process. */
void actions_watch(int number, signal_observer *observer);

/* These are safe in signal handlers. Only of a fault does the observer hear when it is handled. */
bool actions_is_fault(int number);
bool actions_is_default(int number);

#endif
