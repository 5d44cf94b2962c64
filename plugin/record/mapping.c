#include "plugin/record/mapping.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "plugin/record/job_folder.h"
#include "plugin/record/output_folder.h"
#include "plugin/record/region.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"

static char record_path[JOB_RECORD_PATH_SIZE];
static uint32_t region_size;
static bool is_mapped;
static ino_t mapped_inode;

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
    snprintf(record_path, sizeof record_path, "%s/.starting-%d-%llx", output_folder_path(),
             (int)getpid(), (unsigned long long)clock_ns(CLOCK_REALTIME));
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

/* At the bottom of a gap. */
static void *find_room(void)
{
    void *gap = pages_map(NULL, RECORD_SIZE_LIMIT, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (gap == MAP_FAILED)
        return NULL;
    pages_free(gap, RECORD_SIZE_LIMIT);
    return gap;
}

static bool open_mapped(bool may_grow)
{
    int descriptor = create_file();
    if (descriptor < 0)
        return false;
    void *memory = mmap(may_grow ? find_room() : NULL, region_size, PROT_READ | PROT_WRITE,
                        MAP_SHARED, descriptor, 0);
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

static bool open_private(bool may_grow)
{
    void *memory = pages_new_at(may_grow ? find_room() : NULL, region_size);
    if (!memory || !region_create(memory, region_size, file_may_reach))
        return false;
    record_header->flags |= RECORD_SNAPSHOT;
    return true;
}

bool mapping_open(uint32_t size_limit, bool wants_file, bool may_grow)
{
    region_size = size_limit;
    is_mapped = wants_file && open_mapped(may_grow);
    return is_mapped || open_private(may_grow);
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
    void *copy = pages_new(region_size);
    if (copy && region_reopen(size_limit, file_may_reach) &&
        syscall(SYS_mremap, memcpy(copy, record_header, LOAD(record_header->used)),
                (size_t)region_size, (size_t)region_size, MREMAP_MAYMOVE | MREMAP_FIXED,
                record_header) != -1)
        return true;
    pages_free(copy, region_size);
    return false;
}

uint32_t mapping_size(void)
{
    return region_size;
}

size_t mapping_size_in_pages(void)
{
    size_t page = (size_t)getpagesize();
    return (region_size + page - 1) / page * page;
}

/* The region cannot move. Returns the limit that it can have. */
static uint32_t grow(uint32_t size_limit)
{
    size_t size = mapping_size_in_pages();
    if (size_limit > size) {
        char *end = (char *)record_header + size, *added = pages_new_at(end, size_limit - size);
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

bool mapping_renew(uint32_t size_limit, bool wants_file)
{
    size_limit = grow(size_limit);
    STORE(is_mapped, wants_file && move_to_file(size_limit));
    return is_mapped || move_to_memory(size_limit);
}

void mapping_advise(void)
{
    advise(record_header);
}

const char *mapping_path(void)
{
    return record_path;
}

void mapping_set_path(const char *path)
{
    snprintf(record_path, sizeof record_path, "%s", path);
}

bool mapping_is_file(void)
{
    return LOAD(is_mapped);
}

bool mapping_is_file_gone(void)
{
    struct stat status;
    if (stat(record_path, &status) != 0)
        return errno == ENOENT;
    return is_mapped && status.st_ino != mapped_inode;
}

bool mapping_replace_by_scratch(void)
{
    return pages_map(record_header, region_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1) != MAP_FAILED;
}

void mapping_forget_file(void)
{
    is_mapped = false;
}
