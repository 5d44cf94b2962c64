#include "graphs/analysis/diagnosis/rank_state.h"

#include <signal.h>

#include "graphs/analysis/diagnosis/thread_waits.h"

#define TWO_HEARTBEATS_NS (SECOND_NS * 6 / 10)

static bool is_fault(int signal_number)
{
    return signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGFPE ||
           signal_number == SIGILL || signal_number == SIGABRT;
}

static bool has_called(const profile *job, int32_t rank, const char *function)
{
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    for (size_t i = 0; calls && i < profile_series_count(calls); i++) {
        const struct profile_series *series = profile_series_at(calls, i);
        if (g_str_equal(words_callee(job, series->path), function) &&
            profile_series_value(series, rank))
            return true;
    }
    return false;
}

/* A session that is left open at an exit after MPI_Finalize does no harm. In old records, sessions
 * set no flags. */
static bool is_within_mpi(const profile *job, const struct profile_header *header)
{
    if (header->flags & RECORD_USES_MPI)
        return !(header->flags & RECORD_FINALIZED) &&
               !(header->ending.kind == RECORD_ENDING_EXIT && !header->ending.code &&
                 has_called(job, header->rank, "MPI_Session_init") &&
                 has_called(job, header->rank, "MPI_Finalize"));
    /* A rank without MPI is part of its job until it exits. */
    if (header->flags & RECORD_LAUNCHED && header->world_size > 1)
        return header->ending.kind != RECORD_ENDING_EXIT || header->ending.code != 0;
    return has_called(job, header->rank, "MPI_Session_init") &&
           !has_called(job, header->rank, "MPI_Session_finalize");
}

static enum fate fate_without_ending(const struct profile_rank *record, uint64_t now_unix_ns)
{
    enum profile_liveness liveness = profile_rank_liveness(record, now_unix_ns);
    if (liveness != PROFILE_DEAD)
        return liveness == PROFILE_ALIVE ? FATE_ALIVE : FATE_STOPPED;
    return record->header.flags & RECORD_FINALIZED ? FATE_FINISHED : FATE_GONE;
}

static enum fate fate_of(const profile *job, const struct profile_rank *record,
                         uint64_t now_unix_ns)
{
    const struct profile_header *header = &record->header;
    const struct profile_ending *ending = &header->ending;
    switch (ending->kind) {
    case RECORD_ENDING_NONE:
        return fate_without_ending(record, now_unix_ns);
    case RECORD_ENDING_EXIT:
        if (!is_within_mpi(job, header))
            return FATE_FINISHED;
        return path_passes_through_mpi(job, ending->path) ? FATE_GAVE_UP : FATE_ABORTED;
    case RECORD_ENDING_SIGNAL:
        if (is_fault(ending->code) || ending->sender_pid == header->pid)
            return FATE_CRASHED;
        return FATE_TERMINATED;
    case RECORD_ENDING_ABORT:
    case RECORD_ENDING_MPI_ERROR:
        return FATE_ABORTED;
    default:
        return FATE_TERMINATED;
    }
}

static record_ticks last_sign_of_life(const struct profile_header *header)
{
    return MAX(header->heartbeat, header->ending.kind ? header->ending.when : 0);
}

static uint64_t elapsed(record_ticks from, record_ticks to)
{
    return to > from ? to - from : 0;
}

/* The header's figure leaves out time in suspension, but lags by a heartbeat. */
static uint64_t idle_time(const struct profile_rank *record)
{
    record_ticks progress_at = 0;
    for (size_t t = 0; t < record->thread_count; t++) {
        const struct profile_thread *thread = &record->threads[t];
        for (size_t i = 0; i < thread->recent_count; i++)
            if (!thread->recent[i].failed_poll)
                progress_at = MAX(progress_at, thread->recent[i].end);
    }
    return MIN(elapsed(progress_at, last_sign_of_life(&record->header)),
               record->header.idle_ns + TWO_HEARTBEATS_NS);
}

