/* From 3.12 on, os.fork() warns if the process has a second thread. It reads their number from
 * /proc with the next fread(), so the watchdog is taken out of that one answer. */
#ifndef ODDRANK_RUNTIME_FORK_WARNING_H
#define ODDRANK_RUNTIME_FORK_WARNING_H

#include "plugin/support/basics.h"

extern THREAD_LOCAL bool fork_warning_is_due;

/* In the parent, after a fork. */
void fork_warning_expect(void);

/* If it is due: with what fread() has given. */
void fork_warning_avert(char *bytes, size_t size);

#endif
