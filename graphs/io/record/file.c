#include "graphs/io/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "graphs/io/record/host_file.h"
#include "graphs/io/record/host_index.h"

enum { COPY_TRIES = 4 };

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

ssize_t record_file_read(struct record_file *file, void *buffer, size_t size, uint64_t offset)
{
    ssize_t count = read_at(file->descriptor, buffer, size, offset);
    file->is_stale = count < 0 && errno == ESTALE;
    return count;
}

/* Without O_NONBLOCK, a named pipe would wait for its writer. */
static gboolean open_path(struct record_file *file, GError **error)
{
    file->descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return graphs_fail_errno(error, file->path, "read");
    file->size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) ||
           graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: not a regular file, so not a record",
                       file->path);
}

gboolean record_file_open_plainly(struct record_file *file, const char *path, GError **error)
{
    *file = (struct record_file){.path = path};
    return open_path(file, error);
}

/* On NFS, a snapshot that another host replaces is gone even for those who have it open. */
bool record_file_may_retry(struct record_file *file, GError **error)
{
    if (!file->is_stale || ++file->reopenings == COPY_TRIES)
        return false;
    file->is_stale = false;
    close(file->descriptor);
    g_clear_error(error);
    return open_path(file, error);
}

gboolean record_file_truncated(const struct record_file *file, size_t size, size_t wanted,
                               GError **error)
{
    return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                       "%s: truncated after %zu of %zu bytes; if it is a copy, copy it again",
                       file->path, size, wanted);
}

gboolean record_file_check_format(const struct record_file *file, const struct file_format *format,
                                  const void *start, size_t size, GError **error)
{
    struct record_header header;
    memcpy(&header, start, offsetof(struct record_header, header_size));
    if (size == 0)
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                           "%s: empty; its rank has only just started, or the disk was full",
                           file->path);
    if (memcmp(header.magic, format->magic, MIN(size, RECORD_MAGIC_SIZE)) != 0)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: %s", file->path,
                           memcmp(header.magic, HOST_MAGIC, RECORD_MAGIC_SIZE) == 0
                               ? "a host file under another name; give it its name back"
                               : "not an oddrank record");
    if (size < format->least_size)
        return record_file_truncated(file, size, format->usual_size, error);
    if (header.byte_order == GUINT32_SWAP_LE_BE(RECORD_BYTE_ORDER))
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written in the other byte order; read it on a machine like the "
                           "one that ran the job",
                           file->path);
    if (header.byte_order != RECORD_BYTE_ORDER || header.version == 0)
        return record_file_damaged(file, error, "byte order %#x, format %u", header.byte_order,
                                   header.version);
    if (header.version > format->version)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written by format %u, this build reads up to %u; upgrade oddrank",
                           file->path, header.version, format->version);
    return TRUE;
}

