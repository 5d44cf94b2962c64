/* Reads a Python exception. None of its code is run, so the message is made from its arguments.
 * Safe in signal handlers; may change errno. */
#ifndef ODDRANK_EXCEPTIONS_TRACEBACKS_H
#define ODDRANK_EXCEPTIONS_TRACEBACKS_H

#include "plugin/python/frames.h"
#include "plugin/python/objects.h"
#include "plugin/record/format_exceptions.h"

/* Before 3.12, `value` may still be what the exception is to be made from, or 0. */
struct raised {
    uintptr_t type, value, traceback;
};

/* Zeros if it is no exception. */
struct raised raised_from(struct python_reader *reader, uintptr_t exception);

/* The one during whose handling it was raised; zeros if there is none. */
struct raised raised_context(struct python_reader *reader, struct raised raised);

/* Whether it only asks for an orderly end, as sys.exit(0) and Ctrl-C do. */
bool raised_is_harmless(struct python_reader *reader, struct raised raised);

/* In the rest, `stack` holds the frames of the exception's thread, and its reader is used. */

enum raised_course {
    RAISED_UNKNOWN,      /* it was caught, by a frame that has returned */
    RAISED_IN_HANDLER,   /* of `except` or `finally` */
    RAISED_UNWINDING,    /* the `__exit__` of a `with` runs */
    RAISED_ENDS_THREAD,  /* the module threading has caught it */
    RAISED_ENDS_PROGRAM, /* it has left the outermost frame */
};

enum raised_course raised_course(struct python_stack *stack, struct raised raised);

/* While an object is freed, the exception that unwinds the stack is put by in variables of C. This
 * looks for those above `sp`, which takes a millisecond or two. Zeros if there are none. */
struct raised raised_put_by(struct python_stack *stack, uintptr_t sp);

/* The path of the thread's frames; 0 if there is no room. */
record_ref raised_here(const struct python_stack *stack);

/* Sets the flags, `latest` and `cause`. False if it could not be read. */
bool raised_describe(struct python_stack *stack, struct raised raised,
                     struct record_exception *entry);

#endif
