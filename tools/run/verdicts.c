#include "tools/run/verdicts.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "plugin/support/files.h"
#include "tools/common/command.h"
#include "tools/run/child.h"

enum { GLANCE_US = 200000, STRAGGLERS_US = 5000000, SPEAKER_US = 30000000 };

static void tell(struct run_job *job, uint64_t patience_ns)
{
    if (!job->is_timed_out)
        run_job_judge(job, patience_ns);
    run_job_print(job);
}

/* A rank that succeeds may leave it to another of its host to write that down. */
static bool has_rank_finalized(const struct run_job *job, int rank, bool has_succeeded)
{
    struct record_header header;
    return job_read_header(job->folder, rank, &header, NULL) &&
           (header.flags & RECORD_FINALIZED ||
            (has_succeeded && header.flags & RECORD_SNAPSHOT && header.flags & RECORD_USES_MPI &&
             !header.ending.kind) ||
            (record_is_without_mpi(&header) && header.ending.kind == RECORD_ENDING_EXIT &&
             !header.ending.code));
}

/* The launcher kills everything once one of us reports a failure. So the first to see one speaks,
 * and the others wait until it has. Rank 0 speaks for a healthy job. */
static void tell_once(struct run_job *job, bool has_succeeded, const struct run_jobs *jobs)
{
    bool has_finalized = has_rank_finalized(job, jobs->place.rank, has_succeeded);
    if (has_finalized && has_succeeded && jobs->place.rank != 0)
        return;
    g_autofree char *claim = g_build_filename(job->folder, ".verdict", NULL);
    int descriptor = file_open(claim, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor >= 0) {
        job_watch_await_endings(job->watch, has_finalized ? STRAGGLERS_US : 0);
        tell(job, run_jobs_patience_ns(jobs));
        (void)!write(descriptor, "\n", 1);
        close(descriptor);
    }
    gint64 deadline = g_get_monotonic_time() + SPEAKER_US;
    for (GStatBuf status; descriptor < 0 && g_stat(claim, &status) == 0 && status.st_size == 0 &&
                          g_get_monotonic_time() < deadline;)
        g_usleep(GLANCE_US);
}

void verdicts_tell(struct run_jobs *jobs, int status)
{
    run_jobs_drop_starters(jobs);
    bool has_run = status != EXIT_CANNOT_RUN && status != EXIT_NOT_FOUND;
    if (!jobs->found->len && jobs->place.rank == 0 && has_run)
        command_say("no rank was recorded in %s; if the command ran an MPI program, see oddrank "
                    "doctor",
                    jobs->folder);
    while (jobs->found->len) {
        struct run_job *job = jobs->found->pdata[0];
        if (jobs->place.size > 1)
            tell_once(job, status == 0, jobs);
        else
            tell(job, run_jobs_patience_ns(jobs));
        g_ptr_array_remove_index(jobs->found, 0);
    }
}

void verdicts_tell_of_abort(struct run_jobs *jobs)
{
    run_jobs_discover(jobs);
    for (guint i = 0; i < jobs->found->len; i++) {
        struct run_job *job = jobs->found->pdata[i];
        struct record_header header;
        if (job_read_header(job->folder, jobs->place.rank, &header, NULL) &&
            (header.ending.kind == RECORD_ENDING_ABORT ||
             header.ending.kind == RECORD_ENDING_MPI_ERROR))
            tell_once(job, false, jobs);
    }
}
