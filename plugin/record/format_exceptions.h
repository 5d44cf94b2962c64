/* The C++ exception that a thread last threw, and Python's exceptions. Part of the record format:
 * see format.h. */
#ifndef ODDRANK_RECORD_FORMAT_EXCEPTIONS_H
#define ODDRANK_RECORD_FORMAT_EXCEPTIONS_H

#include "plugin/record/format.h"

enum record_exception_state {
    RECORD_EXCEPTION_NONE,
    RECORD_EXCEPTION_IN_FLIGHT,
    RECORD_EXCEPTION_CAUGHT,     /* its handler may have been left since */
    RECORD_EXCEPTION_IN_HANDLER, /* the thread ended the process in its handler, or Python's is in
                                    it */

    /* Only Python's. */
    RECORD_EXCEPTION_UNCAUGHT, /* it ended the script; if by sys.exit() in a handler, at catch_path
                                */
    RECORD_EXCEPTION_ENDED_THREAD,
    RECORD_EXCEPTION_QUIT, /* a SystemExit with status 0 ended the script */
};

enum record_exception_flag {
    RECORD_EXCEPTION_PYTHON = 1, /* `thrown` is when it was first seen, and nothing is counted */
    RECORD_EXCEPTION_ROUGH = 2,  /* str() may say more than the latest's message */
    RECORD_EXCEPTION_EXIT = 4,   /* the latest is a SystemExit */
};

struct record_throw {
    record_ref path;
    uint32_t times;    /* that the thread has thrown on this path; 0 if unknown */
    char type[136];    /* as type_info::name() or Python has it; empty if there is none */
    char message[344]; /* empty if it could not be had without running the program's code */
};

/* There is one for each of a few threads. */
struct record_exception {
    uint32_t state;
    int32_t tid;
    record_ref catch_path;
    uint32_t flags;
    record_ticks thrown;
    record_ticks caught; /* 0 while it is in flight */
    uint64_t call_count; /* the thread's, at the throw */
    struct record_throw latest;
    struct record_throw cause; /* the first of those during whose handling it was thrown */
};

#endif
