#include "plugin/record/host.h"

#include <errno.h>
#include <linux/futex.h>

#include "plugin/record/compressor.h"
#include "plugin/record/host_copies.h"
#include "plugin/record/lease.h"
#include "plugin/record/output_folder.h"
#include "plugin/record/seats.h"
#include "plugin/support/files.h"

/* The longest that a rank waits for others, which may be stopped. */
#define WRITING_NS (30 * NS_PER_SECOND)

/* A launcher signals all ranks at once, and each heeds a timeout at its next heartbeat. */
#define SIGNAL_SPREAD_NS (100 * NS_PER_MS)
#define TIMEOUT_SPREAD_NS (400 * NS_PER_MS)

static const struct timespec glance = {0, 5 * NS_PER_MS};

static struct job_folder own_folder;
static uint32_t interval_ms;

/* ---- Writing ---- */

/* False if it may have spoilt a later file, which must then be written again. */
static bool write_file(uint32_t lease, bool is_synced)
{
    struct host_copy copy = {own_folder.record, lease, interval_ms, .is_synced = is_synced};
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    STORE(roster->written_ns, start_ns);
    int error = job_folder_is_link(&own_folder) ? ELOOP : host_copy_replace(&copy) ? 0 : errno;
    if (error && (error == ELOOP || !lease_renew(lease) || !host_copy_refresh_headers(&copy)))
        copy.survey = seats_survey();
    if (!lease_renew(lease))
        return !copy.is_in_place;
    roster->told = copy.survey;
    STORE(roster->writing_ns, clock_ns(CLOCK_MONOTONIC) - start_ns);
    STORE(roster->written_size, copy.size);
    STORE(roster->write_error, error);
    lease_finish(lease);
    return true;
}

static bool has_written_well(void)
{
    errno = LOAD(roster->write_error);
    return !errno;
}

/* One write serves all who wait when it begins. */
static bool write_or_await(uint32_t wanted)
{
    uint64_t due_ns = clock_ns(CLOCK_MONOTONIC) + WRITING_NS;
    while (lease_last_finished() < wanted) {
        errno = ETIMEDOUT;
        if (clock_ns(CLOCK_MONOTONIC) > due_ns)
            return false;
        uint32_t lease = lease_take();
        if (!lease)
            lease_await();
        else if (!write_file(lease, false))
            wanted = lease_next();
    }
    return has_written_well();
}

static void await_other_endings(const struct record_ending *ending)
{
    bool is_signalled = ending->sender_pid && ending->sender_pid != record_header->pid;
    uint64_t due_ns =
        clock_ns(CLOCK_MONOTONIC) + (ending->kind == RECORD_ENDING_TIMEOUT ? TIMEOUT_SPREAD_NS
                                     : is_signalled                        ? SIGNAL_SPREAD_NS
                                                                           : 0);
    while (clock_ns(CLOCK_MONOTONIC) < due_ns && seats_lag_behind(STAGE_ENDED))
        syscall(SYS_nanosleep, &glance, NULL);
}

/* After any other ending, the launcher may kill the rest before they write. */
static bool is_healthy(const struct record_ending *ending)
{
    return ending->kind == RECORD_ENDING_NONE ||
           (ending->kind == RECORD_ENDING_EXIT && ending->code == 0 &&
            LOAD(record_header->flags) & RECORD_FINALIZED);
}

bool host_flush(enum storage_urgency urgency)
{
    if (urgency == STORAGE_ROUTINE) {
        uint32_t lease = lease_take();
        return lease && !write_file(lease, !roster->is_local) ? write_or_await(lease_next())
                                                              : has_written_well();
    }
    const struct record_ending *ending = &record_header->ending;
    bool has_risen = seat_note_stage();
    uint32_t wanted = lease_next();
    if (has_risen && is_healthy(ending) && seats_lag_behind(LOAD(roster_own_seat->stage)))
        return true;
    await_other_endings(ending);
    return write_or_await(wanted);
}

/* ---- Joining ---- */

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_add_bytes(hash, text, strlen(text));
}

