#include "plugin/record/job_folder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/support/basics.h"
#include "plugin/support/files.h"

enum { SAME_NAME_LIMIT = 100000, STALE_TRIES = 4, LISTING_SIZE = 32 * 1024, ENTRIES_PER_READ = 8 };

static bool fail_as_taken(void)
{
    errno = EEXIST;
    return false;
}

/* The first to append has the folder. All who do are on one host, so this holds on NFS too. */
static bool is_other_launch(const struct job_folder *folder, const struct job_badge *badge)
{
    char path[sizeof folder->record];
    snprintf(path, sizeof path, "%s/.host-%016" PRIx64, folder->path, badge->key);
    int descriptor = file_open(path, O_RDWR | O_CREAT | O_APPEND);
    if (descriptor < 0)
        return false;
    uint64_t first = badge->value;
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size == 0 && file_may_reach(PIPE_BUF))
        file_write(descriptor, &first, sizeof first);
    bool is_read = pread(descriptor, &first, sizeof first, 0) == sizeof first;
    file_close(descriptor);
    return is_read && first != badge->value;
}

static bool enter(const struct job_folder *folder, const struct job_badge *badge,
                  job_record_maker *make_record)
{
    bool is_new = mkdir(folder->path, file_permissions()) == 0;
    struct stat status, record;
    if ((!is_new && errno != EEXIST) || lstat(folder->path, &status) != 0)
        return false;
    if (!S_ISDIR(status.st_mode) || (badge && is_other_launch(folder, badge)))
        return fail_as_taken();
    if (!make_record(folder))
        return errno == EACCES && !is_new && status.st_uid != geteuid() && fail_as_taken();
    /* A file system may map owners, so only a file of ours shows who we are there. */
    if (is_new || lstat(folder->record, &record) != 0 || record.st_uid == status.st_uid)
        return true;
    unlink(folder->record);
    return fail_as_taken();
}

static void compose(struct job_folder *folder, const char *output, const char *job, int number,
                    struct file_name file)
{
    char name[FILE_NAME_SIZE];
    file_name_write(name, file);
    snprintf(folder->name, sizeof folder->name, number == 1 ? "%s" : "%s.%d", job, number);
    snprintf(folder->path, sizeof folder->path, "%.*s/%s", PATH_MAX, output, folder->name);
    snprintf(folder->record, sizeof folder->record, "%.*s/%s/%s", PATH_MAX, output, folder->name,
             name);
}

bool job_folder_find(struct job_folder *folder, const char *output, const char *job, int number,
                     int rank)
{
    compose(folder, output, job, number, (struct file_name){rank, 0});
    struct stat status;
    return lstat(folder->path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool job_folder_read_header(const char *record, struct record_header *header)
{
    ssize_t size;
    int tries = 0;
    /* On NFS, a file that another host replaces is gone even for those who have it open. */
    do {
        int descriptor = file_open(record, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (descriptor < 0)
            return false;
        size = file_read(descriptor, header, sizeof *header);
        file_close(descriptor);
    } while (size < 0 && errno == ESTALE && ++tries < STALE_TRIES);
    return size == sizeof *header && memcmp(header->magic, RECORD_MAGIC, RECORD_MAGIC_SIZE) == 0;
}

static bool read_host_headers(int descriptor, job_header_visitor *visit, void *argument)
{
    struct host_header header;
    struct host_entry entries[ENTRIES_PER_READ];
    if (!file_read_at(descriptor, &header, sizeof header, 0) ||
        memcmp(header.magic, HOST_MAGIC, RECORD_MAGIC_SIZE) != 0 ||
        header.entry_size != sizeof *entries || header.rank_count > HOST_RANK_LIMIT)
        return false;
    for (size_t i = 0; i < header.rank_count; i++) {
        size_t count = MINIMUM(header.rank_count - i, ENTRIES_PER_READ);
        if (i % ENTRIES_PER_READ == 0 && !file_read_at(descriptor, entries, count * sizeof *entries,
                                                       header.header_size + i * sizeof *entries))
            return false;
        if (!visit(&entries[i % ENTRIES_PER_READ].header, argument))
            break;
    }
    return true;
}

bool job_folder_read_headers(const char *path, struct file_name name, job_header_visitor *visit,
                             void *argument)
{
    char text[FILE_NAME_SIZE], file[PATH_MAX + 512];
    file_name_write(text, name);
    snprintf(file, sizeof file, "%s/%s", path, text);
    struct record_header header;
    bool is_read = !name.host && job_folder_read_header(file, &header);
    if (is_read)
        visit(&header, argument);
    for (int tries = 0; name.host && !is_read && tries < STALE_TRIES && (!tries || errno == ESTALE);
         tries++) {
        int descriptor = file_open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (descriptor < 0)
            return false;
        is_read = read_host_headers(descriptor, visit, argument);
        file_close(descriptor);
    }
    return is_read;
}

/* opendir() would take memory from the program's heap. */
bool job_folder_list(const char *path, job_file_visitor *visit, void *argument)
{
    char *listing = pages_new(LISTING_SIZE);
    int descriptor = listing ? file_open(path, O_RDONLY | O_DIRECTORY) : -1;
    long size = -1;
    bool goes_on = descriptor >= 0;
    while (goes_on && (size = syscall(SYS_getdents64, descriptor, listing, LISTING_SIZE)) > 0)
        for (long at = 0; goes_on && at < size;) {
            const struct dirent64 *entry = (const void *)(listing + at);
            struct file_name name = file_name_read(entry->d_name);
            goes_on = name.rank < 0 || visit(name, argument);
            at += entry->d_reclen;
        }
    if (descriptor >= 0)
        file_close(descriptor);
    pages_free(listing, LISTING_SIZE);
    return size >= 0;
}

bool job_folder_claim(struct job_folder *folder, const char *output, const char *job,
                      struct job_place place, job_record_maker *make_record)
{
    return job_folder_claim_file(folder, output, job, place.size, (struct file_name){place.rank, 0},
                                 make_record);
}

bool job_folder_claim_file(struct job_folder *folder, const char *output, const char *job,
                           int job_size, struct file_name file, job_record_maker *make_record)
{
    struct job_badge badge;
    bool has_badge = job_find_badge(&badge, job_size);
    for (int number = 1; number <= SAME_NAME_LIMIT; number++) {
        compose(folder, output, job, number, file);
        /* The last rank to move out of a folder removes it. */
        int tries = 0;
        do
            if (enter(folder, has_badge ? &badge : NULL, make_record))
                return true;
        while (errno == ENOENT && ++tries < STALE_TRIES);
        if (errno != EEXIST)
            break;
    }
    return false;
}

bool job_folder_is_link(const struct job_folder *folder)
{
    struct stat status;
    return lstat(folder->path, &status) == 0 && S_ISLNK(status.st_mode);
}

void job_folder_label(const struct job_folder *folder, struct record_header *header)
{
    snprintf(header->job, sizeof header->job, "%.*s", (int)sizeof header->job - 1, folder->name);
}
