#include "plugin/runtime/timeout.h"

#include <limits.h>
#include <stdio.h>

#include "plugin/record/naming.h"
#include "plugin/record/seats.h"
#include "plugin/record/storage.h"
#include "plugin/runtime/endings.h"
#include "plugin/runtime/siblings.h"
#include "plugin/support/files.h"

#define LOOK_GAP_NS (450 * NS_PER_MS)

/* Long enough for all ranks to find the file, before the launcher kills them for the first exit. */
static const struct timespec grace = {1, 0};

enum { TIMEOUT_STATUS = 124, PATH_SIZE = PATH_MAX + 512 };

static void warn_once_of_unseen(int rank)
{
    static bool has_warned;
    if (!has_warned)
        warn_user("%s has no record of rank %d, so ODDRANK_TIMEOUT cannot end this job; "
                  "ODDRANK_DIR must be a folder that all ranks share",
                  storage_job_folder(), rank);
    has_warned = true;
}

static void warn_once_of_link(void)
{
    static bool has_warned;
    if (!has_warned)
        warn_user("a spawned or connected job is not recorded beside %s, so ODDRANK_TIMEOUT "
                  "cannot end this job; give both the same LD_PRELOAD and ODDRANK_DIR",
                  storage_job_folder());
    has_warned = true;
}

/* The ranks whose records do not show a stall: they progress, or are stopped or dead. */
struct unstalled {
    uint64_t timeout_ns;
    struct file_name first_file;
    int first;
    uint64_t first_heartbeat;
    uint64_t heartbeats; /* a hash */
    uint64_t patience_ns;
    uint64_t since_ns; /* when a heartbeat last changed, by our own clock */
};

static bool is_stalled(const struct record_header *header, uint64_t timeout_ns)
{
    return sibling_has_left(header) ||
           (header->idle_ns >= timeout_ns && !(header->flags & RECORD_LINK_UNSEEN));
}

static void add_if_unstalled(struct file_name file, const struct record_header *header,
                             void *argument)
{
    struct unstalled *found = argument;
    if (is_stalled(header, found->timeout_ns))
        return;
    if (!found->patience_ns) {
        found->first_file = file;
        found->first = header->rank;
        found->first_heartbeat = header->heartbeat_unix_ns;
    }
    found->heartbeats = hash_add(found->heartbeats, header->heartbeat_unix_ns);
    found->patience_ns =
        MAXIMUM(found->patience_ns, found->timeout_ns + sibling_longest_silence_ns(header));
}

/* False if some rank cannot be seen. While we are in MPI_Init, that one cannot be past it. */
static bool find_unstalled(struct unstalled *found)
{
    int unseen = siblings_visit(add_if_unstalled, found);
    if (unseen < 0 ||
        (LOAD(record_header->flags) & (RECORD_USES_MPI | RECORD_INITIALIZED)) == RECORD_USES_MPI)
        return true;
    warn_once_of_unseen(unseen);
    return false;
}

static bool has_job_stalled(uint64_t timeout_ns, uint64_t now_ns)
{
    static struct unstalled known;
    /* While one rank works and the rest wait, one header is enough to read. */
    struct record_header header;
    if (known.patience_ns && sibling_read_in(known.first_file, known.first, &header) &&
        !is_stalled(&header, timeout_ns)) {
        if (header.heartbeat_unix_ns != known.first_heartbeat) {
            known.first_heartbeat = header.heartbeat_unix_ns;
            known.since_ns = now_ns;
        }
        if (now_ns - known.since_ns < known.patience_ns)
            return false;
    }
    struct unstalled found = {.timeout_ns = timeout_ns, .since_ns = now_ns};
    if (!find_unstalled(&found))
        return false;
    if (found.heartbeats == known.heartbeats)
        found.since_ns = known.since_ns;
    known = found;
    /* In a folder that cannot be written, a rank that works is silent too. */
    if (known.patience_ns && access(storage_job_folder(), W_OK) != 0)
        return false;
    return now_ns - known.since_ns >= known.patience_ns;
}

static _Noreturn void end_process(uint64_t timeout_ns)
{
    int seconds = (int)((timeout_ns + NS_PER_SECOND - 1) / NS_PER_SECOND);
    ending_record(&(struct record_ending){.kind = RECORD_ENDING_TIMEOUT, .code = seconds}, NULL,
                  WALK_FROM_CALL);
    nanosleep(&grace, NULL);
    _exit(TIMEOUT_STATUS);
}

static bool has_host_stalled(uint64_t timeout_ns)
{
    struct host_survey survey = seats_survey();
    return survey.running && survey.idle_ns >= timeout_ns;
}

void timeout_tick(uint64_t timeout_ns, uint64_t now_ns, uint64_t idle_ns)
{
    static uint64_t due_ns;
    static int stalled_looks;
    uint32_t flags = LOAD(record_header->flags);
    bool is_in_job = (flags & (RECORD_USES_MPI | RECORD_FINALIZED)) == RECORD_USES_MPI ||
                     record_is_without_mpi(record_header);
    bool has_stalled = timeout_ns && idle_ns >= timeout_ns && is_in_job;
    if (has_stalled && roster && LOAD(roster->is_ordered_to_end))
        end_process(timeout_ns);
    if (has_stalled && flags & RECORD_LINK_UNSEEN)
        warn_once_of_link();
    if (roster ? !timeout_ns || !seat_leads() || !has_host_stalled(timeout_ns)
               : !has_stalled || naming_is_displaced()) {
        stalled_looks = 0;
        return;
    }
    if (now_ns < due_ns)
        return;
    due_ns = now_ns + LOOK_GAP_NS;

    char verdict_path[PATH_SIZE];
    snprintf(verdict_path, sizeof verdict_path, "%s/.timeout", storage_job_folder());
    if (access(verdict_path, F_OK) != 0) {
        /* Twice, since a header lags by up to a heartbeat. */
        stalled_looks =
            siblings_are_all_above() && has_job_stalled(timeout_ns, now_ns) ? stalled_looks + 1 : 0;
        if (stalled_looks < 2)
            return;
        file_close(file_open(verdict_path, O_WRONLY | O_CREAT | O_NOFOLLOW));
        warn_user(
            "no rank has made progress for %.10g s, so the job is ended; its records are in %s",
            (double)timeout_ns / NS_PER_SECOND, storage_job_folder());
    }
    if (roster)
        STORE(roster->is_ordered_to_end, true);
    if (has_stalled)
        end_process(timeout_ns);
}
