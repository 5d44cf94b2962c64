#include "graphs/analysis/diagnosis/verdict.h"

#include <string.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/positions.h"
#include "graphs/analysis/diagnosis/quotes.h"
#include "graphs/analysis/diagnosis/rules.h"
#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/analysis/diagnosis/stalls.h"
#include "graphs/analysis/diagnosis/wait_groups.h"

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {"finished", "running", "hung",
                                        "crashed",  "aborted", "killed"};
    return names[outcome];
}

/* Those of the first finding, and then others until there are enough. There are none if the first
 * is a proven cause that lies with no rank. */
static void list_suspects(struct verdict *judged)
{
    g_autoptr(rankset) named = rankset_new();
    for (guint f = 0; f < judged->findings->len; f++) {
        const struct finding *found = judged->findings->pdata[f];
        if (f == 0 && found->role == FINDING_CAUSE &&
            (found->certainty == FINDING_PROVEN || found->acquits) && !found->suspects->len)
            return;
        for (guint i = 0; !finding_is_aside(found) && i < found->suspects->len; i++) {
            const struct suspect *suspect = finding_suspect(found, i);
            if (rankset_contains(named, suspect->rank) ||
                (f > 0 && judged->suspects->len >= SUSPECT_LIMIT))
                continue;
            rankset_add(named, suspect->rank);
            g_array_append_vals(judged->suspects, suspect, 1);
        }
        if (found->acquits && found->suspects->len)
            return;
    }
}

/* The node from which the cycle of waits is told; UINT32_MAX if there is none to tell. When a
 * weightier finding explains the cycle, that is the first suspect, if it is in the knot. */
static uint32_t cycle_start(const struct facts *facts, const GPtrArray *findings,
                            const struct rank_state *suspect)
{
    bool is_explained = false;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *found = findings->pdata[i];
        if (json_object_get(found->values, "cycle_from"))
            return (uint32_t)(facts_find(facts, (int32_t)finding_get(found, "cycle_from")) -
                              facts->states);
        is_explained |= found->weight > WEIGHT_OF_STALLS;
    }
    if (!is_explained || !(facts->situation & (JOB_DEADLOCKED | JOB_STUCK | JOB_RUNNING)))
        return UINT32_MAX;
    for (guint s = 0; s < facts->stalls->len; s++) {
        const struct stall *stall = stall_at(facts, s);
        if (stall->kind != STALL_CYCLE)
            continue;
        for (guint i = 0; suspect && i < stall->knot->len; i++)
            if (g_array_index(stall->knot, uint32_t, i) == suspect - facts->states)
                return g_array_index(stall->knot, uint32_t, i);
        return stall->node;
    }
    return UINT32_MAX;
}

static GArray *trace_cycle(const struct facts *facts, uint32_t start)
{
    GArray *ranks = g_array_new(false, false, sizeof(int32_t));
    g_autoptr(GArray) nodes = start == UINT32_MAX ? NULL : knots_cycle(facts->graph, start);
    for (guint i = 0; nodes && i < nodes->len; i++)
        if (g_array_index(nodes, uint32_t, i) < facts->count)
            g_array_append_vals(ranks, &facts->states[g_array_index(nodes, uint32_t, i)].rank, 1);
    return ranks;
}

/* The finding that says how the first rank failed; NULL if none did. */
static const struct finding *find_failure(const struct facts *facts, const GPtrArray *findings)
{
    for (guint i = 0; facts->failures->len && i < findings->len; i++)
        if (((const struct finding *)findings->pdata[i])->subject == failures_first(facts))
            return findings->pdata[i];
    return NULL;
}

/* What happened comes first, and then its cause. */
static char *write_summary(const struct facts *facts, const GPtrArray *findings)
{
    const struct finding *first = findings->len ? findings->pdata[0] : NULL;
    const struct finding *failure = find_failure(facts, findings);
    if (failure && failure != first)
        return g_strjoin(" ", failure->summary, first->summary, NULL);
    if (failure && !failure->suspects->len && rankset_count(failure->ranks) > 1)
        return g_strconcat(failure->summary, " They failed alike, so there is no odd rank.", NULL);
    if (first && !finding_is_aside(first))
        return g_strdup(first->summary);
    g_autofree char *all = activity_name_all(facts);
    if (facts->outcome == OUTCOME_FINISHED)
        return g_strdup_printf("%s finished.", all);
    return g_strdup(facts->outcome == OUTCOME_RUNNING && !facts->stalls->len
                        ? "No rank has been kept waiting."
                        : "Nothing points at a rank.");
}

