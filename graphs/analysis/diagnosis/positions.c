#include "graphs/analysis/diagnosis/positions.h"

#include <string.h>

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/raises.h"
#include "graphs/analysis/diagnosis/scripts.h"

/* ---- One rank ---- */

static bool has_stalled(const struct facts *facts, const struct rank_state *state)
{
    return facts->timed_out || state->idle_ns >= facts->quiet_ns;
}

static bool is_finalizing(const profile *job, const struct rank_state *state)
{
    return state->call && path_call_class(job, state->call->path) == RECORD_CALL_FINALIZE;
}

static void take_wait(struct position *position, const profile *job, const struct thread_wait *wait)
{
    position->path = wait->path;
    position->is_running = wait->sighting->state != RECORD_SIGHTING_BLOCKED;
    position->transport =
        transport_of_wait(job, wait->path, position->is_running ? NULL : wait->blocker);
    position->kind = position->transport ? POSITION_WAITING : POSITION_BUSY;
}

/* The main thread matters, unless it waits for another of the program's. */
static void read_sightings(struct position *position, const profile *job)
{
    const struct rank_state *state = position->state;
    g_autoptr(GArray) waits = thread_waits_new(job, state);
    const struct thread_wait *first = thread_waits_find(waits, state->record->header.pid);
    position->kind = POSITION_BUSY;
    if (!first || !first->sighting)
        return;
    take_wait(position, job, first);
    const struct thread_wait *last = thread_waits_follow(waits, first);
    if (position->transport || last == first || !last->sighting || last->path == PROFILE_ROOT ||
        !path_runs_own_code(job, last->path))
        return;
    take_wait(position, job, last);
    position->waiter = first->path;
}

