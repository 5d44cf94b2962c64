/* What the user should be told about input that could be read in part. */
#ifndef ODDRANK_BASE_NOTES_H
#define ODDRANK_BASE_NOTES_H

#include <glib.h>

/* Appends one line of valid UTF-8, with no control characters, to an array that frees it. */
void notes_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
