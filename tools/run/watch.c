#include "tools/run/watch.h"

#include <unistd.h>

#include "graphs/io/record/file.h"
#include "graphs/io/record/folders.h"

#define HEARTBEAT_SLACK_NS UINT64_C(3000000000)

enum { GLANCE_US = 20000 };

struct pulse {
    uint64_t heartbeat;
    uint64_t changed_ns;
};

struct job_watch {
    char *folder;
    int world_size;
    uint64_t patience_ns;
    int cursor; /* the rank that was last found active */
    struct pulse *pulses;
    uint64_t swept_ns;   /* when all pulses were last taken */
    bool has_heartbeats; /* some rank that the last look found stalled still had one */
};

enum rank_state {
    RANK_ACTIVE,
    RANK_SERIAL,
    RANK_SILENT,
    RANK_STALLED,
    RANK_DEAD,
    RANK_FINISHED,
    RANK_MAY_BE_FOLLOWED
};

bool job_read_next_header(const char *folder, int rank, struct record_header *header, bool *locked)
{
    g_autofree char *path = folder_record_path(folder, rank);
    struct record_file file;
    bool is_sound = record_file_open(&file, path, NULL);
    *header = file.header;
    if (locked)
        *locked = is_sound && record_file_is_locked(&file);
    record_file_close(&file);
    return is_sound;
}

bool job_read_header(const char *folder, int rank, struct record_header *header, bool *locked)
{
    record_files_refresh();
    return job_read_next_header(folder, rank, header, locked);
}

job_watch *job_watch_new(const char *folder, int world_size, uint64_t patience_ns)
{
    job_watch *watch = g_new(job_watch, 1);
    *watch = (job_watch){g_strdup(folder), world_size, patience_ns,
                         .pulses = g_new0(struct pulse, world_size)};
    return watch;
}

void job_watch_free(job_watch *watch)
{
    if (!watch)
        return;
    g_free(watch->folder);
    g_free(watch->pulses);
    g_free(watch);
}

static uint64_t take_pulse(struct pulse *pulse, const struct record_header *header, uint64_t now_ns)
{
    if (pulse->heartbeat != header->heartbeat_unix_ns)
        *pulse = (struct pulse){header->heartbeat_unix_ns, now_ns};
    return now_ns - pulse->changed_ns;
}

static enum rank_state look_at_rank(job_watch *watch, int rank, uint64_t now_ns)
{
    struct record_header header;
    bool locked;
    if (!job_read_next_header(watch->folder, rank, &header, &locked))
        return RANK_ACTIVE;
    if (!(header.flags & RECORD_USES_MPI) && watch->world_size == 1)
        return RANK_SERIAL;
    uint64_t silence_ns = take_pulse(&watch->pulses[rank], &header, now_ns);
    uint64_t usual_ns = header.heartbeat_interval_ms * UINT64_C(1000000) + HEARTBEAT_SLACK_NS;
    bool is_here = g_strcmp0(header.host, g_get_host_name()) == 0;
    bool exists = locked || (is_here && header.flags & RECORD_SNAPSHOT && getpgid(header.pid) >= 0);
    enum rank_state gone = header.flags & RECORD_FINALIZED ? RANK_FINISHED : RANK_DEAD;
    /* Its script may go on to another program, and its launcher may start it again. */
    if (record_is_without_mpi(&header))
        gone = RANK_MAY_BE_FOLLOWED;

    if (header.ending.kind != RECORD_ENDING_NONE && !exists)
        return gone;
    /* In a folder that cannot be written, a rank that works is silent too. */
    if (silence_ns >= usual_ns && !locked && access(watch->folder, W_OK) != 0)
        return RANK_ACTIVE;
    if (silence_ns >= watch->patience_ns + usual_ns)
        return exists ? RANK_STALLED : gone;
    /* Before MPI_Init and after MPI_Finalize, no call is to be expected. A linked job that
     * cannot be seen may be at work. */
    bool is_in_job = (header.flags & (RECORD_USES_MPI | RECORD_FINALIZED | RECORD_LINK_UNSEEN)) ==
                         RECORD_USES_MPI ||
                     record_is_without_mpi(&header);
    if (is_in_job && header.idle_ns >= watch->patience_ns && (exists || !is_here)) {
        watch->has_heartbeats = true;
        return RANK_STALLED;
    }
    return silence_ns >= usual_ns ? RANK_SILENT : RANK_ACTIVE;
}

/* Ranks that were stopped together are timed together, not one after the other. */
static void take_all_pulses(job_watch *watch, uint64_t now_ns)
{
    watch->swept_ns = now_ns;
    for (int rank = 0; rank < watch->world_size; rank++)
        look_at_rank(watch, rank, now_ns);
}

enum job_state job_watch_look(job_watch *watch, uint64_t now_ns)
{
    enum job_state state = JOB_FINISHED;
    bool may_go_on = false;
    watch->has_heartbeats = false;
    record_files_refresh();
    for (int looked = 0; looked < watch->world_size; looked++) {
        switch (look_at_rank(watch, watch->cursor, now_ns)) {
        case RANK_SERIAL:
            return JOB_SERIAL;
        case RANK_SILENT:
            if (watch->swept_ns < watch->pulses[watch->cursor].changed_ns)
                take_all_pulses(watch, now_ns);
            return JOB_ACTIVE;
        case RANK_ACTIVE:
            return JOB_ACTIVE;
        case RANK_STALLED:
            state = JOB_STALLED;
            break;
        case RANK_DEAD:
            state = MIN(state, JOB_DEAD);
            break;
        case RANK_MAY_BE_FOLLOWED:
            may_go_on = true;
            break;
        case RANK_FINISHED:
            break;
        }
        watch->cursor = (watch->cursor + 1) % watch->world_size;
    }
    return may_go_on && state != JOB_STALLED ? JOB_SERIAL : state;
}

int job_watch_active_rank(const job_watch *watch)
{
    return watch->cursor;
}

bool job_watch_is_stopped(const job_watch *watch)
{
    return !watch->has_heartbeats;
}

void job_watch_await_endings(const job_watch *watch, gint64 patience_us)
{
    gint64 deadline = g_get_monotonic_time() + patience_us;
    struct record_header header;
    for (int rank = 0; g_get_monotonic_time() < deadline; g_usleep(GLANCE_US)) {
        record_files_refresh();
        while (rank < watch->world_size && g_get_monotonic_time() < deadline &&
               job_read_next_header(watch->folder, rank, &header, NULL) &&
               header.ending.kind != RECORD_ENDING_NONE)
            rank++;
        if (rank == watch->world_size)
            return;
    }
}
