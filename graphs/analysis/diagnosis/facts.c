#include "graphs/analysis/diagnosis/facts.h"

#include <stdlib.h>

#include "graphs/analysis/diagnosis/epochs.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/joins.h"
#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/loops.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/positions.h"
#include "graphs/analysis/diagnosis/spins.h"
#include "graphs/analysis/diagnosis/stalls.h"
#include "graphs/base/parallel.h"
#include "graphs/model/timeline.h"

static int compare_rank(const void *rank, const void *state)
{
    int32_t a = *(const int32_t *)rank;
    int32_t b = ((const struct rank_state *)state)->rank;
    return (a > b) - (a < b);
}

const struct rank_state *facts_find(const struct facts *facts, int32_t rank)
{
    if (rank >= 0 && (size_t)rank < facts->count && facts->states[rank].rank == rank)
        return &facts->states[rank];
    return bsearch(&rank, facts->states, facts->count, sizeof(struct rank_state), compare_rank);
}

int64_t facts_on_axis(const struct facts *facts, const struct rank_state *state, record_ticks when)
{
    int64_t start_ns = facts->course ? facts->course->starts[state - facts->states] : 0;
    return MAX(1, start_ns + (int64_t)MIN(when, INT64_MAX / 4));
}

/* For how long a rank has been without progress since its last sign of life. */
static uint64_t silence_of(const struct rank_state *state, uint64_t last_seen, uint64_t now_unix_ns)
{
    if (state->fate == FATE_ALIVE)
        return 0;
    return (state->fate == FATE_STOPPED ? now_unix_ns : last_seen) - state->seen_unix_ns;
}

/* Returns how many ranks have finished. */
static size_t survey(struct facts *facts, uint64_t now_unix_ns)
{
    uint64_t last_seen = 0, least_idle_ns = UINT64_MAX;
    size_t finished = 0, stopped = 0;
    for (size_t i = 0; i < facts->count; i++)
        last_seen = MAX(last_seen, facts->states[i].seen_unix_ns);
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        const struct profile_header *header = &state->record->header;
        facts->has_live_ranks |= state->fate == FATE_ALIVE || state->fate == FATE_STOPPED;
        facts->timed_out |= header->ending.kind == RECORD_ENDING_TIMEOUT;
        facts->awaits_unseen |= state->fate == FATE_ALIVE && header->flags & RECORD_LINK_UNSEEN;
        finished += state->fate == FATE_FINISHED;
        stopped += state->fate == FATE_STOPPED;
        /* Only a rank that is between MPI_Init and MPI_Finalize can show progress, or its lack. */
        bool is_outside = !state->is_within_mpi;
        uint64_t idle_ns =
            state->idle_ns + silence_of(state, last_seen, MAX(now_unix_ns, last_seen));
        if (state->fate == FATE_ALIVE || !is_outside)
            least_idle_ns = MIN(least_idle_ns, is_outside ? 0 : idle_ns);
    }
    for (size_t i = 0; finished == facts->count && i < facts->count; i++)
        if (facts->states[i].record->header.ending.code != 0)
            rankset_add(facts->bad_status, facts->states[i].rank);
    facts->idle_ns = least_idle_ns == UINT64_MAX ? 0 : least_idle_ns;
    facts->is_all_stopped =
        (stopped && stopped + finished == facts->count) || profile_was_stopped(facts->job);
    facts->timed_out |= profile_timed_out(facts->job);
    return finished;
}

/* By a cycle of waits among ranks or threads, or by a mismatch of collectives in which the job has
 * stalled. */
static bool is_hang_proven(const struct facts *facts)
{
    bool is_proven = false;
    for (size_t i = 0; i < facts->count; i++)
        is_proven |= facts->states[i].is_deadlocked;
    for (guint i = 0; i < facts->knots->len; i++)
        is_proven |= stalls_is_deadlock(facts, facts->knots->pdata[i]);
    for (guint i = 0; i < facts->mismatches->len; i++) {
        const struct mismatch *mismatch = mismatch_at(facts, i);
        is_proven |= mismatch->holds_up && !mismatch->is_outlived && facts->idle_ns >= STALL_NS;
    }
    return is_proven;
}

