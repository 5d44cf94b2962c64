#include "plugin/record/storage.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "plugin/record/copies.h"
#include "plugin/record/host.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"
#include "plugin/support/valgrind.h"

/* From this size on, a file for each rank weighs on a shared file system. */
enum { MANY_RANKS = 64 };

static char output_folder[PATH_MAX];
static bool is_folder_unopened;
static enum storage_mode chosen_mode;
static struct job_folder job_folder;
static char record_path[STORAGE_PATH_SIZE];
static char made_folder[PATH_MAX]; /* the first output folder, with the levels that we made */
static int made_levels;
static uint32_t region_size;
static bool is_local;
static bool is_mapped;
static bool is_named;
static bool is_abandoned;
static bool is_displaced;
static bool is_contested;
static ino_t mapped_inode;
static int flush_error;

static bool make_folders(const char *folder)
{
    char partial[PATH_MAX];
    if (snprintf(partial, sizeof partial, "%s/", folder) >= (int)sizeof partial) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool is_missing = access(partial, F_OK) != 0;
        if (is_missing && mkdir(partial, 0777) == 0)
            made_levels += !*made_folder;
        else if (is_missing && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return *made_folder || realpath(folder, made_folder);
}

bool storage_can_open(const char *folder)
{
    return make_folders(folder) && access(folder, W_OK) == 0;
}

void storage_tidy(void)
{
    if (LOAD(is_displaced))
        rmdir(job_folder.path);
    for (; made_levels > 0 && rmdir(made_folder) == 0; made_levels--)
        *strrchr(made_folder, '/') = '\0';
}

/* Local, and overwriting in place: elsewhere a store to a mapped page can stall or raise SIGBUS. */
static bool is_safe_to_map(const char *folder)
{
    static const unsigned long safe_types[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC,
                                               OVERLAYFS_SUPER_MAGIC};
    struct statfs status;
    if (statfs(folder, &status) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(safe_types); i++)
        if ((unsigned long)status.f_type == safe_types[i])
            return true;
    return false;
}

static bool allocate(void *size)
{
    int descriptor = file_open(record_path, O_WRONLY);
    if (descriptor < 0)
        return false;
    struct stat status;
    long result = -1;
    errno = ENOENT;
    if (fstat(descriptor, &status) == 0 && status.st_ino == mapped_inode)
        do
            result = syscall(SYS_fallocate, descriptor, 0, 0, *(off_t *)size);
        while (result != 0 && errno == EINTR);
    file_close(descriptor);
    return result == 0;
}

/* The file is opened anew each time, so the program never meets a descriptor of ours. */
static bool reserve_disk_space(uint32_t size)
{
    return file_may_reach(size) && with_descriptor(allocate, &(off_t){size});
}

/* Under a hidden name. -1 on failure. */
static int create_file(void)
{
    snprintf(record_path, sizeof record_path, "%s/.starting-%d-%llx", output_folder, (int)getpid(),
             (unsigned long long)clock_ns(CLOCK_REALTIME));
    int descriptor = file_open(record_path, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return -1;
    /* The mapping keeps the lock until the process ends, which tells readers that it lives. */
    flock(descriptor, LOCK_EX | LOCK_NB);
    struct stat status;
    mapped_inode = fstat(descriptor, &status) == 0 ? status.st_ino : 0;
    return descriptor;
}

static void advise(void *memory)
{
    madvise(memory, region_size, MADV_RANDOM);
    madvise(memory, region_size, MADV_DONTDUMP);
}

/* A contested record may get a higher limit later, so it lies at the bottom of a gap. */
static void *find_room(void)
{
    void *gap = is_contested ? pages_map(NULL, RECORD_SIZE_LIMIT, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
                             : MAP_FAILED;
    if (gap == MAP_FAILED)
        return NULL;
    pages_free(gap, RECORD_SIZE_LIMIT);
    return gap;
}

/* NULL on failure. It is at `place` only if that is free. */
static void *map_private(void *place, size_t size)
{
    void *pages = pages_map(place, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (pages == MAP_FAILED)
        return NULL;
    syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static bool open_mapped(void)
{
    int descriptor = create_file();
    if (descriptor < 0)
        return false;
    void *memory =
        mmap(find_room(), region_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    file_close(descriptor);
    if (memory != MAP_FAILED) {
        advise(memory);
        if (region_create(memory, region_size, reserve_disk_space))
            return true;
        munmap(memory, region_size);
    }
    unlink(record_path);
    return false;
}

static bool open_private(void)
{
    void *memory = map_private(find_room(), region_size);
    if (!memory || !region_create(memory, region_size, file_may_reach))
        return false;
    record_header->flags |= RECORD_SNAPSHOT;
    return true;
}

static bool give_up(const char *path)
{
    warn_user("%s: %s; this process is not recorded (%s)", path, strerror(errno),
              errno == ENOMEM ? "ODDRANK_MAX_KB sets the record's size"
                              : "ODDRANK_DIR sets the folder");
    return false;
}

static bool choose_folder(const char *folder)
{
    char resolved[PATH_MAX];
    if (!make_folders(folder) || !realpath(folder, resolved))
        return false;
    memcpy(output_folder, resolved, sizeof output_folder);
    is_folder_unopened = false;
    is_local = is_safe_to_map(output_folder);
    return true;
}

/* Memcheck's search for leaks takes a bus error for each word past the end of the file. */
static bool wants_mapping(enum storage_mode mode)
{
    return mode == STORAGE_MAPPED ||
           (mode == STORAGE_AUTOMATIC && is_local && !is_under_valgrind());
}

/* Writing for a host takes address space, which a rank may have used up just when it matters. */
static bool can_write_for_host(void)
{
    struct rlimit limit;
    return !is_under_valgrind() && getrlimit(RLIMIT_AS, &limit) == 0 &&
           limit.rlim_cur == RLIM_INFINITY;
}

bool storage_wants_host(int job_size)
{
    bool is_by_size =
        chosen_mode == STORAGE_SNAPSHOTS || (chosen_mode == STORAGE_AUTOMATIC && !is_local);
    return (is_by_size ? job_size >= MANY_RANKS
                       : chosen_mode == STORAGE_HOST_SNAPSHOTS && job_size > 1) &&
           can_write_for_host();
}

/* Without a look at the file system. */
static bool note_folder(const char *folder)
{
    char here[PATH_MAX] = "";
    return (*folder == '/' || getcwd(here, sizeof here)) &&
           snprintf(output_folder, sizeof output_folder, "%s/%s", here, folder + (*folder == '/')) <
               (int)sizeof output_folder;
}

bool storage_open(const char *folder, enum storage_mode mode, uint32_t size_limit, int job_size)
{
    region_size = size_limit;
    chosen_mode = mode;
    is_folder_unopened = storage_wants_host(job_size) && note_folder(folder);
    if (is_folder_unopened)
        return open_private() || give_up(folder);
    if (!choose_folder(folder))
        return give_up(folder);
    is_mapped = wants_mapping(mode) && open_mapped();
    return is_mapped || open_private() || give_up(folder);
}

/* link() both claims the name and shows a whole record. */
static bool make_record(const struct job_folder *folder)
{
    snprintf(record_header->job, sizeof record_header->job, "%.*s",
             (int)sizeof record_header->job - 1, folder->name);
    return is_mapped ? link(record_path, folder->record) == 0 : copy_create(folder->record);
}

void storage_set_contested(bool is_so)
{
    STORE(is_contested, is_so);
}

static bool has_our_header(void *path)
{
    struct record_header header;
    errno = 0;
    if (!job_folder_read_header(path, &header))
        return errno != ENOENT;
    return header.pid == record_header->pid && header.start_unix_ns == record_header->start_unix_ns;
}

static bool is_gone(void)
{
    struct stat status;
    if (stat(record_path, &status) != 0)
        return errno == ENOENT;
    return is_mapped && status.st_ino != mapped_inode;
}

bool storage_is_displaced(void)
{
    if (LOAD(is_contested) && LOAD(is_named) &&
        (is_mapped ? is_gone() : !with_descriptor(has_our_header, record_path))) {
        STORE(is_displaced, true);
        STORE(is_named, false);
    }
    return LOAD(is_displaced);
}

static bool move_to_file(uint32_t size_limit)
{
    int descriptor = create_file();
    if (descriptor < 0)
        return false;
    region_set_flag(RECORD_SNAPSHOT, false);
    bool is_moved = region_reopen(size_limit, reserve_disk_space) &&
                    file_write(descriptor, record_header, LOAD(record_header->used)) &&
                    pages_map(record_header, region_size, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_FIXED, descriptor) != MAP_FAILED;
    file_close(descriptor);
    if (is_moved)
        advise(record_header);
    else
        unlink(record_path);
    return is_moved;
}

static bool move_to_memory(uint32_t size_limit)
{
    region_set_flag(RECORD_SNAPSHOT, true);
    void *copy = map_private(NULL, region_size);
    if (copy && region_reopen(size_limit, file_may_reach) &&
        syscall(SYS_mremap, memcpy(copy, record_header, LOAD(record_header->used)),
                (size_t)region_size, (size_t)region_size, MREMAP_MAYMOVE | MREMAP_FIXED,
                record_header) != -1)
        return true;
    pages_free(copy, region_size);
    return false;
}

static size_t size_in_pages(void)
{
    size_t page = (size_t)getpagesize();
    return (region_size + page - 1) / page * page;
}

/* The region cannot move. Returns the limit that it can have. */
static uint32_t grow(uint32_t size_limit)
{
    size_t size = size_in_pages();
    if (size_limit > size) {
        char *end = (char *)record_header + size, *added = map_private(end, size_limit - size);
        if (added != end) {
            pages_free(added, size_limit - size);
            warn_user("ODDRANK_MAX_KB was raised too late; set it before the program starts");
            return region_size;
        }
    }
    if (size_limit > region_size)
        region_size = size_limit;
    return size_limit;
}

bool storage_renew(const char *folder, enum storage_mode mode, uint32_t size_limit)
{
    storage_remove();
    STORE(is_displaced, false);
    chosen_mode = mode;
    size_limit = grow(size_limit);
    if (choose_folder(folder)) {
        STORE(is_mapped, wants_mapping(mode) && move_to_file(size_limit));
        if (is_mapped || move_to_memory(size_limit))
            return true;
    }
    give_up(folder);
    region_close();
    return false;
}

const char *storage_output_folder(void)
{
    return output_folder;
}

static void remove_old_name(void)
{
    if (storage_is_displaced() || (!is_mapped && !is_named))
        return;
    if (roster)
        host_leave();
    else
        unlink(record_path);
    if (is_named) {
        *strrchr(record_path, '/') = '\0';
        rmdir(record_path);
    }
}

/* The folder may have been made before the program set ODDRANK_SHARE. */
static void open_folder_as_record(void)
{
    struct stat folder, record;
    if (file_permissions() & 077 && lstat(job_folder.path, &folder) == 0 &&
        S_ISDIR(folder.st_mode) && !(folder.st_mode & 077) && stat(job_folder.record, &record) == 0)
        chmod(job_folder.path,
              (folder.st_mode & 07777) | (record.st_mode & 066) | (record.st_mode & 044) >> 2);
}

bool storage_name(const char *job, int rank)
{
    record_header->rank = rank;
    struct job_place place = {rank, record_header->world_size};
    bool claimed = job_folder_claim(&job_folder, output_folder, job, place, make_record);
    if (claimed)
        open_folder_as_record();
    else
        give_up(job_folder.record);
    remove_old_name();
    _Static_assert(sizeof record_path == sizeof job_folder.record, "it is copied whole");
    memcpy(record_path, job_folder.record, sizeof record_path);
    is_named = claimed;
    return is_named;
}

static bool open_folder_for_host(void)
{
    if (is_folder_unopened && !choose_folder(output_folder))
        return false;
    roster->is_local = is_local;
    return storage_wants_host(record_header->world_size);
}

enum storage_joining storage_join_host(const char *job, struct job_place place,
                                       uint64_t interval_ns, uint64_t settings)
{
    bool is_wanted =
        !is_mapped && storage_wants_host(place.size) &&
        (record_header->flags & (RECORD_LAUNCHED | RECORD_USES_MPI)) != RECORD_LAUNCHED;
    if (!is_wanted && !roster && !is_folder_unopened)
        return STORAGE_ALONE;
    storage_remove();
    record_header->rank = place.rank;
    struct host_request request = {job,
                                   place,
                                   size_in_pages(),
                                   (uint32_t)(interval_ns / NS_PER_MS),
                                   hash_add(settings, file_permissions()),
                                   output_folder,
                                   open_folder_for_host};
    if (!is_wanted || !host_join(&request, &job_folder))
        return storage_renew(output_folder, chosen_mode, region_size) ? STORAGE_ALONE
                                                                      : STORAGE_FAILED;
    if (roster_own_seat == roster->seats)
        open_folder_as_record();
    advise(record_header);
    memcpy(record_path, job_folder.record, sizeof record_path);
    is_folder_unopened = is_contested = is_displaced = false;
    is_named = true;
    return STORAGE_JOINED;
}

uint64_t storage_snapshot_size(void)
{
    return is_mapped ? 0 : LOAD(record_header->used) + (roster ? LOAD(roster->written_size) : 0);
}

void storage_remove(void)
{
    remove_old_name();
    is_named = false;
}

const char *storage_job_folder(void)
{
    return job_folder.path;
}

const char *storage_path(void)
{
    return record_path;
}

/* Stores to a mapping leave the file's times alone, and an NFS client goes by those. */
static void touch(void)
{
    int saved_errno = errno;
    syscall(SYS_utimensat, AT_FDCWD, record_path, NULL, AT_SYMLINK_NOFOLLOW);
    errno = saved_errno;
}

bool storage_flush(enum storage_urgency urgency)
{
    if (storage_is_displaced() || !is_named)
        return true;
    if (roster) {
        bool is_written = host_flush(urgency);
        if (!is_written)
            STORE(flush_error, errno);
        return is_written;
    }
    if (job_folder_is_link(&job_folder)) {
        if (!is_mapped)
            STORE(flush_error, errno = ELOOP);
        return is_mapped;
    }
    if (is_mapped) {
        touch();
        return true;
    }
    /* A host that crashes takes its cache along. Only the watchdog can afford to wait for that. */
    if (copy_replace(record_path, urgency, urgency == STORAGE_ROUTINE && !is_local))
        return true;
    int cause = errno;
    STORE(flush_error, cause);
    copy_refresh_header(record_path);
    errno = cause;
    return false;
}

void storage_warn_of_losses(void)
{
    static bool has_said_gone, has_said_full, has_said_unwritten;
    if (storage_is_displaced() || !is_named || LOAD(has_said_gone))
        return;
    if (LOAD(is_abandoned)) {
        if (!EXCHANGE(has_said_gone, true))
            warn_user("%s was truncated, or its disk failed; this rank goes on without a record",
                      record_path);
        return;
    }
    bool say_full = region_is_full() && !EXCHANGE(has_said_full, true);
    bool say_unwritten = LOAD(flush_error) && !EXCHANGE(has_said_unwritten, true);
    bool is_ending = is_mapped && LOAD(record_header->ending.kind) != RECORD_ENDING_NONE;
    if ((say_full || say_unwritten || is_ending) && is_gone()) {
        if (!EXCHANGE(has_said_gone, true))
            warn_user("%s was removed or moved while the job ran, and cannot be kept up",
                      record_path);
        return;
    }
    if (say_full)
        warn_user("%s has reached ODDRANK_MAX_KB, a file size limit or the end of the disk; "
                  "new call paths are cut short",
                  record_path);
    if (say_unwritten)
        warn_user("%s: %s; its last snapshot stays", record_path, strerror(LOAD(flush_error)));
}

bool storage_is_mapped(void)
{
    return LOAD(is_mapped);
}

static bool replace_by_scratch(void)
{
    return pages_map(record_header, region_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1) != MAP_FAILED;
}

bool storage_abandon(uintptr_t address)
{
    if (!is_mapped || address - (uintptr_t)record_header >= region_size)
        return false;
    region_close();
    /* Its heartbeat stops, which a timeout must not take for the rank's end. */
    if (!EXCHANGE(is_abandoned, true) && !is_gone())
        unlink(record_path);
    return replace_by_scratch();
}

void storage_disown(void)
{
    if (is_mapped || roster)
        replace_by_scratch();
    roster_forget();
    is_mapped = is_named = false;
}
