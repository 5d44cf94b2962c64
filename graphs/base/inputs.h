/* The files that this process reads, which no output may replace. Any thread may note one. */
#ifndef ODDRANK_GRAPHS_INPUTS_H
#define ODDRANK_GRAPHS_INPUTS_H

#include <glib.h>

/* Also for a file that would have been read, had it been there. */
void inputs_note(const char *path);

/* For a file that is left to another process, which checks it. */
void inputs_drop(const char *path);

/* The output of exactly this path may replace an input, since it holds all that the input did. */
void inputs_allow_update(const char *output);

/* For a process that goes on to an unrelated task. */
void inputs_forget(void);

/* Through links and other spellings too. */
gboolean inputs_are_same_file(const char *path, const char *other);

gboolean inputs_has(const char *path);

/* Fails if one of these paths is an input. */
gboolean inputs_check(const GPtrArray *output_paths, GError **error);

#endif