/* A library's own thread may be the one that fails, and an older sighting would mislead. */
static profile_path_id place_of_error(const struct facts *facts, const struct rank_state *state)
{
    const struct profile_header *header = &state->record->header;
    const struct record_exception *exception = exception_of_ending(facts->job, state->record);
    const profile_path_id paths[] = {exception ? exception->latest.path : PROFILE_ROOT,
                                     header->ending.path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (paths[i] != PROFILE_ROOT && path_runs_own_code(facts->job, paths[i]))
            return paths[i];
    g_autoptr(GArray) waits = thread_waits_new(facts->job, state);
    const struct thread_wait *first = thread_waits_find(waits, header->pid);
    bool is_current = first && first->sighting &&
                      (first->sighting->when >= header->ending.when || has_stalled(facts, state));
    return is_current ? first->path : PROFILE_ROOT;
}

/* A signal catches the main thread wherever it is, and does not tell whether it slept. */
static void read_interruption(struct position *position, const profile *job)
{
    static const struct record_blocker unknown;
    const struct profile_header *header = &position->state->record->header;
    position->path = header->ending.tid == header->pid ? header->ending.path : PROFILE_ROOT;
    position->transport = transport_of_wait(job, position->path, &unknown);
    position->kind = words_interpreter_exit(job, position->path) ? POSITION_FINISHED
                     : position->transport                       ? POSITION_WAITING
                                                                 : POSITION_ACTIVE;
}

/* torchrun passes Ctrl-C on to all ranks, and one that has timed out lives on for a moment. */
static bool has_failed(const profile *job, const struct rank_state *state)
{
    const struct record_exception *exception = exception_of_ending(job, state->record);
    const struct profile_ending *ending = &state->record->header.ending;
    if (exception)
        return !g_str_equal(exception->latest.type, "KeyboardInterrupt") &&
               !(ending->kind == RECORD_ENDING_TIMEOUT && exception->thrown > ending->when);
    return rank_state_has_failed(state) || (state->fate == FATE_FINISHED && ending->code);
}

/* A script closes its sockets on its way out, and the launcher may then kill it before it is done.
 */
static bool has_finished(const struct facts *facts, const struct rank_state *state)
{
    bool is_killed = state->fate == FATE_GONE || state->fate == FATE_TERMINATED;
    return state->fate == FATE_FINISHED || is_finalizing(facts->job, state) ||
           (is_killed && raises_quit(state->record) && !has_stalled(facts, state));
}

static struct position read_position(const struct facts *facts, const struct rank_state *state)
{
    struct position position = {.state = state};
    if (has_failed(facts->job, state)) {
        position.transport = transport_of_failure(facts->job, state, &position.error);
        position.kind = position.transport ? POSITION_WAITING : POSITION_FAILED;
        position.path = position.transport ? place_of_error(facts, state) : PROFILE_ROOT;
        /* The timeout ends ranks one by one, and the last may notice. */
        position.error = facts->timed_out ? TRANSPORT_NO_ERROR : position.error;
    } else if (has_finished(facts, state)) {
        position.kind = POSITION_FINISHED;
        position.path = script_quit(facts->job, state);
    } else if (state->fate == FATE_STOPPED) {
        position.kind = POSITION_BUSY;
    } else if (has_stalled(facts, state)) {
        read_sightings(&position, facts->job);
    } else {
        read_interruption(&position, facts->job);
        /* The launcher may have caught it on its way out. */
        if (state->fate != FATE_ALIVE && position.kind != POSITION_WAITING &&
            (position.transport = transport_of_failure(facts->job, state, &position.error)))
            position.kind = POSITION_WAITING;
    }
    return position;
}

struct place position_place(const struct position *position)
{
    struct place place = rank_state_place(position->state);
    bool is_seen = position->kind == POSITION_BUSY || position->kind == POSITION_WAITING;
    if (!is_seen || position->path == PROFILE_ROOT)
        return place;
    return (struct place){position->path,
                          position->error        ? place.state
                          : position->transport  ? "waiting"
                          : position->is_running ? "running"
                                                 : "blocked",
                          false};
}

/* ---- The job ---- */

static void disregard_transport(struct position *position)
{
    position->kind = position->error ? POSITION_FAILED : POSITION_BUSY;
    position->transport = TRANSPORT_NONE;
    position->error = TRANSPORT_NO_ERROR;
}

/* Ranks that have a library for their talk use plain sockets for something else. */
static enum transport keep_surest_transport(const struct facts *facts, struct position *all)
{
    enum transport surest = TRANSPORT_NONE;
    for (size_t i = 0; i < facts->count; i++)
        surest = MAX(surest, all[i].transport);
    for (size_t i = 0; i < facts->count; i++)
        if (all[i].transport && all[i].transport < surest)
            disregard_transport(&all[i]);
    return surest;
}

/* Beside MPI, it takes a library to show that, or a stall in which MPI has no part. */
static bool talks_outside_mpi(const struct facts *facts, const struct position *all,
                              enum transport transport)
{
    bool uses_mpi = false, have_all_stalled = true;
    for (size_t i = 0; i < facts->count; i++) {
        uses_mpi |= rank_state_uses_mpi(&facts->states[i]);
        have_all_stalled &=
            all[i].kind == POSITION_BUSY || (all[i].kind == POSITION_WAITING && !all[i].error);
    }
    return !uses_mpi || transport == TRANSPORT_LIBRARY || (transport && have_all_stalled);
}

static const struct position *find_first_error(const struct facts *facts,
                                               const struct position *all)
{
    const struct position *first = NULL;
    uint64_t first_ns = UINT64_MAX;
    for (size_t i = 0; i < facts->count; i++) {
        /* The others may notice an abort before its record is written. */
        uint64_t ns = !all[i].error                        ? UINT64_MAX
                      : all[i].error == TRANSPORT_MISMATCH ? 0
                                                           : failures_time(facts, all[i].state);
        if (ns < first_ns) {
            first_ns = ns;
            first = &all[i];
        }
    }
    return first;
}

static void count_kinds(const struct facts *facts, struct positions *positions)
{
    memset(positions->counts, 0, sizeof positions->counts);
    for (size_t i = 0; i < facts->count; i++)
        positions->counts[positions->of_ranks[i].kind]++;
}

/* A last heartbeat does not tell when a rank died, so a rank that finished is the better cause. */
static bool was_killed_before(const struct facts *facts, const struct positions *positions,
                              const struct position *position, uint64_t missed_ns)
{
    const struct rank_state *state = position->state;
    bool is_killed = state->fate == FATE_GONE
                         ? !positions->counts[POSITION_FINISHED]
                         : state->fate == FATE_TERMINATED &&
                               state->record->header.ending.kind == RECORD_ENDING_SIGNAL;
    return is_killed && !position->error && failures_time(facts, state) < missed_ns;
}

/* False if it was meant for the whole job: many were killed, or one of a job that had stalled. */
static bool mark_killed(const struct facts *facts, struct positions *positions, uint64_t missed_ns)
{
    g_autoptr(GPtrArray) killed = g_ptr_array_new();
    bool are_all_gone = true, had_stalled = true;
    for (size_t i = 0; i < facts->count; i++)
        if (was_killed_before(facts, positions, &positions->of_ranks[i], missed_ns)) {
            g_ptr_array_add(killed, &positions->of_ranks[i]);
            are_all_gone &= facts->states[i].fate == FATE_GONE;
            had_stalled &= has_stalled(facts, &facts->states[i]);
        }
    if (are_all_gone ? 2 * (size_t)killed->len > facts->count : killed->len > 1 || had_stalled)
        return false;
    for (guint i = 0; i < killed->len; i++)
        ((struct position *)killed->pdata[i])->kind = POSITION_KILLED;
    count_kinds(facts, positions);
    return true;
}

/* The one rank that has finished or vanished; NULL unless there is just one. */
static const struct position *find_leaver(const struct facts *facts, const struct position *all)
{
    const struct position *leaver = NULL;
    for (size_t i = 0; i < facts->count; i++) {
        if (all[i].kind != POSITION_FINISHED &&
            (all[i].kind != POSITION_ACTIVE || all[i].state->fate != FATE_GONE))
            continue;
        if (leaver)
            return NULL;
        leaver = &all[i];
    }
    return leaver;
}

static const struct profile_frame *own_frame(const profile *job, profile_path_id path)
{
    return profile_path_at(job, words_own_place(job, path).path)->frame;
}

/* A program has its own words for a socket that has run dry. They show in that several ranks give
 * up at one line when another has just gone. A script closes its sockets before it exits. */
static void infer_errors(const struct facts *facts, struct position *all)
{
    const struct position *leaver = find_leaver(facts, all);
    if (!leaver || !(leaver->state->record->header.flags & RECORD_TALKS))
        return;
    const struct profile_frame *line = NULL;
    uint64_t left_ns = failures_time(facts, leaver->state);
    size_t failed = 0, cut_short = 0;
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = all[i].state;
        if (all[i].kind != POSITION_FAILED)
            continue;
        const struct profile_frame *own = own_frame(facts->job, place_of_error(facts, state));
        uint64_t ns = failures_time(facts, state);
        if (state->fate == FATE_CRASHED || !own || (line && own != line) ||
            MAX(ns, left_ns) - MIN(ns, left_ns) > QUIET_NS ||
            (ns < left_ns && !(own->traits & FRAME_PYTHON)))
            return;
        line = own;
        failed++;
        cut_short += state->fate == FATE_GONE || state->fate == FATE_TERMINATED;
    }
    /* A launcher that stops a job may leave no time for an ending. But it has to have a reason, and
     * a rank that it ended itself was none. */
    bool is_sure = leaver->kind == POSITION_FINISHED
                       ? failed > 1
                       : cut_short == failed || (failed > 1 && failed + 1 == facts->count);
    for (size_t i = 0; is_sure && i < facts->count; i++)
        if (all[i].kind == POSITION_FAILED)
            all[i] = (struct position){.state = all[i].state,
                                       .kind = POSITION_WAITING,
                                       .transport = TRANSPORT_SOCKET,
                                       .error = TRANSPORT_UNTOLD,
                                       .path = place_of_error(facts, all[i].state)};
}

