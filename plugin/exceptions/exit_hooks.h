/* Stands in front of a few functions of CPython's, to see how a script ends before the interpreter
 * has forgotten it. */
#ifndef ODDRANK_EXCEPTIONS_EXIT_HOOKS_H
#define ODDRANK_EXCEPTIONS_EXIT_HOOKS_H

#include "plugin/python/reader.h"

/* After python_objects_find(). Does what is still to be done; without a reader, only what needs
 * no running interpreter. Safe in signal handlers. */
void exit_hooks_install(struct python_reader *reader);

#endif
