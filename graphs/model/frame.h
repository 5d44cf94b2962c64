/* A named frame of a call path. */
#ifndef ODDRANK_MODEL_FRAME_H
#define ODDRANK_MODEL_FRAME_H

#include <stdbool.h>
#include <stdint.h>

enum profile_frame_kind {
    PROFILE_FRAME_FUNCTION, /* inlined or not */
    PROFILE_FRAME_UNNAMED,  /* code with no symbol: "libfoo.so+0x1a40", or "[generated code]" */
    PROFILE_FRAME_CALL,     /* an MPI function, by its C name */
    PROFILE_FRAME_MARK,     /* a point of interest; `function` is its tag */
    PROFILE_FRAME_CUT,      /* "[unknown callers]" */
    PROFILE_FRAME_KINDS     /* merged profiles store these numbers, so a new kind goes last */
};

/* Whose code a frame is. graphs/model/frame.c has a row of these for each kind of frame or library.
 */
enum frame_trait {
    FRAME_USER = 1U << 0,    /* the program's, or of a library of its choice */
    FRAME_RUNTIME = 1U << 1, /* a language's, also where it is inlined from the system's headers */
    FRAME_OPENMP = 1U << 2,  /* a runtime in which threads wait for each other */
    FRAME_MPI = 1U << 3,     /* a call, or the code of an MPI library */
    FRAME_MAY_START = 1U << 4, /* of a library that starts programs and threads */
    FRAME_PYTHON = 1U << 5,    /* Python's code, or what stands for its collector or its exit */
    FRAME_PACKAGE = 1U << 6,   /* a Python package's, which would be the user's if not installed */
};

/* The module of Python's frames. */
#define FRAME_PYTHON_MODULE "[python]"

/* Strings are valid UTF-8 but otherwise the user's text. Within a profile, equal strings are one
 * pointer and equal frames are one frame. */
struct profile_frame {
    const char *function; /* never NULL; C++ names have their parameter types */
    const char
        *routine;     /* the same, but unnamed code has the offset at which its function starts */
    const char *file; /* "heat.c"; NULL without debug information */
    const char *file_path; /* the same with its folder, which may differ between builds */
    const char *module;    /* "libfoo.so.1"; NULL for all that lies in no binary */
    uint32_t line;         /* where the function was, or made its call; 0 if unknown */
    uint32_t call_class;   /* enum record_call_class, for PROFILE_FRAME_CALL */
    enum profile_frame_kind kind;
    uint32_t traits; /* enum frame_trait */
    bool startup;    /* the C library's way to main or to a thread's function, such as _start */
    bool installed;  /* of Python's library or a package that the program uses, or called by one */
    uint32_t index;  /* from 0, below profile_frame_count() */
};

/* Whether it is anything but the user's code. */
static inline bool frame_is_system(const struct profile_frame *frame)
{
    return !(frame->traits & FRAME_USER);
}

/* These work out `traits` and `startup` for a new frame. `caller` is NULL if it has none. */
uint32_t frame_find_traits(const struct profile_frame *frame);
bool frame_is_startup(const struct profile_frame *frame, const struct profile_frame *caller);

#endif
