#include "graphs/io/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graphs/base/error.h"

enum { COPY_TRIES = 4, SMALLEST_HEADER = offsetof(struct record_header, heartbeat_unix_ns) };

/* Without O_NONBLOCK, a named pipe would wait for its writer. */
static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* Short only at the end of the file. */
static ssize_t read_at(int descriptor, void *buffer, size_t size, size_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count =
            pread(descriptor, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (count == 0)
            break;
        if (count > 0)
            done += count;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

/* On NFS, a snapshot that another host replaces is gone even for those who have it open. */
static bool reopen_if_stale(struct record_file *file, int tries)
{
    if (errno != ESTALE || tries == COPY_TRIES)
        return false;
    close(file->descriptor);
    file->descriptor = open_to_read(file->path);
    return file->descriptor >= 0;
}

static gboolean fail_truncated(const struct record_file *file, size_t size, size_t wanted,
                               GError **error)
{
    return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                       "%s: truncated after %zu of %zu bytes; if it is a copy, copy it again",
                       file->path, size, wanted);
}

static gboolean check_format(const struct record_file *file, size_t size, GError **error)
{
    const struct record_header *header = &file->header;
    if (size == 0)
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                           "%s: empty; its rank has only just started, or the disk was full",
                           file->path);
    if (memcmp(header->magic, RECORD_MAGIC, MIN(size, RECORD_MAGIC_SIZE)) != 0)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: not an oddrank record", file->path);
    if (size < SMALLEST_HEADER)
        return fail_truncated(file, size, sizeof *header, error);
    if (header->byte_order == GUINT32_SWAP_LE_BE(RECORD_BYTE_ORDER))
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written in the other byte order; read it on a machine like the "
                           "one that ran the job",
                           file->path);
    if (header->byte_order != RECORD_BYTE_ORDER || header->version == 0)
        return record_file_damaged(file, error, "byte order %#x, format %u", header->byte_order,
                                   header->version);
    if (header->version > RECORD_VERSION)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written by format %u, this build reads up to %u; upgrade oddrank",
                           file->path, header->version, RECORD_VERSION);
    return TRUE;
}

static gboolean check_fields(const struct record_file *file, GError **error)
{
    const struct record_header *header = &file->header;
    if (header->header_size < SMALLEST_HEADER || header->header_size % RECORD_ALIGNMENT ||
        header->used < header->header_size || header->used % RECORD_ALIGNMENT ||
        header->used > RECORD_SIZE_LIMIT)
        return record_file_damaged(file, error, "a header of %u bytes in a record of %u",
                                   header->header_size, header->used);
    if (header->rank < 0 || header->rank >= header->world_size)
        return record_file_damaged(file, error, "rank %d of %d", header->rank, header->world_size);
    if (header->world_size > RECORD_RANK_LIMIT)
        return graphs_fail(error, GRAPHS_ERROR_LIMIT, "%s: a job of %d ranks; the limit is %d",
                           file->path, header->world_size, RECORD_RANK_LIMIT);
    if (header->ticks_per_second == 0)
        return record_file_damaged(file, error, "%s", "its clock has no rate");
    return TRUE;
}

static gboolean read_header(struct record_file *file, GError **error)
{
    struct record_header *header = &file->header;
    memset(header, 0, sizeof *header);
    ssize_t size = read_at(file->descriptor, header, sizeof *header, 0);
    for (int tries = 1; size < 0 && reopen_if_stale(file, tries); tries++)
        size = read_at(file->descriptor, header, sizeof *header, 0);
    if (size < 0)
        return graphs_fail_errno(error, file->path, "read");
    if (!check_format(file, size, error) || !check_fields(file, error))
        return FALSE;
    if (header->header_size < sizeof *header)
        memset((char *)header + header->header_size, 0, sizeof *header - header->header_size);
    return TRUE;
}

gboolean record_file_open(struct record_file *file, const char *path, GError **error)
{
    *file = (struct record_file){path, open_to_read(path), .bytes = NULL};
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return graphs_fail_errno(error, path, "read");
    if (!S_ISREG(status.st_mode))
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: not a regular file, so not a record",
                           path);
    return read_header(file, error);
}

/* As many of the record's bytes as the file has, or -1. */
static ssize_t copy_once(struct record_file *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return -1;
    if (status.st_size < file->header.used)
        return status.st_size;
    file->bytes = g_realloc(file->bytes, file->header.used);
    return read_at(file->descriptor, file->bytes, file->header.used, 0);
}

static bool has_changed(const struct record_file *file)
{
    uint32_t changes = file->header.changes;
    read_at(file->descriptor, &changes, sizeof changes, offsetof(struct record_header, changes));
    return changes != file->header.changes;
}

gboolean record_file_copy(struct record_file *file, GError **error)
{
    /* Snapshots are never locked, and locks are slow on the file systems that hold them. */
    bool is_mapped = !(file->header.flags & RECORD_SNAPSHOT);
    file->locked =
        is_mapped && flock(file->descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* The header is read after the lock, or a rank that has just ended would seem killed. */
    for (int tries = 1;; tries++) {
        if (!read_header(file, error))
            return FALSE;
        ssize_t size = copy_once(file);
        if (size < 0 && reopen_if_stale(file, tries))
            continue;
        if (size < 0)
            return graphs_fail_errno(error, file->path, "read");
        if (size < file->header.used)
            return fail_truncated(file, size, file->header.used, error);
        if (!file->locked || tries == COPY_TRIES || !has_changed(file))
            return TRUE;
    }
}

uint64_t record_file_counter_now(const struct record_file *file, size_t offset, uint64_t copied)
{
    if (file->locked)
        read_at(file->descriptor, &copied, sizeof copied, offset);
    return copied;
}

void record_file_close(struct record_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->bytes);
}

gboolean record_file_header(const char *path, struct record_header *header, GError **error)
{
    struct record_file file;
    gboolean is_sound = record_file_open(&file, path, error);
    if (is_sound)
        *header = file.header;
    record_file_close(&file);
    return is_sound;
}

bool file_has_magic(const char *path, const char *magic)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    struct record_file file;
    record_file_open(&file, path, NULL); /* reads the start, whatever it is */
    record_file_close(&file);
    return memcmp(file.header.magic, magic, RECORD_MAGIC_SIZE) == 0;
}
