#include "plugin/runtime/siblings.h"

#include <limits.h>
#include <stdio.h>

#include "plugin/record/job_folder.h"
#include "plugin/record/storage.h"

#define HEARTBEAT_SLACK_NS (3 * NS_PER_SECOND)
#define RECENT_NS (400 * NS_PER_MS)
#define USUAL_PATIENCE_NS (60 * NS_PER_SECOND)

enum { PATH_SIZE = PATH_MAX + 512, LEAST_LOOKS = 16, CALLS_PER_SWEEP = 8 };

bool sibling_read(int rank, struct record_header *header)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/rank-%d.rec", storage_job_folder(), rank);
    return job_folder_read_header(path, header);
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

/* A snapshot is sure to be renewed only when the timeout passes. */
static bool seems_to_work(int rank, uint64_t timeout_ns)
{
    struct record_header header;
    if (rank == record_header->rank || !sibling_read(rank, &header) ||
        header.flags & RECORD_LINKED || !sibling_is_present(&header))
        return false;
    if (header.flags & RECORD_SNAPSHOT)
        return header.idle_ns < (timeout_ns ? timeout_ns : USUAL_PATIENCE_NS);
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
