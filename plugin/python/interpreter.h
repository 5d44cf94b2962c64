/* The CPython of this process. It is found when a stack first passes through it, from its dynamic
 * symbols, so it may be stripped, part of the program or loaded late. Safe in signal handlers. */
#ifndef ODDRANK_PYTHON_INTERPRETER_H
#define ODDRANK_PYTHON_INTERPRETER_H

#include <link.h>

#include "plugin/python/layout.h"

struct python_interpreter {
    bool is_known; /* and still loaded */
    struct python_layout layout;
    uintptr_t runtime;   /* _PyRuntime */
    uintptr_t code_type; /* PyCode_Type */
    uintptr_t evaluate;  /* _PyEval_EvalFrameDefault */
    uintptr_t finalize;  /* Py_FinalizeEx, or what it jumps to */
    uintptr_t (*this_thread_state)(void);

    /* Its module: only l_addr and l_ld are set. */
    struct link_map object;
};

extern struct python_interpreter python;

/* The minor version of a CPython that was met and cannot be read; 8 stands for all before it too.
 * 0 if there is none. */
extern unsigned python_unknown_minor;

/* Whether the module holds the interpreter, which can then be read. Of several, the first is. */
bool python_adopt(const struct link_map *object);

/* The address of a variable that the interpreter exports, or 0. */
uintptr_t python_variable(const char *name);

#endif
