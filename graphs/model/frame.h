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
    bool startup;   /* the C library's way to main or to a thread's function, such as _start */
    uint32_t index; /* from 0, below profile_frame_count() */
};

#endif
