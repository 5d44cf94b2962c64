/* A mapped record that is truncated, or whose disk fails, raises SIGBUS. That must cost only the
 * record. The kernel ends a thread that has the signal blocked, so such a thread opens it for as
 * long as it works on the record. All is safe in signal handlers, and keeps errno. */
#ifndef ODDRANK_RUNTIME_BUS_ERRORS_H
#define ODDRANK_RUNTIME_BUS_ERRORS_H

#include "plugin/support/masks.h"

enum bus_error {
    BUS_ERROR_PROGRAMS,
    BUS_ERROR_SETTLED, /* the record's, or pending again */
    BUS_ERROR_FATAL,   /* a fault of the program's, which has the signal blocked */
};

/* May change errno. */
enum bus_error bus_errors_judge(const siginfo_t *info, ucontext_t *context);

/* Set for a thread that is known not to block it, which need not ask the kernel. */
extern THREAD_LOCAL bool bus_errors_are_open;

struct bus_guard {
    bool has_opened;
    bool was_lent;
};

struct bus_guard bus_errors_open(void);
struct bus_guard bus_errors_open_in_handler(const ucontext_t *context);
void bus_errors_close(const struct bus_guard *guard);

/* Keeps it open to the end of the block. */
#define OPEN_BUS_ERRORS(how)                                                                       \
    const struct bus_guard bus_guard __attribute__((cleanup(bus_errors_close), unused)) = (how)

#endif
