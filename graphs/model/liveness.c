#include <glib.h>
#include <unistd.h>

#include "graphs/model/rank.h"
#include "plugin/record/process.h"

/* A loaded host delays a heartbeat, and the clocks of two hosts differ. */
#define HEARTBEAT_SLACK_NS UINT64_C(5000000000)

/* For a record of this host. A copy has no lock and its heartbeat stands still, but the process
 * that it names may live on. 0 if that cannot be told. */
static enum profile_liveness ask_the_kernel(const struct profile_header *header)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)header->pid);
    g_autofree char *line = NULL;
    if (!header->process_start || !g_file_get_contents(path, &line, NULL, NULL))
        return 0;
    /* A main thread that has ended shows no memory, even while others run. */
    bool has_ended =
        !process_number(line, PROCESS_MEMORY) && process_number(line, PROCESS_THREADS) <= 1;
    if (has_ended || process_number(line, PROCESS_START) != header->process_start)
        return PROFILE_DEAD;
    return g_ascii_toupper(*process_field(line, PROCESS_STATE)) == 'T' ? PROFILE_STOPPED
                                                                       : PROFILE_ALIVE;
}

/* A rank lives if it holds the lock on its record or, on this host, if its process exists. On
 * another host its heartbeat must be recent. */
enum profile_liveness profile_rank_liveness(const struct profile_rank *rank, uint64_t now_unix_ns)
{
    if (rank->liveness)
        return rank->liveness;
    const struct profile_header *header = &rank->header;
    uint64_t silence_ns = header->heartbeat_interval_ms * UINT64_C(1000000) + HEARTBEAT_SLACK_NS;
    bool is_fresh = header->heartbeat_unix_ns + silence_ns > now_unix_ns;
    if (rank->locked)
        return is_fresh ? PROFILE_ALIVE : PROFILE_STOPPED;
    bool is_here = g_strcmp0(header->host, g_get_host_name()) == 0;
    enum profile_liveness known = is_here ? ask_the_kernel(header) : 0;
    if (known)
        return known == PROFILE_STOPPED && is_fresh ? PROFILE_ALIVE : known;
    bool is_known_dead = is_here && (!(header->flags & RECORD_SNAPSHOT) || header->pid <= 0 ||
                                     getpgid(header->pid) < 0);
    return is_fresh && !is_known_dead ? PROFILE_ALIVE : PROFILE_DEAD;
}
