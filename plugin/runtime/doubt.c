#include "plugin/runtime/doubt.h"

#include "plugin/record/job.h"
#include "plugin/record/region.h"
#include "plugin/runtime/siblings.h"
#include "plugin/runtime/tasks.h"
#include "plugin/runtime/wakeups.h"

#define WINDOW_NS (450 * NS_PER_MS)

enum { BUSY_SHARE = 10, LOOKS_PER_PATIENCE = 8 };

/* On a crowded host, a rank that computes mostly waits for a core. */
static bool is_busy(uint64_t now_ns)
{
    static int64_t used_before, runnable_before;
    static uint64_t then_ns;
    static bool was_busy;
    int64_t elapsed = (int64_t)(now_ns - then_ns);
    if (elapsed < (int64_t)WINDOW_NS)
        return was_busy;
    int64_t used =
        (int64_t)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - clock_ns(CLOCK_THREAD_CPUTIME_ID));
    int64_t runnable = (int64_t)task_runnable_ns(record_header->pid);
    was_busy = !then_ns || used - used_before > elapsed / BUSY_SHARE ||
               runnable - runnable_before > elapsed / 2;
    used_before = used;
    runnable_before = runnable;
    then_ns = now_ns;
    return was_busy;
}

struct census {
    int left, polling;
    bool has_waiter, has_mpi_rank, has_listener, has_acceptor, has_talker_left, has_timed_out;
};

static struct census take_census(void)
{
    struct census found = {0};
    struct record_header header;
    for (int rank = 0; rank < record_header->world_size; rank++) {
        if (!sibling_read(rank, &header))
            continue;
        found.has_listener |= (header.flags & RECORD_LISTENS) != 0;
        found.has_acceptor |= (header.flags & RECORD_ACCEPTS) != 0;
        if (sibling_has_left(&header)) {
            found.left++;
            found.has_timed_out |= header.ending.kind == RECORD_ENDING_TIMEOUT;
            found.has_talker_left |= (header.flags & RECORD_TALKS) != 0;
        } else {
            found.polling += (header.flags & RECORD_POLLS) != 0;
            found.has_waiter |= (header.flags & RECORD_WAITS) != 0;
            found.has_mpi_rank |= (header.flags & RECORD_USES_MPI) != 0;
        }
    }
    return found;
}

/* Ranks that all send the same again and again may be in step, and not polling. One that has left
 * is as good as waiting in MPI_Finalize, unless it may have talked only to some server. */
static bool may_job_be_well(void)
{
    static int left_before;
    struct census found = take_census();
    if (found.has_timed_out)
        return false;
    bool has_rank_just_left = EXCHANGE(left_before, found.left) != found.left;
    bool are_in_step = found.polling > 1 && found.polling + found.left == record_header->world_size;
    /* If none accepts, they talk to a server and may yet call MPI. But torchrun holds a store. */
    bool waits_for_rank = found.has_waiter && (found.has_acceptor || job_is_plain());
    return has_rank_just_left || are_in_step ||
           !(waits_for_rank || found.has_mpi_rank || (found.has_talker_left && found.has_listener));
}

bool doubt_excuses(uint64_t idle_ns, uint64_t patience_ns)
{
    static uint64_t looked_ns;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), gap_ns = patience_ns / LOOKS_PER_PATIENCE;
    bool computes = is_busy(now_ns), talks = LOAD(record_header->flags) & RECORD_TALKS;
    region_set_flag(RECORD_WAITS, talks && !computes);
    /* Until it talks, it is starting up or needs nobody. */
    if ((computes && !talks) || wakeups_have_come(now_ns, gap_ns))
        return true;
    if (idle_ns < gap_ns || now_ns - looked_ns < (idle_ns < patience_ns ? gap_ns : 0))
        return false;
    looked_ns = now_ns;
    /* One rank that is excused keeps the job alive, so only one reads all the headers. */
    return siblings_are_all_above() && may_job_be_well();
}
