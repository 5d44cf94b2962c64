#ifndef ODDRANK_TOOLS_EXACT_PROGRAM_H
#define ODDRANK_TOOLS_EXACT_PROGRAM_H

#include <glib.h>

/* Fails for a program that the exact engine cannot or should not run. */
gboolean exact_program_check(const char *program, GError **error);

#endif
