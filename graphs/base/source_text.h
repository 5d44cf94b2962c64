/* The text of a program's source file, whatever ends its lines. */
#ifndef ODDRANK_BASE_SOURCE_TEXT_H
#define ODDRANK_BASE_SOURCE_TEXT_H

#include <glib.h>
#include <stdint.h>

/* Without a byte order mark, for g_free(); empty unless it is a file of up to `most_bytes`.
 * `*doubt` says why the text is missing or may be wrong for that run, or is NULL. */
char *source_text_read(const char *path, int64_t most_bytes, uint64_t run_unix_ns,
                       const char **doubt);

/* The start of the next line, or the text's end. */
const char *source_text_next(const char *line);

/* The line in valid UTF-8, for g_free(). */
char *source_text_copy(const char *line);

#endif
