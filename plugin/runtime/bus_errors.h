/* A mapped record that is truncated, or whose disk fails, raises SIGBUS. That must cost only the
 * record. The kernel ends a thread that has the signal blocked, so it is kept open, unseen, for
 * those that write to the record. All is safe in signal handlers. */
#ifndef ODDRANK_RUNTIME_BUS_ERRORS_H
#define ODDRANK_RUNTIME_BUS_ERRORS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum bus_error {
    BUS_ERROR_PROGRAMS,
    BUS_ERROR_SETTLED, /* the record's, or pending again */
    BUS_ERROR_FATAL,   /* a fault of the program's, which has the signal blocked */
};

enum bus_error bus_errors_judge(const siginfo_t *info, ucontext_t *context);

/* Keeps it open for this thread from now on. */
void bus_errors_open(void);

/* In a forked child, which has no record. */
void bus_errors_close(void);

/* Whether this thread's mask lacks SIGBUS only because of that. */
bool bus_errors_are_hidden(void);

/* Opens it until a handler of ours returns. */
struct bus_state {
    bool is_hidden;
    uint64_t rest_of_mask;
};
struct bus_state bus_errors_open_in_handler(const ucontext_t *context);
void bus_errors_leave_handler(struct bus_state before);

#endif
