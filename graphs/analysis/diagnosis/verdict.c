#include "graphs/analysis/diagnosis/verdict.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/losses.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/omissions.h"
#include "graphs/analysis/diagnosis/phrases.h"
#include "graphs/analysis/diagnosis/stalls.h"
#include "graphs/analysis/diagnosis/wait_groups.h"
#include "graphs/analysis/values/non_finite.h"

enum { MISMATCHES_NOTED = 3 };

/* What the parts of the diagnosis have found, before any of it is put into words. */
struct findings {
    const call_order *learnt;
    const GPtrArray *failures;
    const GArray *mismatches;
    const GArray *graph;
    const GPtrArray *knots;
    size_t finished;
    bool is_hang_proven;
    bool is_all_stopped;
    bool awaits_unseen; /* a live rank is connected to a job whose progress it cannot see */
    bool has_vanished;  /* the suspects are ranks that did */
};

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"finished", "running", "hung",
                                        "crashed",  "aborted", "killed"};
    return names[outcome];
}

/* For how long a rank has been without progress since its last sign of life. */
static uint64_t silence_of(const struct rank_state *state, uint64_t last_seen, uint64_t now_unix_ns)
{
    if (state->fate == FATE_ALIVE)
        return 0;
    return (state->fate == FATE_STOPPED ? now_unix_ns : last_seen) - state->seen_unix_ns;
}

static bool is_all_stopped(const struct facts *facts, size_t finished)
{
    size_t stopped = 0;
    for (size_t i = 0; i < facts->count; i++)
        stopped += facts->states[i].fate == FATE_STOPPED;
    return (stopped && stopped + finished == facts->count) || profile_was_stopped(facts->job);
}

static void survey(struct facts *facts, struct findings *findings, uint64_t now_unix_ns)
{
    struct verdict *verdict = facts->verdict;
    uint64_t last_seen = 0;
    for (size_t i = 0; i < facts->count; i++)
        last_seen = MAX(last_seen, facts->states[i].seen_unix_ns);
    verdict->idle_ns = UINT64_MAX;
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        const struct record_header *header = &state->record->header;
        verdict->places[i] = rank_state_place(state);
        verdict->has_live_ranks |= state->fate == FATE_ALIVE || state->fate == FATE_STOPPED;
        verdict->timed_out |= header->ending.kind == RECORD_ENDING_TIMEOUT;
        findings->awaits_unseen |= state->fate == FATE_ALIVE && header->flags & RECORD_LINK_UNSEEN;
        findings->finished += state->fate == FATE_FINISHED;
        /* Only a rank that is between MPI_Init and MPI_Finalize can show progress, or its lack. */
        bool is_outside = !(header->flags & RECORD_USES_MPI) || header->flags & RECORD_FINALIZED;
        uint64_t idle_ns =
            state->idle_ns + silence_of(state, last_seen, MAX(now_unix_ns, last_seen));
        if (state->fate == FATE_ALIVE || !is_outside)
            verdict->idle_ns = MIN(verdict->idle_ns, is_outside ? 0 : idle_ns);
    }
    if (verdict->idle_ns == UINT64_MAX)
        verdict->idle_ns = 0;
    for (size_t i = 0; i < facts->count; i++)
        facts->states[i].told_idle_ns = stalls_round(verdict, facts->states[i].idle_ns);
    findings->is_all_stopped = is_all_stopped(facts, findings->finished);
    verdict->timed_out |= profile_timed_out(facts->job);

    findings->is_hang_proven = stalls_are_proven(facts, findings->graph, findings->knots);
    for (guint i = 0; i < findings->mismatches->len; i++) {
        const struct mismatch *mismatch = &g_array_index(findings->mismatches, struct mismatch, i);
        findings->is_hang_proven |=
            mismatch->holds_up && !mismatch->is_outlived && verdict->idle_ns >= STALL_NS;
    }
}

