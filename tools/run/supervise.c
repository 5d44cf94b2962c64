#include "tools/run/supervise.h"

#include "graphs/render/words.h"
#include "tools/common/command.h"
#include "tools/run/verdicts.h"

/* The ranks' own watchdogs go first, and a header lags by a heartbeat. */
#define CONFIRMATION_NS (2 * SECOND_NS)

enum {
    KEEN_TICK_MS = 200,
    CALM_TICK_MS = 1000,
    ENDINGS_US = 800000, /* watchdogs look for the order twice a second, and exit a second later */
    LAUNCHER_GRACE_US = 5000000,
};

/* Before the launcher wakes stopped ranks and kills them, which would blur the evidence. */
static void note_timeout(struct run_job *job, uint64_t timeout_ns)
{
    job->is_timed_out = true;
    job_watch_await_endings(job->watch, ENDINGS_US);
    run_job_judge(job, timeout_ns);
}

static void tell_of_hang(struct run_job *job)
{
    job->was_called_hung = true;
    run_job_judge(job, VERDICT_PATIENCE_NS);
    run_job_print(job);
    command_say("the job goes on; with --timeout, one that stalls is ended");
}

/* The ranks' watchdogs heed the order only in a stall, but it tells later reports of the cause. */
static void end_for_loop(struct run_job *job, uint64_t timeout_ns)
{
    command_say("the job has gone round in circles for %.10g s or more, so it is ended",
                (double)timeout_ns / SECOND_NS);
    run_job_order_end(job);
    job->is_timed_out = job->is_ended_for_loop = true;
    run_job_judge(job, VERDICT_PATIENCE_NS);
}

static void look(struct run_job *job, bool is_launcher, const struct run_jobs *jobs,
                 uint64_t now_ns)
{
    uint64_t timeout_ns = jobs->timeout_ns;
    if (timeout_ns && run_job_is_ordered_to_end(job)) {
        note_timeout(job, timeout_ns);
        return;
    }
    if (now_ns < job->look_due_ns)
        return;
    enum job_state state = job_watch_look(job->watch, now_ns);
    if (state != job->state)
        job->state_since_ns = now_ns;
    job->state = state;
    if (state == JOB_ACTIVE && loop_watch_look(job, jobs->loop_timeout_ns, now_ns))
        end_for_loop(job, jobs->loop_timeout_ns);
    if (state == JOB_ACTIVE || state == JOB_SERIAL)
        return;

    /* That look read every record. */
    job->look_due_ns = now_ns + CONFIRMATION_NS;
    uint64_t lasted_ns = now_ns - job->state_since_ns;
    if (state == JOB_STALLED && lasted_ns >= CONFIRMATION_NS && !timeout_ns) {
        tell_of_hang(job);
    } else if (state == JOB_STALLED && lasted_ns >= CONFIRMATION_NS) {
        command_say("no rank has made progress for %.10g s, so the job is ended",
                    (double)timeout_ns / SECOND_NS);
        run_job_order_end(job);
        note_timeout(job, timeout_ns);
    } else if (state == JOB_DEAD && is_launcher && timeout_ns) {
        if (lasted_ns < timeout_ns + CONFIRMATION_NS)
            return;
        command_say("the ranks are gone but their launcher is not, so it is ended");
        note_timeout(job, timeout_ns);
    } else if (state != JOB_STALLED) {
        job->look_due_ns = UINT64_MAX;
    }
}

/* True if the command should be ended: a job has timed out, and no other may still progress. */
static bool look_at_all(struct run_jobs *jobs, bool is_launcher, uint64_t now_ns)
{
    run_jobs_discover(jobs);
    bool has_timed_out = false, is_any_active = false;
    for (guint i = 0; i < jobs->found->len; i++) {
        struct run_job *job = jobs->found->pdata[i];
        bool is_over = job->is_timed_out || job->was_called_hung || job->look_due_ns == UINT64_MAX;
        if (!is_over)
            look(job, is_launcher, jobs, now_ns);
        has_timed_out |= job->is_timed_out;
        is_any_active |=
            !job->is_timed_out && job->state <= JOB_STALLED && job->state != JOB_SERIAL;
    }
    return has_timed_out && !is_any_active;
}

static bool has_any_timed_out(struct run_jobs *jobs)
{
    bool has_timed_out = false;
    for (guint i = 0; (jobs->timeout_ns || jobs->loop_timeout_ns) && i < jobs->found->len; i++) {
        const struct run_job *job = jobs->found->pdata[i];
        has_timed_out |= job->is_timed_out || run_job_is_ordered_to_end(job);
    }
    return has_timed_out;
}

/* Those of a job in a loop do not. */
static bool do_ranks_end_themselves(const struct run_jobs *jobs)
{
    for (guint i = 0; i < jobs->found->len; i++)
        if (((const struct run_job *)jobs->found->pdata[i])->is_ended_for_loop)
            return false;
    return true;
}

/* Open MPI's mpirun can crash on a signal that comes while it is already ending a job. */
static void await_launcher(child *command)
{
    gint64 deadline = g_get_monotonic_time() + LAUNCHER_GRACE_US;
    while (child_wait(command, KEEN_TICK_MS) != CHILD_HAS_ENDED &&
           g_get_monotonic_time() < deadline)
        continue;
}

bool supervise(child *command, bool is_launcher, struct run_jobs *jobs)
{
    int tick_ms = jobs->timeout_ns ? KEEN_TICK_MS : CALM_TICK_MS;
    uint64_t now_ns = 1;
    gint64 then_us = g_get_monotonic_time();
    for (enum child_news news; (news = child_wait(command, tick_ms)) != CHILD_HAS_ENDED;) {
        if (news == CHILD_CALLS && jobs->place.size > 1)
            verdicts_tell_of_abort(jobs);
        /* The time for which we were suspended, along with the job, does not count. */
        gint64 now_us = g_get_monotonic_time();
        now_ns += (uint64_t)MIN(now_us - then_us, 2000L * tick_ms) * 1000;
        then_us = now_us;
        if (jobs->place.rank == 0 && look_at_all(jobs, is_launcher, now_ns)) {
            if (is_launcher && do_ranks_end_themselves(jobs))
                await_launcher(command);
            break;
        }
    }
    run_jobs_discover(jobs);
    bool has_timed_out = has_any_timed_out(jobs);
    if (has_timed_out)
        child_end_all(command);
    return has_timed_out;
}
