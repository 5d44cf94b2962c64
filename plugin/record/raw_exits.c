#include "plugin/record/raw_exits.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/shm.h>

#include "plugin/record/roster.h"
#include "plugin/support/basics.h"
#include "plugin/support/files.h"

#define WRITING_NS (5 * NS_PER_SECOND)

static const struct timespec glance = {0, 5 * NS_PER_MS};

struct raw_exit {
    const struct record_header *header;
    int status;
    uint32_t flags; /* that the file may not have yet */
};

/* ---- In the host's memory, from which later files are made ---- */

static bool has_living_rank(const struct roster *some, uint32_t seat_count)
{
    for (uint32_t i = 0; i < seat_count; i++)
        if (LOAD(some->seats[i].watchdog) & FUTEX_TID_MASK)
            return true;
    return false;
}

/* The next file has the rank's last calls, and one that is under way still lacks its status. */
static void await_next_file(const struct roster *some, uint32_t seat_count)
{
    uint64_t due_ns = clock_ns(CLOCK_MONOTONIC) + WRITING_NS;
    uint32_t wanted = roster_next_lease(some);
    while (LOAD(some->finished) < wanted && has_living_rank(some, seat_count) &&
           clock_ns(CLOCK_MONOTONIC) < due_ns)
        nanosleep(&glance, NULL);
}

static bool note_in_seat(struct roster *some, size_t size, struct raw_exit *noted)
{
    uint32_t count =
        (uint32_t)MINIMUM(LOAD(some->seats_taken), (size - sizeof *some) / sizeof(struct seat));
    for (struct seat *seat = some->seats; seat < some->seats + count; seat++) {
        if (seat->holder != (uint32_t)noted->header->rank + 1 || seat->pid != noted->header->pid)
            continue;
        if (seat->stage == STAGE_ENDED)
            return false;
        noted->flags = seat->stage == STAGE_FINALIZED ? RECORD_FINALIZED : 0;
        STORE(seat->raw_status, (uint32_t)noted->status + 1);
        await_next_file(some, count);
        return true;
    }
    return false;
}

/* Whether the file is to get the status. Once the memory is gone, no other file will follow. */
static bool note_in_memory(uint32_t segment, struct raw_exit *noted)
{
    size_t page = (size_t)getpagesize();
    struct shmid_ds status;
    int id = (int)(segment - 1);
    if (shmctl(id, IPC_STAT, &status) != 0)
        return errno == EINVAL || errno == EIDRM;
    if (status.shm_perm.cuid != geteuid() || status.shm_segsz < page + sizeof(struct roster))
        return false;
    char *pages = shmat(id, NULL, 0);
    if (pages == MAP_FAILED)
        return errno == EINVAL || errno == EIDRM;
    bool is_raw = note_in_seat((void *)(pages + page), status.shm_segsz - page, noted);
    shmdt(pages);
    return is_raw;
}

/* ---- In the file ---- */

/* False if the header there is another process's. */
static bool note_at(int descriptor, uint64_t offset, const struct raw_exit *noted)
{
    struct record_header header;
    if (!file_read_at(descriptor, &header, sizeof header, offset) ||
        header.rank != noted->header->rank || header.pid != noted->header->pid)
        return false;
    if (header.ending.kind == RECORD_ENDING_NONE) {
        header.flags |= noted->flags;
        raw_exit_fill_in(&header, noted->status);
        file_write_at(descriptor, &header, sizeof header, offset);
    }
    return true;
}

static bool read_host_header(int descriptor, struct host_header *header)
{
    return file_read_at(descriptor, header, sizeof *header, 0) &&
           memcmp(header->magic, HOST_MAGIC, RECORD_MAGIC_SIZE) == 0;
}

static void note_in_file(int descriptor, const struct raw_exit *noted)
{
    struct host_header host;
    if (!read_host_header(descriptor, &host)) {
        note_at(descriptor, 0, noted);
        return;
    }
    uint64_t offset = host.header_size + offsetof(struct host_entry, header);
    for (uint32_t i = 0; i < host.rank_count && !note_at(descriptor, offset, noted); i++)
        offset += host.entry_size;
}

void raw_exit_note(const char *path, const struct record_header *header, int status)
{
    struct raw_exit noted = {header, status, 0};
    struct host_header host;
    int descriptor = file_open(path, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return;
    bool is_shared = read_host_header(descriptor, &host);
    file_close(descriptor);
    if (is_shared && !note_in_memory(host.segment, &noted))
        return;
    descriptor = file_open(path, O_RDWR);
    if (descriptor >= 0) {
        note_in_file(descriptor, &noted);
        file_close(descriptor);
    }
}
