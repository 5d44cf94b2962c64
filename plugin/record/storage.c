#include "plugin/record/storage.h"

#include <errno.h>
#include <string.h>

#include "plugin/record/copies.h"
#include "plugin/record/host.h"
#include "plugin/record/joining.h"
#include "plugin/record/mapping.h"
#include "plugin/record/naming.h"
#include "plugin/record/output_folder.h"
#include "plugin/support/files.h"
#include "plugin/support/valgrind.h"

static enum storage_mode chosen_mode;
static bool is_abandoned;
static int flush_error;

static bool give_up(const char *path)
{
    warn_user("%s: %s; this process is not recorded (%s)", path, strerror(errno),
              errno == ENOMEM ? "ODDRANK_MAX_KB sets the record's size"
                              : "ODDRANK_DIR sets the folder");
    return false;
}

/* Memcheck's search for leaks takes a bus error for each word past the end of the file. */
static bool wants_mapping(enum storage_mode mode)
{
    return mode == STORAGE_MAPPED ||
           (mode == STORAGE_AUTOMATIC && output_folder_is_local() && !is_under_valgrind());
}

bool storage_wants_host(int job_size)
{
    return joining_is_wanted(chosen_mode, job_size);
}

/* A contested record may get a higher limit later. */
bool storage_open(const char *folder, enum storage_mode mode, uint32_t size_limit, int job_size)
{
    chosen_mode = mode;
    bool is_noted = storage_wants_host(job_size) && output_folder_note(folder);
    return ((is_noted || output_folder_open(folder)) &&
            mapping_open(size_limit, !is_noted && wants_mapping(mode), naming_is_contested())) ||
           give_up(folder);
}

bool storage_renew(const char *folder, enum storage_mode mode, uint32_t size_limit)
{
    naming_reset();
    chosen_mode = mode;
    if (output_folder_open(folder) && mapping_renew(size_limit, wants_mapping(mode)))
        return true;
    give_up(folder);
    region_close();
    return false;
}

bool storage_name(const char *job, int rank)
{
    return naming_claim(job, rank) || give_up(naming_folder()->record);
}

enum storage_joining storage_join_host(const char *job, struct job_place place,
                                       uint64_t interval_ns, uint64_t settings)
{
    bool is_wanted =
        !mapping_is_file() && storage_wants_host(place.size) &&
        (record_header->flags & (RECORD_LAUNCHED | RECORD_USES_MPI)) != RECORD_LAUNCHED;
    if (!is_wanted && !roster && !output_folder_is_unopened())
        return STORAGE_ALONE;
    naming_remove();
    record_header->rank = place.rank;
    if (is_wanted && joining_try(chosen_mode, job, place, interval_ns, settings))
        return STORAGE_JOINED;
    return storage_renew(output_folder_path(), chosen_mode, mapping_size()) ? STORAGE_ALONE
                                                                            : STORAGE_FAILED;
}

uint64_t storage_snapshot_size(void)
{
    return mapping_is_file()
               ? 0
               : LOAD(record_header->used) + (roster ? LOAD(roster->written_size) : 0);
}

const char *storage_job_folder(void)
{
    return naming_folder()->path;
}

/* Stores to a mapping leave the file's times alone, and an NFS client goes by those. */
static void touch(void)
{
    int saved_errno = errno;
    syscall(SYS_utimensat, AT_FDCWD, mapping_path(), NULL, AT_SYMLINK_NOFOLLOW);
    errno = saved_errno;
}

bool storage_flush(enum storage_urgency urgency)
{
    if (!naming_is_held())
        return true;
    if (roster) {
        bool is_written = host_flush(urgency);
        if (!is_written)
            STORE(flush_error, errno);
        return is_written;
    }
    if (job_folder_is_link(naming_folder())) {
        if (!mapping_is_file())
            STORE(flush_error, errno = ELOOP);
        return mapping_is_file();
    }
    if (mapping_is_file()) {
        touch();
        return true;
    }
    /* A host that crashes takes its cache along. Only the watchdog can afford to wait for that. */
    if (copy_replace(mapping_path(), urgency,
                     urgency == STORAGE_ROUTINE && !output_folder_is_local()))
        return true;
    int cause = errno;
    STORE(flush_error, cause);
    copy_refresh_header(mapping_path());
    errno = cause;
    return false;
}

void storage_warn_of_losses(void)
{
    static bool has_said_gone, has_said_full, has_said_unwritten;
    if (!naming_is_held() || LOAD(has_said_gone))
        return;
    if (LOAD(is_abandoned)) {
        if (!EXCHANGE(has_said_gone, true))
            warn_user("%s was truncated, or its disk failed; this rank goes on without a record",
                      mapping_path());
        return;
    }
    bool say_full = region_is_full() && !EXCHANGE(has_said_full, true);
    bool say_unwritten = LOAD(flush_error) && !EXCHANGE(has_said_unwritten, true);
    bool is_ending = mapping_is_file() && LOAD(record_header->ending.kind) != RECORD_ENDING_NONE;
    if ((say_full || say_unwritten || is_ending) && mapping_is_file_gone()) {
        if (!EXCHANGE(has_said_gone, true))
            warn_user("%s was removed or moved while the job ran, and cannot be kept up",
                      mapping_path());
        return;
    }
    if (say_full)
        warn_user("%s has reached ODDRANK_MAX_KB, a file size limit or the end of the disk; "
                  "new call paths are cut short",
                  mapping_path());
    if (say_unwritten)
        warn_user("%s: %s; its last snapshot stays", mapping_path(), strerror(LOAD(flush_error)));
}

bool storage_abandon(uintptr_t address)
{
    if (!mapping_is_file() || address - (uintptr_t)record_header >= mapping_size())
        return false;
    region_close();
    /* Its heartbeat stops, which a timeout must not take for the rank's end. */
    if (!EXCHANGE(is_abandoned, true) && !mapping_is_file_gone())
        unlink(mapping_path());
    return mapping_replace_by_scratch();
}

void storage_disown(void)
{
    if (mapping_is_file() || roster)
        mapping_replace_by_scratch();
    roster_forget();
    mapping_forget_file();
    naming_forget();
}
