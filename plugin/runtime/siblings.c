#include "plugin/runtime/siblings.h"

#include <limits.h>
#include <stdio.h>

#include "plugin/record/job_folder.h"
#include "plugin/runtime/options.h"

#define HEARTBEAT_SLACK_NS (3 * NS_PER_SECOND)
#define RECENT_NS (400 * NS_PER_MS)

enum { PATH_SIZE = PATH_MAX + 512, LEAST_LOOKS = 16, CALLS_PER_SWEEP = 8 };

bool sibling_read(int rank, struct record_header *header)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/rank-%d.rec", storage_job_folder(), rank);
    /* To a rank that uses MPI, one that has not got so far is not there yet. */
    return job_folder_read_header(path, header) &&
           !(record_is_without_mpi(header) && LOAD(record_header->flags) & RECORD_USES_MPI);
}

bool sibling_has_left(const struct record_header *header)
{
    return header->flags & RECORD_FINALIZED || header->ending.kind != RECORD_ENDING_NONE;
}

uint64_t sibling_longest_silence_ns(const struct record_header *header)
{
    return header->heartbeat_interval_ms * NS_PER_MS + HEARTBEAT_SLACK_NS;
}

bool sibling_is_present(const struct record_header *header)
{
    return !sibling_has_left(header) &&
           header->heartbeat_unix_ns + sibling_longest_silence_ns(header) >
               clock_ns(CLOCK_REALTIME);
}

/* If the clocks of hosts disagree, several ranks merely think so. */
bool siblings_are_all_above(void)
{
    struct record_header lower;
    for (int rank = record_header->rank - 1; rank >= 0 && sibling_read(rank, &lower); rank--)
        if (sibling_is_present(&lower))
            return false;
    return true;
}

/* A snapshot is sure to be renewed only when the timeout passes. */
static bool seems_to_work(int rank, uint64_t timeout_ns)
{
    struct record_header header;
    if (rank == record_header->rank || !sibling_read(rank, &header) ||
        header.flags & RECORD_LINKED || !sibling_is_present(&header))
        return false;
    if (header.flags & RECORD_SNAPSHOT)
        return header.idle_ns < option_patience_ns(timeout_ns);
    return header.idle_ns < RECENT_NS;
}

bool siblings_have_worked(uint64_t timeout_ns)
{
    static int cursor;
    int size = record_header->world_size;
    for (int looks = MINIMUM(size, LEAST_LOOKS + size / CALLS_PER_SWEEP); looks > 0; looks--) {
        if (seems_to_work(cursor, timeout_ns))
            return true;
        cursor = (cursor + 1) % size;
    }
    return false;
}