/* A loop may sleep between polls. It has been left if the pause is longer than it ever polled. */
static bool is_still_polling(const struct rank_state *state, const struct profile_thread *thread)
{
    record_ticks polled_at = MAX(thread->polled_at, thread->polling_since);
    uint64_t pause = elapsed(polled_at, state->record->header.heartbeat);
    return thread->polling_since &&
           pause < MAX(TWO_HEARTBEATS_NS, MIN(polled_at - thread->polling_since, 30 * SECOND_NS));
}

const struct record_call *rank_state_wait_of(const struct rank_state *state,
                                             const struct profile_thread *thread)
{
    if (thread->state != RECORD_THREAD_LIVE || !thread->recent_count)
        return NULL;
    profile_rank_use(state->record, RECORD_THREADS);
    const struct record_call *last = &thread->recent[thread->recent_count - 1];
    return !last->end || (last->failed_poll && is_still_polling(state, thread)) ? last : NULL;
}

/* A thread that computes outside MPI holds the rank up, whatever the others wait for. One that is
 * blocked may only be waiting for them. */
static int claim_to_speak(const struct profile_thread *thread, const struct thread_wait *wait)
{
    if (thread->state != RECORD_THREAD_LIVE)
        return 0;
    if (wait && wait->call)
        return 2;
    bool computes =
        wait && wait->kind == THREAD_AT_WORK && wait->sighting->state == RECORD_SIGHTING_RUNNING;
    return computes ? 3 : 1;
}

static void choose_thread(struct rank_state *state, const GArray *waits)
{
    const struct profile_rank *record = state->record;
    int best_claim = -1;
    for (size_t i = 0; i < record->thread_count; i++) {
        const struct profile_thread *thread = &record->threads[i];
        const struct thread_wait *wait = thread_waits_find(waits, thread->tid);
        bool is_live = thread->state == RECORD_THREAD_LIVE;
        state->live_threads += is_live;
        state->waiting_threads += rank_state_wait_of(state, thread) != NULL;
        state->held_threads += is_live && wait && thread_waits_held_by_call(waits, wait);
        int claim = claim_to_speak(thread, wait);
        if (claim > best_claim) {
            best_claim = claim;
            state->thread = thread;
        }
    }
    if (state->thread)
        state->call = rank_state_wait_of(state, state->thread);
}

/* Outside MPI, the thread at the end of the waits speaks for the rank. */
static void follow_waits(struct rank_state *state, const GArray *waits)
{
    int32_t pid = state->record->header.pid;
    bool is_live = state->thread && state->thread->state == RECORD_THREAD_LIVE;
    const struct thread_wait *first = thread_waits_find(waits, is_live ? state->thread->tid : pid);
    if (state->call || !first)
        return;
    const struct thread_wait *last = thread_waits_follow(waits, first);
    bool is_elsewhere = last != first && last->sighting && last->path != PROFILE_ROOT;
    state->sighting = is_elsewhere ? last->sighting : first->sighting;
    state->held_up = is_elsewhere ? first->sighting : NULL;
    enum certainty certainty;
    g_autoptr(GPtrArray) stuck = thread_waits_deadlock(waits, first, &certainty);
    state->is_deadlocked = stuck && certainty == FINDING_PROVEN && first->tid == pid &&
                           (state->fate == FATE_ALIVE || state->fate == FATE_TERMINATED) &&
                           state->idle_ns >= STALL_NS;
}

static const struct record_sighting *
find_silent_thread(const profile *job, const struct rank_state *state, const GArray *waits)
{
    const struct profile_rank *record = state->record;
    for (guint i = 0; state->call && i < waits->len; i++) {
        const struct thread_wait *wait = thread_waits_at(waits, i);
        bool is_silent = !thread_waits_held_by_call(waits, wait);
        for (size_t t = 0; is_silent && t < record->thread_count; t++)
            is_silent = record->threads[t].tid != wait->tid;
        /* After MPI_Init, only one thread may call MPI. */
        if (is_silent && path_runs_own_code(job, wait->path))
            return has_called(job, state->rank, "MPI_Init_thread") ? wait->sighting : NULL;
    }
    return NULL;
}