/* The words of a socket's error may as well be about a file, so those need a rank to be about. */
static void explain_errors(const struct facts *facts, struct positions *positions)
{
    struct position *all = positions->of_ranks;
    const size_t *counts = positions->counts;
    const struct position *first = find_first_error(facts, all);
    count_kinds(facts, positions);
    if (!first || counts[POSITION_FAILED] ||
        ((first->error == TRANSPORT_PEER_LOST || first->error == TRANSPORT_UNTOLD) &&
         !mark_killed(facts, positions, failures_time(facts, first->state))))
        return;
    if (first->transport == TRANSPORT_LIBRARY ||
        counts[POSITION_WAITING] + counts[POSITION_ACTIVE] < facts->count) {
        positions->first_error = first;
        return;
    }
    for (size_t i = 0; i < facts->count; i++)
        if (all[i].error)
            disregard_transport(&all[i]);
    count_kinds(facts, positions);
}

/* ---- Groups ---- */

profile_path_id position_call(const profile *job, profile_path_id path)
{
    struct own_place own = words_own_place(job, path);
    if (own.library_call)
        return own.library_call;
    for (profile_path_id call = path; own.path && call; call = profile_path_at(job, call)->parent)
        if (profile_path_at(job, call)->parent == own.path)
            return call;
    return path;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Of the user's lines, and the function that the last of them called. Within a library, ranks in
 * one collective differ. A traceback has no native frames, and a rank at work changes its line. */
static uint64_t hash_place(const profile *job, profile_path_id path, bool is_at_work)
{
    profile_path_id own = words_own_place(job, path).path;
    if (own == PROFILE_ROOT)
        return 0;
    const struct profile_frame *frame = profile_path_at(job, own)->frame;
    const struct profile_frame *callee = profile_path_at(job, position_call(job, path))->frame;
    uint32_t language = frame->traits & FRAME_PYTHON;
    uint64_t hash = mix((uintptr_t)frame->routine, is_at_work ? 0 : frame->index + 1);
    if (!is_at_work && callee != frame && (callee->traits & FRAME_PYTHON) == language)
        hash = mix(hash, (uintptr_t)callee->routine);
    while ((own = words_own_path(job, profile_path_at(job, own)->parent)) != PROFILE_ROOT) {
        frame = profile_path_at(job, own)->frame;
        if ((frame->traits & FRAME_PYTHON) == language)
            hash = mix(hash, frame->index);
    }
    return hash;
}

static uint64_t hash_position(const profile *job, const struct position *position)
{
    bool is_at_work = position->kind == POSITION_BUSY && position->is_running;
    if (position->kind != POSITION_BUSY && position->kind != POSITION_WAITING)
        return position->kind;
    return mix(mix(hash_place(job, position->path, is_at_work), position->kind),
               hash_place(job, position->waiter, false));
}

static void free_group(void *group)
{
    rankset_free(((struct position_group *)group)->ranks);
    g_free(group);
}

static int compare_groups(const void *first, const void *second)
{
    const struct position_group *a = *(void *const *)first, *b = *(void *const *)second;
    return (a->count < b->count) - (a->count > b->count);
}

static GPtrArray *group_positions(const struct facts *facts, const struct position *all)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autofree uint64_t *hashes = g_new(uint64_t, facts->count);
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < facts->count; i++) {
        hashes[i] = hash_position(facts->job, &all[i]);
        struct position_group *group = g_hash_table_lookup(by_hash, &hashes[i]);
        if (!group) {
            group = g_new(struct position_group, 1);
            *group = (struct position_group){&all[i], rankset_new(), 0, all[i].error};
            g_hash_table_insert(by_hash, &hashes[i], group);
            g_ptr_array_add(groups, group);
        }
        rankset_add(group->ranks, all[i].state->rank);
        group->count++;
        group->error = group->error == all[i].error ? group->error : TRANSPORT_NO_ERROR;
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

static bool is_any_in_mpi(const struct facts *facts)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        if ((state->call && !is_finalizing(facts->job, state)) || state->unrecorded_call ||
            state->ends_in_call)
            return true;
    return false;
}

struct positions *positions_find(const struct facts *facts)
{
    if (profile_world_size(facts->job) < 2 || is_any_in_mpi(facts))
        return NULL;
    g_autofree struct position *all = g_new(struct position, facts->count);
    for (size_t i = 0; i < facts->count; i++)
        all[i] = read_position(facts, &facts->states[i]);
    enum transport transport = keep_surest_transport(facts, all);
    if (!talks_outside_mpi(facts, all, transport))
        return NULL;
    if (transport != TRANSPORT_LIBRARY)
        infer_errors(facts, all);
    struct positions *positions = g_new(struct positions, 1);
    *positions = (struct positions){.of_ranks = g_steal_pointer(&all)};
    explain_errors(facts, positions);
    positions->groups = group_positions(facts, positions->of_ranks);
    return positions;
}

void positions_free(struct positions *positions)
{
    if (!positions)
        return;
    g_ptr_array_unref(positions->groups);
    g_free(positions->of_ranks);
    g_free(positions);
}
