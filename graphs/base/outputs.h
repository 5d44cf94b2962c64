/* Writes one or several files whole or not at all: each goes to a hidden file beside its path,
 * and takes its name only when all have been written. A replaced file keeps its permissions.
 * A device, a pipe or a standard stream is written in place. No file of inputs.h is replaced.
 * A symbolic link is followed, except in an output folder: one with jobs or records in it, or that
 * of outputs_make_folder(). There the link itself is replaced. */
#ifndef ODDRANK_GRAPHS_OUTPUTS_H
#define ODDRANK_GRAPHS_OUTPUTS_H

#include <glib.h>
#include <stdio.h>

typedef struct outputs outputs;

outputs *outputs_new(void);

/* Removes whatever was not committed. */
void outputs_free(outputs *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outputs, outputs_free)

/* For a folder whose files the tool names. */
gboolean outputs_make_folder(outputs *files, const char *folder, GError **error);

/* Starts the next file. The stream belongs to `files` and is valid until the next call on it,
 * which also reports any failed write: callers need not check their fprintf. */
FILE *outputs_open(outputs *files, const char *path, GError **error);

gboolean outputs_add(outputs *files, const char *path, const void *data, size_t size,
                     GError **error);

/* Gives every file its name. After any failure, only outputs_free may be called. */
gboolean outputs_commit(outputs *files, GError **error);

/* All of the above for a single file. */
gboolean output_write(const char *path, const void *data, size_t size, GError **error);

#endif