static gboolean check_fields(const struct record_file *file, GError **error)
{
    const struct record_header *header = &file->header;
    if (header->header_size < RECORD_SMALLEST_HEADER || header->header_size % RECORD_ALIGNMENT ||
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
    static const struct file_format format = {RECORD_MAGIC, RECORD_VERSION, RECORD_SMALLEST_HEADER,
                                              sizeof(struct record_header)};
    struct record_header *header = &file->header;
    memset(header, 0, sizeof *header);
    if (file->host_path && !host_file_seek(file, error))
        return FALSE;
    if (file->host_path && memcmp(header->magic, RECORD_MAGIC, RECORD_MAGIC_SIZE) != 0)
        return record_file_damaged(file, error, "the record of rank %d was overwritten",
                                   header->rank);
    ssize_t size = file->host_path ? (ssize_t)sizeof *header
                                   : record_file_read(file, header, sizeof *header, 0);
    if (size < 0)
        return graphs_fail_errno(error, file->path, "read");
    if (!record_file_check_format(file, &format, header, size, error) || !check_fields(file, error))
        return FALSE;
    if (header->header_size < sizeof *header)
        memset((char *)header + header->header_size, 0, sizeof *header - header->header_size);
    return TRUE;
}

/* The host file that a thread read last, whose next rank it will mostly want. */
struct kept_file {
    char *path;
    int descriptor;
    uint64_t size;
    int round;
};

static int present_round;

static void free_kept_file(void *data)
{
    struct kept_file *kept = data;
    if (kept->descriptor >= 0)
        close(kept->descriptor);
    g_free(kept->path);
    g_free(kept);
}

static GPrivate own_kept_file = G_PRIVATE_INIT(free_kept_file);

void record_files_refresh(void)
{
    g_atomic_int_inc(&present_round);
    g_private_replace(&own_kept_file, NULL);
}

static bool take_kept_file(struct record_file *file)
{
    struct kept_file *kept = g_private_get(&own_kept_file);
    file->round = g_atomic_int_get(&present_round);
    if (file->rank < 0 || !kept || kept->round != file->round ||
        !g_str_equal(kept->path, file->path))
        return false;
    file->descriptor = kept->descriptor;
    file->size = kept->size;
    kept->descriptor = -1;
    g_private_replace(&own_kept_file, NULL);
    return true;
}

static void keep_file(struct record_file *file)
{
    struct kept_file *kept = g_new(struct kept_file, 1);
    *kept = (struct kept_file){g_steal_pointer(&file->host_path), file->descriptor, file->size,
                               file->round};
    g_private_replace(&own_kept_file, kept);
}

static gboolean open_either(struct record_file *file, const char *path, bool may_scan,
                            GError **error)
{
    *file = (struct record_file){.path = path, .rank = -1};
    if (host_index_find(file, path, may_scan))
        file->path = file->host_path;
    if (!take_kept_file(file) && !open_path(file, error))
        return FALSE;
    while (!read_header(file, error))
        if (!record_file_may_retry(file, error))
            return FALSE;
    return TRUE;
}

gboolean record_file_open(struct record_file *file, const char *path, GError **error)
{
    if (open_either(file, path, false, error))
        return TRUE;
    if (file->descriptor >= 0 && !file->has_lost_rank)
        return FALSE;
    record_file_close(file);
    g_clear_error(error);
    return open_either(file, path, true, error);
}

static gboolean copy_once(struct record_file *file, GError **error)
{
    if (file->host_path)
        return (!file->reopenings || read_header(file, error)) && host_file_inflate(file, error);
    /* The header is read after the lock, or a rank that has just ended would seem killed. */
    if (!read_header(file, error))
        return FALSE;
    struct stat status;
    ssize_t size = fstat(file->descriptor, &status) == 0 ? status.st_size : -1;
    file->is_stale = size < 0 && errno == ESTALE;
    if (size >= file->header.used) {
        file->bytes = g_realloc(file->bytes, file->header.used);
        size = record_file_read(file, file->bytes, file->header.used, 0);
    }
    if (size < 0)
        return graphs_fail_errno(error, file->path, "read");
    return size == file->header.used || record_file_truncated(file, size, file->header.used, error);
}

static bool has_changed(const struct record_file *file)
{
    uint32_t changes = file->header.changes;
    read_at(file->descriptor, &changes, sizeof changes, offsetof(struct record_header, changes));
    return changes != file->header.changes;
}

bool record_file_is_locked(const struct record_file *file)
{
    /* Snapshots are never locked, and locks are slow on the file systems that hold them. */
    return !(file->header.flags & RECORD_SNAPSHOT) && !file->host_path &&
           flock(file->descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

gboolean record_file_copy(struct record_file *file, GError **error)
{
    file->locked = record_file_is_locked(file);
    for (int tries = 1;; tries++) {
        while (!copy_once(file, error))
            if (!record_file_may_retry(file, error))
                return FALSE;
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
    if (file->descriptor >= 0 && file->host_path && file->rank >= 0 && !file->has_lost_rank)
        keep_file(file);
    else if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->bytes);
    g_free(file->host_path);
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
    if (record_file_open_plainly(&file, path, NULL))
        record_file_read(&file, file.header.magic, RECORD_MAGIC_SIZE, 0);
    record_file_close(&file);
    return memcmp(file.header.magic, magic, RECORD_MAGIC_SIZE) == 0;
}

bool file_holds_records(const char *path)
{
    return file_has_magic(path, RECORD_MAGIC) || file_has_magic(path, HOST_MAGIC);
}
