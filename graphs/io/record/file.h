/* A record's bytes, copied so that neither a live writer nor a shrinking file can disturb us. */
#ifndef ODDRANK_IO_RECORD_FILE_H
#define ODDRANK_IO_RECORD_FILE_H

#include <glib.h>
#include <stdbool.h>

#include "plugin/record/format_hosts.h"

#define RECORD_RANK_LIMIT (1 << 24)

enum { RECORD_SMALLEST_HEADER = offsetof(struct record_header, heartbeat_unix_ns) };

struct record_file {
    const char *path;
    int descriptor;
    struct record_header header; /* its sizes, rank and clock rate are sound */
    bool locked;
    char *bytes;   /* header.used of them, after record_file_copy() */
    uint64_t size; /* when it was opened */
    bool is_stale; /* another host has replaced it */
    int reopenings;
    /* For a rank in a host file: */
    char *host_path; /* which `path` then is too */
    int32_t rank;
    uint32_t position;
    bool has_lost_rank;
    int round;
    struct host_frame sections, dictionary;
};

/* Reads and checks the header. FOLDER/rank-N.rec also names a rank in a host file of that folder,
 * and a host file names its first rank. * Close the file even if this fails. */
gboolean record_file_open(struct record_file *file, const char *path, GError **error);

/* A host file stays open from one of its ranks to the next, and so shows them as they were when it
 * was opened. This ends that for all threads. Listing a folder's ranks does so too. */
void record_files_refresh(void);

/* Opens and closes the file, for its header alone. */
gboolean record_file_header(const char *path, struct record_header *header, GError **error);

/* Whether the writer of a mapped record lives. */
bool record_file_is_locked(const struct record_file *file);

gboolean record_file_copy(struct record_file *file, GError **error);

/* What a counter has become since the copy, which had it at `copied`. */
uint64_t record_file_counter_now(const struct record_file *file, size_t offset, uint64_t copied);

void record_file_close(struct record_file *file);

/* "PATH: damaged: CAUSE". Always FALSE. */
#define record_file_damaged(file, error, cause, ...)                                               \
    graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: damaged: " cause, (file)->path, __VA_ARGS__)

/* ---- For the reader of host files ---- */

/* Reads nothing. Close the file even if this fails. */
gboolean record_file_open_plainly(struct record_file *file, const char *path, GError **error);

/* Short only at the end of the file. -1 sets errno. */
ssize_t record_file_read(struct record_file *file, void *buffer, size_t size, uint64_t offset);

/* After a failure. If the file was replaced meanwhile, opens the new one and clears the error. */
bool record_file_may_retry(struct record_file *file, GError **error);

struct file_format {
    const char *magic;
    uint32_t version;
    size_t least_size, usual_size; /* of its header */
};

/* `start` is a zero-padded header that begins as a record's does. The file had `size` of it. */
gboolean record_file_check_format(const struct record_file *file, const struct file_format *format,
                                  const void *start, size_t size, GError **error);

/* Always FALSE. */
gboolean record_file_truncated(const struct record_file *file, size_t size, size_t wanted,
                               GError **error);

/* Whether `path` is a regular file that starts with that magic number. */
bool file_has_magic(const char *path, const char *magic);

/* Whether it starts as a record does, or as a host file. */
bool file_holds_records(const char *path);

/* For headers of records or of a profile's ranks. */
#define record_is_same_job(a, b)                                                                   \
    ((a)->world_size == (b)->world_size && g_str_equal((a)->job, (b)->job))

#endif