static enum outcome outcome_of(const struct facts *facts, size_t finished, uint64_t patience_ns)
{
    if (facts->failures->len)
        return failures_first(facts)->fate == FATE_CRASHED ? OUTCOME_CRASHED : OUTCOME_ABORTED;
    if (finished == facts->count)
        return OUTCOME_FINISHED;
    if (facts->timed_out || facts->is_hang_proven ||
        (facts->idle_ns >= patience_ns && !facts->awaits_unseen))
        return OUTCOME_HUNG;
    return facts->has_live_ranks ? OUTCOME_RUNNING : OUTCOME_KILLED;
}

static enum situation situation_of(const struct facts *facts)
{
    if (facts->positions && facts->positions->first_error && !facts->vanished->len)
        return JOB_CUT_OFF;
    if (facts->failures->len) {
        enum record_ending_kind kind = failures_first(facts)->record->header.ending.kind;
        bool is_error = kind == RECORD_ENDING_MPI_ERROR ||
                        (kind == RECORD_ENDING_ABORT && facts->failures->len > 1);
        return is_error ? JOB_IN_ERROR : JOB_FAILED;
    }
    if (facts->outcome == OUTCOME_FINISHED)
        return rankset_count(facts->bad_status) ? JOB_BAD_STATUS : JOB_SUCCEEDED;
    if (facts->vanished->len && !facts->is_all_stopped)
        return JOB_LOST_RANKS;
    if (facts->outcome == OUTCOME_RUNNING)
        return JOB_RUNNING;
    bool is_cycle = facts->stalls->len && stall_at(facts, 0)->kind == STALL_CYCLE;
    return facts->outcome == OUTCOME_HUNG && is_cycle ? JOB_DEADLOCKED : JOB_STUCK;
}

struct reading {
    const struct facts *facts;
    struct rank_state *states;
    uint64_t now_unix_ns;
};

static void read_state(void *context, size_t index)
{
    const struct reading *reading = context;
    const profile *job = reading->facts->job;
    struct rank_state *state = &reading->states[index];
    rank_state_read(state, job, profile_rank_at(job, index), reading->now_unix_ns);
    if (state->call) {
        reading->facts->calls[index] = *state->call;
        state->call = &reading->facts->calls[index];
    }
}

/* Each fact may rest on those before it. */
struct facts *facts_new(const profile *job, uint64_t now_unix_ns, uint64_t patience_ns)
{
    size_t count = profile_rank_count(job);
    struct rank_state *states = g_new(struct rank_state, count);
    struct facts *facts = g_new(struct facts, 1);
    *facts =
        (struct facts){.job = job, .count = count, .states = states, .bad_status = rankset_new()};
    facts->calls = g_new(struct record_call, count);
    parallel_for(count, PARALLEL_RANKS, read_state, &(struct reading){facts, states, now_unix_ns});
    facts->patience_ns = patience_ns;
    facts->quiet_ns = MIN(QUIET_NS, patience_ns);
    size_t finished = survey(facts, now_unix_ns);
    facts->course = timeline_new(job);
    facts->communicators = members_collect(states, count);
    facts->call_order = call_order_learn(facts);
    facts->mismatches = mismatches_find(facts);
    facts->epochs = epochs_index(facts);
    facts->joins = joins_index(facts);
    facts->loop = loop_find(facts);
    facts->graph = waits_build(facts);
    facts->knots = knots_find(facts->graph);
    facts->stalls = stalls_find(facts);
    facts->spins = spins_find(facts);
    facts->positions = positions_find(facts);
    facts->failures = failures_find(facts);
    facts->vanished = failures_find_vanished(facts, &facts->has_vanished_early);
    facts->is_hang_proven = is_hang_proven(facts);
    facts->outcome = outcome_of(facts, finished, patience_ns);
    facts->situation = situation_of(facts);
    return facts;
}

void facts_free(struct facts *facts)
{
    if (!facts)
        return;
    g_ptr_array_unref(facts->vanished);
    g_ptr_array_unref(facts->failures);
    positions_free(facts->positions);
    spins_free(facts->spins);
    g_array_unref(facts->stalls);
    g_ptr_array_unref(facts->knots);
    g_array_unref(facts->graph);
    loop_free(facts->loop);
    joins_free(facts->joins);
    epochs_free(facts->epochs);
    g_array_unref(facts->mismatches);
    call_order_free(facts->call_order);
    g_hash_table_unref(facts->communicators);
    timeline_free(facts->course);
    rankset_free(facts->bad_status);
    g_free(facts->calls);
    g_free((void *)facts->states);
    g_free(facts);
}
