#include "plugin/record/copies.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"

enum { COPY_TRIES = 3, ROUTINE_SERIAL = 0 };

static uint32_t urgent_serial;
static bool is_routine_under_way;

struct draft {
    char path[COPY_DRAFT_SIZE];
    bool is_synced;
};

/* FOLDER/.NAME-LETTERS, without stdio. */
void copy_name_draft(char *draft, const char *path, uint64_t number)
{
    const char *name = strrchr(path, '/') + 1;
    char *end = stpcpy(stpcpy(stpcpy(mempcpy(draft, path, name - path), "."), name), "-");
    for (uint64_t rest = number; rest; rest /= 26)
        *end++ = (char)('a' + rest % 26);
    *end = '\0';
}

/* Two processes may be after the same name. */
static void name_draft(struct draft *draft, const char *path, uint32_t serial)
{
    uint64_t writer = hash_add(record_header->start_unix_ns, record_header->pid);
    copy_name_draft(draft->path, path, writer << 32 | serial);
}

static bool write_at_start(int descriptor, const void *bytes, size_t size)
{
    return lseek(descriptor, 0, SEEK_SET) == 0 && file_write(descriptor, bytes, size);
}

static bool write_region(int descriptor)
{
    struct record_header header;
    for (int tries = 0; tries < COPY_TRIES; tries++) {
        uint32_t changes = LOAD(record_header->changes);
        header = *record_header;
        if (!file_may_reach(header.used) || !write_at_start(descriptor, &header, sizeof header) ||
            !file_write(descriptor, record_header + 1, header.used - sizeof header))
            return false;
        if (changes == LOAD(record_header->changes))
            return true;
    }
    header.flags |= RECORD_UNSETTLED;
    return write_at_start(descriptor, &header, sizeof header);
}

/* A network file system may report a full disk no sooner than at close. */
bool copy_close_draft(int descriptor, bool is_written, bool is_synced)
{
    is_written =
        is_written && (!is_synced || syscall(SYS_fdatasync, descriptor) == 0 || errno == EINVAL);
    return file_close(descriptor) && is_written;
}

static bool write_draft(void *argument)
{
    const struct draft *draft = argument;
    int descriptor = file_open(draft->path, O_WRONLY | O_CREAT | O_TRUNC);
    return descriptor >= 0 &&
           copy_close_draft(descriptor, write_region(descriptor), draft->is_synced);
}

static void remove_draft(const struct draft *draft)
{
    int cause = errno;
    unlink(draft->path);
    errno = cause;
}

/* If NFS has to repeat the request, link() may fail although it worked. */
static bool take_name(const struct draft *draft, const char *path)
{
    if (link(draft->path, path) == 0)
        return true;
    int cause = errno;
    struct stat status;
    if (stat(draft->path, &status) == 0 && status.st_nlink == 2)
        return true;
    errno = cause;
    if (cause == EEXIST)
        return false;
    /* Without hard links, the name is an empty file for a moment. */
    int descriptor = file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    return descriptor >= 0 && file_close(descriptor) && rename(draft->path, path) == 0;
}

bool copy_create(const char *path)
{
    struct draft draft = {.is_synced = false};
    name_draft(&draft, path, FETCH_ADD(urgent_serial, 1) + 1);
    bool created = with_descriptor(write_draft, &draft) && take_name(&draft, path);
    remove_draft(&draft);
    return created;
}

/* The routine copy holds older counts. Without its draft, it cannot land on top of ours. */
static uint32_t overtake_routine(struct draft *draft, const char *path)
{
    uint32_t serial = __atomic_add_fetch(&urgent_serial, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&is_routine_under_way, __ATOMIC_SEQ_CST)) {
        name_draft(draft, path, ROUTINE_SERIAL);
        unlink(draft->path);
    }
    return serial;
}

static bool replace_routinely(struct draft *draft, const char *path)
{
    __atomic_store_n(&is_routine_under_way, true, __ATOMIC_SEQ_CST);
    uint32_t before = __atomic_load_n(&urgent_serial, __ATOMIC_SEQ_CST);
    name_draft(draft, path, ROUTINE_SERIAL);
    bool replaced = with_descriptor(write_draft, draft) && before == LOAD(urgent_serial) &&
                    rename(draft->path, path) == 0;
    if (!replaced)
        remove_draft(draft);
    STORE(is_routine_under_way, false);
    return replaced || before != LOAD(urgent_serial);
}

bool copy_replace(const char *path, enum storage_urgency urgency, bool is_synced)
{
    struct draft draft = {.is_synced = is_synced};
    if (urgency == STORAGE_ROUTINE)
        return replace_routinely(&draft, path);
    name_draft(&draft, path, overtake_routine(&draft, path));
    if (with_descriptor(write_draft, &draft) && rename(draft.path, path) == 0)
        return true;
    remove_draft(&draft);
    return false;
}

struct record_header copy_refreshed_header(const struct record_header *stored,
                                           const struct record_header *present)
{
    struct record_header header = *present;
    header.flags |= stored->flags | (header.progress != stored->progress ? RECORD_OUTDATED : 0);
    header.used = stored->used;
    header.changes = stored->changes;
    header.mpi_library = stored->mpi_library;
    header.ending.path = header.ending.when == stored->ending.when ? stored->ending.path : 0;
    return header;
}

static bool refresh_header(void *path)
{
    struct record_header header;
    int descriptor = file_may_reach(sizeof header) ? file_open(path, O_RDWR) : -1;
    if (descriptor < 0)
        return false;
    errno = ENOENT;
    bool is_ours = file_read(descriptor, &header, sizeof header) == sizeof header &&
                   header.start_unix_ns == record_header->start_unix_ns;
    if (is_ours)
        header = copy_refreshed_header(&header, record_header);
    bool written = is_ours && write_at_start(descriptor, &header, sizeof header);
    return file_close(descriptor) && written;
}

bool copy_refresh_header(const char *path)
{
    return with_descriptor(refresh_header, (void *)path);
}
