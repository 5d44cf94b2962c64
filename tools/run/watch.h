/* Tells whether a job makes progress. While it does, a look reads one header, at any size. */
#ifndef ODDRANK_TOOLS_RUN_WATCH_H
#define ODDRANK_TOOLS_RUN_WATCH_H

#include <glib.h>
#include <stdbool.h>

#include "plugin/record/format.h"

enum job_state {
    JOB_ACTIVE,   /* some rank makes progress, or cannot be seen and so might */
    JOB_SERIAL,   /* one process that has not called MPI, or ranks without it that have left */
    JOB_STALLED,  /* no rank makes progress, and some are alive */
    JOB_DEAD,     /* all ranks are gone, and not all had finalized */
    JOB_FINISHED, /* all ranks have finalized and ended */
};

typedef struct job_watch job_watch;

job_watch *job_watch_new(const char *folder, int world_size, uint64_t patience_ns);
void job_watch_free(job_watch *watch);

/* `now_ns` is the watcher's own time: the clocks of other hosts are never compared with it. */
enum job_state job_watch_look(job_watch *watch, uint64_t now_ns);

/* Waits, for at most this long, until every record says how its rank ended. */
void job_watch_await_endings(const job_watch *watch, gint64 patience_us);

/* False if the rank has no sound record. `locked`, which may be NULL, says whether the writer of a
 * mapped record lives. */
bool job_read_header(const char *folder, int rank, struct record_header *header, bool *locked);

/* The same in a row of ranks, for which a host file is not opened anew. */
bool job_read_next_header(const char *folder, int rank, struct record_header *header, bool *locked);

/* After JOB_ACTIVE: a rank that has not stalled. */
int job_watch_active_rank(const job_watch *watch);

/* After JOB_STALLED: whether that is because no rank has a heartbeat. */
bool job_watch_is_stopped(const job_watch *watch);

#endif