static const char *killing_signal(const struct facts *facts)
{
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].record->header.ending.kind == RECORD_ENDING_SIGNAL)
            return facts->states[i].record->header.ending.text;
    return NULL;
}

static const struct finding *find_loop(const GPtrArray *findings)
{
    const struct finding *first = findings->len ? findings->pdata[0] : NULL;
    return first && g_str_equal(first->rule, "endless-loop") && !finding_is_aside(first) ? first
                                                                                         : NULL;
}

static char *write_loop_headline(const struct facts *facts, const struct finding *loop)
{
    g_autofree char *lasted = words_duration((uint64_t)finding_get(loop, "lasted_ns"));
    const char *doubt =
        json_is_true(json_object_get(loop->values, "may_be_healthy")) ? "perhaps " : "";
    if (facts->outcome != OUTCOME_KILLED)
        return g_strdup_printf("%sgoing round in circles for %s", doubt, lasted);
    const char *signal_name = killing_signal(facts);
    return g_strdup_printf("from outside%s%s, after %sgoing round in circles for %s",
                           signal_name ? ", with " : "", signal_name ? signal_name : "", doubt,
                           lasted);
}

static char *write_headline(const struct facts *facts)
{
    g_autofree char *idle = words_duration(facts->idle_ns);
    bool has_stalled = facts->idle_ns >= (facts->positions ? facts->quiet_ns : STALL_NS);
    const struct rank_state *failed = facts->failures->len ? failures_first(facts) : NULL;
    if (failed && facts->positions && failed->fate != FATE_CRASHED) {
        enum transport_error error = position_of(facts, failed)->error;
        if (error)
            return g_strdup(transport_name_error(error));
        const struct profile_ending *ending = &failed->record->header.ending;
        return ending->kind == RECORD_ENDING_EXIT
                   ? g_strdup_printf("an exit with status %d", ending->code)
                   : g_strdup("an uncaught exception");
    }
    if (failed) {
        const struct profile_ending *ending = &failed->record->header.ending;
        return g_strdup(ending->kind == RECORD_ENDING_SIGNAL      ? ending->text
                        : ending->kind == RECORD_ENDING_ABORT     ? "MPI_Abort"
                        : ending->kind == RECORD_ENDING_MPI_ERROR ? "a fatal MPI error"
                                                                  : "an exit without MPI_Finalize");
    }
    if (facts->outcome == OUTCOME_FINISHED) {
        uint64_t longest = 0;
        for (size_t i = 0; i < facts->count; i++)
            longest = MAX(longest, facts->states[i].seen_unix_ns -
                                       facts->states[i].record->header.start_unix_ns);
        g_autofree char *duration = words_duration(longest);
        return g_strdup_printf("after %s", duration);
    }
    /* The signal that the others then got is the launcher's. */
    if (facts->outcome == OUTCOME_KILLED && facts->situation == JOB_LOST_RANKS)
        return g_strdup(facts->vanished->len > 1 ? "ranks vanished" : "a rank vanished");
    for (size_t i = 0; facts->outcome == OUTCOME_KILLED && i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        const struct profile_ending *ending = &state->record->header.ending;
        if (state->fate == FATE_FINISHED && ending->kind == RECORD_ENDING_EXIT && ending->code)
            return g_strdup_printf("after rank %d exited with status %d", state->rank,
                                   ending->code);
    }
    if (facts->outcome == OUTCOME_KILLED) {
        const char *signal_name = killing_signal(facts);
        bool is_whole = facts_are_whole(facts);
        return g_strdup_printf(
            "from outside%s%s%s%s%s", is_whole ? "" : " or for a rank that is not here",
            signal_name ? ", with " : "", signal_name ? signal_name : "",
            has_stalled ? ", after no progress for " : "", has_stalled ? idle : "");
    }
    if (facts->timed_out && (!has_stalled || (facts->is_all_stopped && !facts->has_live_ranks)))
        return g_strdup("ended by the timeout");
    if (!has_stalled && facts->is_all_stopped)
        return g_strdup("the ranks are stopped");
    if (!has_stalled)
        return g_strdup(facts->is_hang_proven ? "some ranks are deadlocked"
                                              : "ranks make progress");
    return g_strdup_printf("%sno progress for %s", facts->is_hang_proven ? "a deadlock, and " : "",
                           idle);
}

