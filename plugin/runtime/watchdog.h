/* A thread that keeps the record current, whatever the program's threads are doing. */
#ifndef ODDRANK_RUNTIME_WATCHDOG_H
#define ODDRANK_RUNTIME_WATCHDOG_H

#include "plugin/runtime/options.h"

void watchdog_configure(const struct options *options);

/* For one thread at a time. A failure to start gets a warning. */
void watchdog_start(void);
void watchdog_stop(void);

/* Stops it until the kernel has forgotten it. False if it was not running. */
bool watchdog_pause(void);
void watchdog_resume(void);

/* After a thread was made, or when one needs a new source of samples. Keeps errno. */
void watchdog_tell_of_thread(void);

/* At exit: waits a moment for it to bring the threads' accounts up to date. */
void watchdog_settle_accounts(void);

/* Waits, but not for long, until the main thread is sighted. Safe in signal handlers. */
void watchdog_look_at_main(void);

#endif