/* A local call such as MPI_Wtime is shallow, and a loop outside MPI is often caught in one. */
static profile_path_id find_unrecorded_call(const profile *job, profile_path_id path)
{
    enum { LEAST_DEPTH = 4 };
    profile_path_id entry = PROFILE_ROOT;
    size_t depth = 0;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent)
        if (profile_path_at(job, path)->frame->traits & FRAME_MPI) {
            entry = path;
            depth++;
        }
    return depth >= LEAST_DEPTH ? entry : PROFILE_ROOT;
}

void rank_state_read(struct rank_state *state, const profile *job,
                     const struct profile_rank *record, uint64_t now_unix_ns)
{
    const struct profile_header *header = &record->header;
    profile_rank_use(record, RECORD_THREADS);
    *state = (struct rank_state){
        .record = record,
        .rank = header->rank,
        .fate = fate_of(job, record, now_unix_ns),
        .is_within_mpi = is_within_mpi(job, header),
        .seen_unix_ns = header->start_unix_ns + last_sign_of_life(header),
        .idle_ns = idle_time(record),
    };
    for (size_t i = 0; i < record->thread_count; i++)
        state->progress += record->threads[i].progress;
    g_autoptr(GArray) waits = thread_waits_new(job, state);
    choose_thread(state, waits);
    follow_waits(state, waits);
    if (state->sighting && !rank_state_has_failed(state) && state->fate != FATE_FINISHED &&
        state->fate != FATE_STOPPED)
        state->unrecorded_call = find_unrecorded_call(job, state->sighting->path);
    state->silent_thread = find_silent_thread(job, state, waits);
    const struct profile_frame *end = profile_path_at(job, header->ending.path)->frame;
    state->ends_in_call = !state->thread && end && end->kind == PROFILE_FRAME_CALL;
}

const struct record_call *rank_state_last_call(const struct rank_state *state)
{
    profile_rank_use(state->record, RECORD_THREADS);
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;)
        if (state->thread->recent[i].end)
            return &state->thread->recent[i];
    return NULL;
}

struct place rank_state_place(const struct rank_state *state)
{
    const struct profile_ending *ending = &state->record->header.ending;
    const struct record_sighting *sighting = state->sighting;
    if (state->fate == FATE_FINISHED)
        return (struct place){PROFILE_ROOT, "finished", false};

    struct place place = {PROFILE_ROOT, rank_state_uses_mpi(state) ? "outside MPI" : "running",
                          false};
    if (state->call)
        place = (struct place){state->call->path, "in MPI", false};
    else if (sighting)
        place = (struct place){sighting->path,
                               sighting->state == RECORD_SIGHTING_BLOCKED ? "blocked" : "running",
                               false};

    bool is_of_same_thread =
        (state->thread ? state->thread->tid : state->record->header.pid) == ending->tid;
    if (rank_state_has_failed(state))
        place = (struct place){ending->path ? ending->path : place.path,
                               state->fate == FATE_CRASHED ? "crashed" : "aborted", false};
    else if (place.path == PROFILE_ROOT && ending->kind && is_of_same_thread)
        place = (struct place){ending->path, state->ends_in_call ? "in MPI" : place.state, false};
    if (state->fate == FATE_STOPPED)
        place.state = "stopped";

    const struct record_call *last = rank_state_last_call(state);
    if (place.path == PROFILE_ROOT && last)
        place = (struct place){last->path, place.state, true};
    return place;
}

char *place_describe(const struct place *place)
{
    return g_strconcat(place->state, place->is_last_call ? ", after this call" : "", NULL);
}
