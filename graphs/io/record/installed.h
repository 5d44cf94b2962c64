/* Tells a Python program's own code from that of the packages that it uses. */
#ifndef ODDRANK_IO_RECORD_INSTALLED_H
#define ODDRANK_IO_RECORD_INSTALLED_H

#include "graphs/io/record/record.h"

/* What the interpreter was told to run. It points into its record. */
struct python_program {
    const char *file;      /* NULL if no frame shows it */
    size_t package_length; /* if it is installed itself: how much of `file` names its package */
};

struct python_program installed_find_program(const record *stored);

/* Whether a file of Python code is the standard library's, another package's, or generated. */
bool installed_is_source(const struct python_program *program, const char *path);

/* The same for a binary. `user` is the installed binary that called it, or NULL. */
bool installed_is_binary(const struct python_program *program, const char *path, const char *user);

#endif
