#include "plugin/record/naming.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plugin/record/copies.h"
#include "plugin/record/host.h"
#include "plugin/record/mapping.h"
#include "plugin/record/output_folder.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"

static struct job_folder job_folder;
static bool is_named;
static bool is_displaced;
static bool is_contested;

void naming_set_contested(bool is_so)
{
    STORE(is_contested, is_so);
}

bool naming_is_contested(void)
{
    return LOAD(is_contested);
}

static bool has_our_header(void *path)
{
    struct record_header header;
    errno = 0;
    if (!job_folder_read_header(path, &header))
        return errno != ENOENT;
    return header.pid == record_header->pid && header.start_unix_ns == record_header->start_unix_ns;
}

bool naming_is_displaced(void)
{
    if (LOAD(is_contested) && LOAD(is_named) &&
        (mapping_is_file() ? mapping_is_file_gone()
                           : !with_descriptor(has_our_header, (void *)mapping_path()))) {
        STORE(is_displaced, true);
        STORE(is_named, false);
    }
    return LOAD(is_displaced);
}

bool naming_is_held(void)
{
    return !naming_is_displaced() && LOAD(is_named);
}

const struct job_folder *naming_folder(void)
{
    return &job_folder;
}

static void remove_old_name(void)
{
    if (naming_is_displaced() || (!mapping_is_file() && !is_named))
        return;
    if (roster)
        host_leave();
    else
        unlink(mapping_path());
    if (is_named) {
        char folder[JOB_RECORD_PATH_SIZE];
        memcpy(folder, mapping_path(), sizeof folder);
        *strrchr(folder, '/') = '\0';
        rmdir(folder);
    }
}

void naming_remove(void)
{
    remove_old_name();
    is_named = false;
}

void naming_reset(void)
{
    naming_remove();
    STORE(is_displaced, false);
}

void naming_forget(void)
{
    is_named = false;
}

void naming_tidy(void)
{
    if (LOAD(is_displaced))
        rmdir(job_folder.path);
    output_folder_tidy();
}

/* link() both claims the name and shows a whole record. */
static bool make_record(const struct job_folder *folder)
{
    job_folder_label(folder, record_header);
    return mapping_is_file() ? link(mapping_path(), folder->record) == 0
                             : copy_create(folder->record);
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

bool naming_claim(const char *job, int rank)
{
    record_header->rank = rank;
    struct job_place place = {rank, record_header->world_size};
    bool claimed = job_folder_claim(&job_folder, output_folder_path(), job, place, make_record);
    int cause = errno;
    if (claimed)
        open_folder_as_record();
    remove_old_name();
    mapping_set_path(job_folder.record);
    is_named = claimed;
    errno = cause;
    return claimed;
}

void naming_adopt(const struct job_folder *joined, bool is_first)
{
    job_folder = *joined;
    if (is_first)
        open_folder_as_record();
    mapping_set_path(job_folder.record);
    is_contested = is_displaced = false;
    is_named = true;
}