static enum outcome decide_outcome(const struct facts *facts, const struct findings *findings,
                                   uint64_t patience_ns)
{
    const struct verdict *verdict = facts->verdict;
    if (findings->failures->len) {
        const struct rank_state *first = findings->failures->pdata[0];
        return first->fate == FATE_CRASHED ? OUTCOME_CRASHED : OUTCOME_ABORTED;
    }
    if (findings->finished == facts->count)
        return OUTCOME_FINISHED;
    if (verdict->timed_out || findings->is_hang_proven ||
        (verdict->idle_ns >= patience_ns && !findings->awaits_unseen))
        return OUTCOME_HUNG;
    return verdict->has_live_ranks ? OUTCOME_RUNNING : OUTCOME_KILLED;
}

static void accuse_mismatches(struct facts *facts, const GArray *mismatches, bool ties)
{
    for (guint i = 0; i < mismatches->len; i++) {
        const struct mismatch *mismatch = &g_array_index(mismatches, struct mismatch, i);
        if (!mismatch->is_outlived && mismatch->is_tie == ties)
            mismatch_accuse(facts, mismatch);
    }
}

static void note_mismatches(struct facts *facts, const GArray *mismatches, bool all)
{
    for (guint i = 0, noted = 0; i < mismatches->len && noted < MISMATCHES_NOTED; i++) {
        const struct mismatch *mismatch = &g_array_index(mismatches, struct mismatch, i);
        if (!all && !mismatch->is_outlived)
            continue;
        g_autofree char *text = mismatch_describe(facts, mismatch, mismatch->odd->pdata[0]);
        facts_note(facts, "%s MPI forbids this, though the job went on.", text);
        noted++;
    }
}

/* Accuses the ranks whose calls went wrong, which comes before whatever that led to. A rank that
 * failed or stalled by itself outweighs the weaker of these signs. */
static void accuse_origins(struct facts *facts, const struct findings *findings,
                           bool is_shared_symptom)
{
    losses_accuse_early_leaver(facts, findings->mismatches);
    accuse_mismatches(facts, findings->mismatches, false);
    if (!findings->failures->len)
        losses_accuse_message(facts, findings->graph);
    if (is_shared_symptom)
        omissions_accuse(facts);
    accuse_mismatches(facts, findings->mismatches, true);
    if (is_shared_symptom && !facts->verdict->suspects->len)
        omissions_accuse_shortcut(facts, findings->learnt);
}

static char *name_all_ranks(const struct facts *facts)
{
    const char *which = facts->count == (size_t)profile_world_size(facts->job) ? "" : "recorded ";
    if (facts->count == 1)
        return g_strdup_printf("The only %srank", which);
    if (facts->count == 2)
        return g_strdup_printf("Both %sranks", which);
    return g_strdup_printf("All %zu %sranks", facts->count, which);
}

static void conclude_finished(struct facts *facts, const struct findings *findings)
{
    g_autoptr(rankset) unhappy = rankset_new();
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].record->header.ending.code != 0)
            rankset_add(unhappy, facts->states[i].rank);
    note_mismatches(facts, findings->mismatches, !rankset_count(unhappy));
    g_autofree char *named = words_ranks(unhappy);
    g_autofree char *subject = name_all_ranks(facts);
    if (rankset_count(unhappy)) {
        facts_conclude(facts, "%s finished, but %s exited with a status other than 0.", subject,
                       named);
        accuse_origins(facts, findings, true);
    }
    facts_conclude(facts, "%s finished.", subject);
}

/* Whether the job ended as it would if messages or data had gone wrong anywhere. */
static bool has_shared_symptom(const struct facts *facts, const struct findings *findings)
{
    if (!findings->failures->len)
        return facts->verdict->outcome == OUTCOME_HUNG &&
               stalls_are_mutual(facts, findings->graph, findings->knots);
    const struct rank_state *first = findings->failures->pdata[0];
    enum record_ending_kind kind = first->record->header.ending.kind;
    return kind == RECORD_ENDING_MPI_ERROR ||
           (kind == RECORD_ENDING_ABORT && findings->failures->len > 1);
}