static void note_findings(struct verdict *judged)
{
    for (guint i = 0; i < judged->findings->len; i++) {
        const struct finding *found = judged->findings->pdata[i];
        if (found->role == FINDING_NOTE)
            g_ptr_array_add(judged->notes, g_strdup(found->summary));
        else if (found->role == FINDING_MISUSE)
            g_ptr_array_add(judged->misuses, found->summary);
    }
    for (guint i = 0; i < judged->findings->len; i++) {
        const struct finding *found = judged->findings->pdata[i];
        if (found->caveat && !strstr(judged->summary, found->caveat) &&
            !g_ptr_array_find_with_equal_func(judged->notes, found->caveat, g_str_equal, NULL))
            g_ptr_array_add(judged->notes, g_strdup(found->caveat));
    }
}

/* What the evidence cannot tell, whatever was found. */
static void note_doubts(const struct facts *facts, const struct rank_state *suspect,
                        struct verdict *judged)
{
    bool may_be_slow = facts->positions ? facts->positions->counts[POSITION_BUSY] > 0
                       : suspect        ? !suspect->call && suspect->fate != FATE_FINISHED
                                        : !judged->waits->len;
    if (facts->outcome == OUTCOME_HUNG && !facts->is_hang_proven && !facts->is_all_stopped &&
        may_be_slow && !judged->loop)
        g_ptr_array_add(judged->notes,
                        g_strdup_printf("A long phase without %s looks the same as an endless one.",
                                        facts->positions ? "traffic" : "MPI calls"));
    if (facts->awaits_unseen && facts->idle_ns >= STALL_NS)
        g_ptr_array_add(
            judged->notes,
            g_strdup(
                "A spawned or connected job is not recorded beside this one, and may be at work."));
    bool is_reducing = false;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        is_reducing |= state->call && script_is_reducing(facts->job, state, state->call);
    if (is_reducing && facts->outcome == OUTCOME_HUNG && suspect && suspect->call)
        g_ptr_array_add(judged->notes,
                        g_strdup("mpi4py makes its allreduce, reduce and scan of sends, receives "
                                 "and broadcasts on a communicator of its own."));
    g_autoptr(rankset) lossy = rankset_new();
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_losses *lost = &facts->states[i].record->header.lost;
        if (lost->requests || lost->communicators)
            rankset_add(lossy, facts->states[i].rank);
    }
    g_autofree char *named = words_ranks(lossy);
    if (rankset_count(lossy) && facts->outcome != OUTCOME_FINISHED)
        g_ptr_array_add(judged->notes,
                        g_strdup_printf("The records of %s had no room for some requests or "
                                        "communicators, so some waits may be missing.",
                                        named));
}

struct verdict *verdict_new(const profile *job, uint64_t now_unix_ns, uint64_t patience_ns)
{
    struct facts *facts = facts_new(job, now_unix_ns, patience_ns);
    struct verdict *judged = g_new(struct verdict, 1);
    *judged = (struct verdict){.outcome = facts->outcome,
                               .findings = rules_apply(facts),
                               .misuses = g_ptr_array_new(),
                               .notes = g_ptr_array_new_with_free_func(g_free),
                               .suspects = g_array_new(false, false, sizeof(struct suspect)),
                               .places = g_new(struct place, facts->count),
                               .idle_ns = facts->idle_ns,
                               .has_live_ranks = facts->has_live_ranks,
                               .timed_out = facts->timed_out};
    judged->loop = find_loop(judged->findings);
    judged->headline =
        judged->loop ? write_loop_headline(facts, judged->loop) : write_headline(facts);
    for (size_t i = 0; i < facts->count; i++)
        judged->places[i] = facts->positions ? position_place(&facts->positions->of_ranks[i])
                                             : rank_state_place(&facts->states[i]);
    quotes_attach(facts, judged->findings);
    list_suspects(judged);
    const struct rank_state *suspect =
        judged->suspects->len
            ? facts_find(facts, g_array_index(judged->suspects, struct suspect, 0).rank)
            : NULL;
    judged->cycle = trace_cycle(facts, cycle_start(facts, judged->findings, suspect));
    judged->waits = wait_groups_build(facts, suspect);
    /* The waits within a loop are over before anyone has read them. */
    if (judged->loop && !facts->stalls->len)
        g_array_set_size(judged->waits, 0);
    judged->summary = write_summary(facts, judged->findings);
    note_findings(judged);
    note_doubts(facts, suspect, judged);
    facts_free(facts);
    return judged;
}

void verdict_free(struct verdict *judged)
{
    if (!judged)
        return;
    g_ptr_array_unref(judged->findings);
    g_free(judged->headline);
    g_free(judged->summary);
    g_ptr_array_unref(judged->misuses);
    g_ptr_array_unref(judged->notes);
    g_array_unref(judged->suspects);
    g_array_unref(judged->waits);
    g_array_unref(judged->cycle);
    g_free(judged->places);
    g_free(judged);
}