static uint64_t make_key(const struct host_request *request)
{
    struct job_badge badge = {0};
    job_find_badge(&badge, request->place.size);
    uint64_t key = hash_add(hash_add(request->settings, request->interval_ms), badge.value);
    key = hash_text(hash_text(key, request->job), output_folder_path());
    /* Inside a launcher, each rank has an `oddrank run` of its own. */
    const char *run = getenv("ODDRANK_SUPERVISOR_PID") ? "" : record_header->run;
    return hash_text(hash_text(key, record_header->host), run);
}

struct search {
    const struct job_folder *folder;
    bool is_taken;
};

static bool note_own_rank(const struct record_header *header, void *argument)
{
    struct search *search = argument;
    search->is_taken = header->rank == record_header->rank && !record_is_without_mpi(header);
    return !search->is_taken;
}

/* An earlier job of the same name had this rank on this host too, or else began with it. */
static bool search_file(struct file_name name, void *argument)
{
    struct search *search = argument;
    roster->has_rivals |= !name.host;
    search->is_taken = name.rank == roster->file.rank && name.host == roster->file.host;
    if (!search->is_taken && (name.rank == roster->file.rank || name.host == roster->file.host))
        job_folder_read_headers(search->folder->path, name, note_own_rank, search);
    return !search->is_taken;
}

static bool make_file(const struct job_folder *folder)
{
    struct search search = {folder, false};
    if (!job_folder_list(folder->path, search_file, &search))
        return false;
    errno = EEXIST;
    if (search.is_taken)
        return false;
    job_folder_label(folder, record_header);
    return write_or_await(lease_next());
}

/* What other threads add meanwhile may be lost. */
static bool move_in(void *slot)
{
    size_t size = roster_slot_size();
    memcpy(slot, record_header, LOAD(record_header->used));
    if (syscall(SYS_mremap, slot, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, record_header) == -1)
        return false;
    seat_note_stage();
    return true;
}

static bool found(const struct host_request *request)
{
    uint32_t host = (uint32_t)hash_text(0, record_header->host);
    roster->is_local = output_folder_is_local();
    roster->file = (struct file_name){request->place.rank, host ? host : 1};
    if (!job_folder_claim_file(&own_folder, output_folder_path(), request->job, request->place.size,
                               roster->file, make_file))
        return false;
    roster->folder = own_folder;
    snprintf(roster->output_folder, sizeof roster->output_folder, "%s", output_folder_path());
    return true;
}

static bool await_founder(void)
{
    static const struct timespec moment = {1, 0};
    uint64_t due_ns = clock_ns(CLOCK_MONOTONIC) + WRITING_NS;
    while (LOAD(roster->state) == ROSTER_NEW && clock_ns(CLOCK_MONOTONIC) < due_ns)
        syscall(SYS_futex, &roster->state, FUTEX_WAIT, ROSTER_NEW, &moment, NULL, 0);
    return LOAD(roster->state) == ROSTER_READY;
}

const struct job_folder *host_join(const struct host_request *request)
{
    uint32_t seat_count = (uint32_t)job_guess_local_size(request->place.size);
    void *slot = roster_enter(make_key(request), request->place.rank,
                              MINIMUM(seat_count, HOST_RANK_LIMIT), request->region_size);
    if (!slot)
        return NULL;
    interval_ms = request->interval_ms;
    bool is_first = roster_own_seat == roster->seats;
    bool is_in = (is_first ? request->open_folder(request) : await_founder()) && compressor_load();
    if (is_in && !is_first) {
        own_folder = roster->folder;
        output_folder_adopt(roster->output_folder);
        job_folder_label(&own_folder, record_header);
    }
    is_in = is_in && move_in(slot);
    if (!is_in)
        pages_free(slot, request->region_size);
    if (is_first) {
        is_in = is_in && found(request);
        STORE(roster->state, is_in ? ROSTER_READY : ROSTER_REFUSED);
        syscall(SYS_futex, &roster->state, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
    }
    if (!is_in)
        roster_leave();
    return is_in ? &own_folder : NULL;
}

void host_leave(void)
{
    STORE(roster_own_seat->stage, STAGE_ABSENT);
    write_or_await(lease_next());
    roster_leave();
}