static bool is_one_of_many(const struct facts *facts)
{
    return facts->count == 1 && profile_world_size(facts->job) > 1 &&
           !rankset_count(profile_missing_ranks(facts->job)) &&
           !rankset_count(profile_damaged_ranks(facts->job));
}

static void accuse(struct facts *facts, struct findings *findings)
{
    enum outcome outcome = facts->verdict->outcome;
    if (outcome == OUTCOME_FINISHED) {
        conclude_finished(facts, findings);
        return;
    }
    note_mismatches(facts, findings->mismatches, outcome == OUTCOME_RUNNING);
    findings->has_vanished =
        !findings->failures->len && !findings->is_all_stopped && failures_accuse_vanished(facts);
    if (findings->has_vanished)
        return;
    if (outcome != OUTCOME_RUNNING)
        accuse_origins(facts, findings, has_shared_symptom(facts, findings));
    if (findings->failures->len) {
        losses_accuse_out_of_turn(facts, findings->failures->pdata[0]);
        failures_accuse(facts, findings->failures);
        losses_accuse_sender(facts, findings->failures->pdata[0]);
        omissions_accuse(facts);
        return;
    }
    if (is_one_of_many(facts))
        stalls_conclude_for_one(facts);
    if (findings->is_all_stopped)
        facts_conclude(facts,
                       "No rank %s a heartbeat, as if all were stopped by SIGSTOP or a debugger.",
                       facts->verdict->has_live_ranks ? "has" : "had");
    stalls_accuse(facts, findings->learnt, findings->graph, findings->knots);
    if (!facts->verdict->summary && outcome == OUTCOME_HUNG)
        stalls_accuse_absent(facts);
    facts_conclude(facts, outcome == OUTCOME_RUNNING ? "No rank has been kept waiting."
                                                     : "Nothing points at a rank.");
}

static const char *killing_signal(const struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].record->header.ending.kind == RECORD_ENDING_SIGNAL)
            return facts->states[i].record->header.ending.text;
    return NULL;
}

static char *write_headline(const struct facts *facts, const struct findings *findings)
{
    const struct verdict *verdict = facts->verdict;
    g_autofree char *idle = words_duration(verdict->idle_ns);
    bool has_stalled = verdict->idle_ns >= STALL_NS;
    const struct rank_state *failed = findings->failures->len ? findings->failures->pdata[0] : NULL;
    if (failed) {
        const struct record_ending *ending = &failed->record->header.ending;
        return g_strdup(ending->kind == RECORD_ENDING_SIGNAL      ? ending->text
                        : ending->kind == RECORD_ENDING_ABORT     ? "MPI_Abort"
                        : ending->kind == RECORD_ENDING_MPI_ERROR ? "a fatal MPI error"
                                                                  : "an exit without MPI_Finalize");
    }
    if (verdict->outcome == OUTCOME_FINISHED) {
        uint64_t longest = 0;
        for (size_t i = 0; i < facts->count; i++)
            longest = MAX(longest, facts->states[i].seen_unix_ns -
                                       facts->states[i].record->header.start_unix_ns);
        g_autofree char *duration = words_duration(longest);
        return g_strdup_printf("after %s", duration);
    }
    /* The signal that the others then got is the launcher's. */
    if (verdict->outcome == OUTCOME_KILLED && findings->has_vanished)
        return g_strdup(verdict->suspects->len > 1 ? "ranks vanished" : "a rank vanished");
    if (verdict->outcome == OUTCOME_KILLED) {
        const char *signal_name = killing_signal(facts);
        bool is_whole = facts->count >= (size_t)profile_world_size(facts->job);
        return g_strdup_printf(
            "from outside%s%s%s%s%s", is_whole ? "" : " or for a rank that is not here",
            signal_name ? ", with " : "", signal_name ? signal_name : "",
            has_stalled ? ", after no progress for " : "", has_stalled ? idle : "");
    }
    if (verdict->timed_out &&
        (!has_stalled || (findings->is_all_stopped && !verdict->has_live_ranks)))
        return g_strdup("ended by the timeout");
    if (!has_stalled && findings->is_all_stopped)
        return g_strdup("the ranks are stopped");
    if (!has_stalled)
        return g_strdup(findings->is_hang_proven ? "some ranks are deadlocked"
                                                 : "ranks make progress");
    return g_strdup_printf("%sno progress for %s",
                           findings->is_hang_proven ? "a deadlock, and " : "", idle);
}

