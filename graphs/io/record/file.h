/* A record's bytes, copied so that neither a live writer nor a shrinking file can disturb us. */
#ifndef ODDRANK_IO_RECORD_FILE_H
#define ODDRANK_IO_RECORD_FILE_H

#include <glib.h>
#include <stdbool.h>

#include "plugin/record/format.h"

#define RECORD_RANK_LIMIT (1 << 24)

struct record_file {
    const char *path;
    int descriptor;
    struct record_header header; /* its sizes, rank and clock rate are sound */
    bool locked;
    char *bytes; /* header.used of them, after record_file_copy() */
};

/* Reads and checks the header. Close the file even if this fails. */
gboolean record_file_open(struct record_file *file, const char *path, GError **error);

/* Opens and closes the file, for its header alone. */
gboolean record_file_header(const char *path, struct record_header *header, GError **error);

gboolean record_file_copy(struct record_file *file, GError **error);

/* What a counter has become since the copy, which had it at `copied`. */
uint64_t record_file_counter_now(const struct record_file *file, size_t offset, uint64_t copied);

void record_file_close(struct record_file *file);

/* "PATH: damaged: CAUSE". Always FALSE. */
#define record_file_damaged(file, error, cause, ...)                                               \
    graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: damaged: " cause, (file)->path, __VA_ARGS__)

/* Whether `path` is a regular file that starts with RECORD_MAGIC or MERGED_MAGIC, as given. */
bool file_has_magic(const char *path, const char *magic);

static inline bool record_is_same_job(const struct record_header *a, const struct record_header *b)
{
    return a->world_size == b->world_size && g_str_equal(a->job, b->job);
}

#endif
