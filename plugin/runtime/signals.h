/* The signal that brings samples and watchpoint traps. */
#ifndef ODDRANK_RUNTIME_SIGNALS_H
#define ODDRANK_RUNTIME_SIGNALS_H

#include "plugin/support/masks.h"

/* Any other signal is the program's to handle, block or await. The C library denies it this one,
 * and sends it only for setuid and its kin. It is queued, and fatal where nothing handles it. */
#define RECORDER_SIGNAL SIGNAL_OF_SETXID

/* Returns whether the signal was meant for it. It runs on the side stack with all signals blocked,
 * and may change errno. */
typedef bool signal_client(const siginfo_t *info, ucontext_t *context);

/* Offers each RECORDER_SIGNAL to `client`. Adding one again does nothing. */
void signals_listen(signal_client *client);

/* For the watchdog, before it causes the signal: the C library sets its own handler when the first
 * thread is made. False if the signal must not be caused. */
bool signals_claim(void);

/* Whether the thread has a stack for the signal, and has not blocked it by a bare system call. */
bool signals_may_reach(int tid);

#endif