static void note_doubts(struct facts *facts, const struct findings *findings)
{
    const struct verdict *verdict = facts->verdict;
    const struct rank_state *suspect =
        verdict->suspects->len
            ? facts_find(facts, g_array_index(verdict->suspects, struct suspect, 0).rank)
            : NULL;
    if (verdict->outcome == OUTCOME_HUNG && !findings->is_hang_proven &&
        !findings->is_all_stopped && (suspect ? !suspect->call : !verdict->waits->len))
        facts_note(facts, "A long phase without MPI calls looks the same as an endless one.");
    if (findings->awaits_unseen && verdict->idle_ns >= STALL_NS)
        facts_note(
            facts,
            "A spawned or connected job is not recorded beside this one, and may be at work.");
    g_autoptr(rankset) lossy = rankset_new();
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_losses *lost = &facts->states[i].record->header.lost;
        if (lost->requests || lost->communicators)
            rankset_add(lossy, facts->states[i].rank);
    }
    g_autofree char *named = words_ranks(lossy);
    if (rankset_count(lossy) && verdict->outcome != OUTCOME_FINISHED)
        facts_note(facts,
                   "The records of %s had no room for some requests or communicators, so "
                   "some waits may be missing.",
                   named);
}

static void clear_suspect(void *suspect)
{
    g_free(((struct suspect *)suspect)->reason);
}

struct verdict *verdict_new(const profile *job, uint64_t now_unix_ns, uint64_t patience_ns)
{
    size_t count = profile_rank_count(job);
    struct verdict *judged = g_new0(struct verdict, 1);
    judged->notes = g_ptr_array_new_with_free_func(g_free);
    judged->suspects = g_array_new(false, false, sizeof(struct suspect));
    g_array_set_clear_func(judged->suspects, clear_suspect);
    judged->cycle = g_array_new(false, false, sizeof(int32_t));
    judged->places = g_new(struct place, count);

    g_autofree struct rank_state *states = g_new(struct rank_state, count);
    for (size_t i = 0; i < count; i++)
        rank_state_read(&states[i], job, profile_rank_at(job, i), now_unix_ns);
    g_autoptr(GHashTable) communicators = members_collect(states, count);
    struct facts facts = {job, count, states, communicators, judged};

    g_autoptr(call_order) learnt = call_order_learn(&facts);
    g_autoptr(GPtrArray) failures = failures_find(&facts);
    g_autoptr(GArray) mismatches = mismatches_find(&facts, learnt);
    g_autoptr(GArray) graph = waits_build(&facts);
    g_autoptr(GPtrArray) knots = knots_find(graph);
    struct findings findings = {.learnt = learnt,
                                .failures = failures,
                                .mismatches = mismatches,
                                .graph = graph,
                                .knots = knots};
    survey(&facts, &findings, now_unix_ns);
    judged->outcome = decide_outcome(&facts, &findings, patience_ns);
    accuse(&facts, &findings);
    judged->headline = write_headline(&facts, &findings);
    judged->waits = wait_groups_build(&facts, graph, mismatches);
    note_doubts(&facts, &findings);
    non_finite_accuse(job, judged);
    return judged;
}

void verdict_free(struct verdict *judged)
{
    if (!judged)
        return;
    g_free(judged->headline);
    g_free(judged->summary);
    g_ptr_array_unref(judged->notes);
    g_array_unref(judged->suspects);
    g_array_unref(judged->waits);
    g_array_unref(judged->cycle);
    g_free(judged->places);
    g_free(judged);
}
