/* Some ranks of a Python program have come to its end, and others wait for them in a collective.
 * What the packages then call to clean up is only a consequence. The smaller side is blamed. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/scripts.h"

static bool is_in_script(const profile *job, const struct profile_communicator *view,
                         uint64_t position)
{
    const struct record_collective *call = members_collective(view, position);
    return call ? script_line(job, call->path) : view->common->entered >= position;
}

static bool has_mismatch_in_script(const struct facts *facts)
{
    for (guint i = 0; i < facts->mismatches->len; i++) {
        const struct mismatch *mismatch = mismatch_at(facts, i);
        const struct member *odd = mismatch->odd->pdata[0];
        if (!mismatch->is_outlived && is_in_script(facts->job, odd->view, mismatch->position) &&
            is_in_script(facts->job, mismatch->usual->view, mismatch->position))
            return true;
    }
    return false;
}

static int32_t tag_of(const profile *job, const struct record_call *call)
{
    return path_sends(job, call->path) ? call->arguments.send_tag : call->arguments.receive_tag;
}

/* A rank that only sends may have done its part and gone. mpi4py numbers its reductions by tag. */
static bool is_missed(const profile *job, const struct rank_state *state,
                      const struct rank_state *waiter)
{
    const struct record_arguments *wait = &waiter->call->arguments;
    const struct profile_communicator *view = members_view(state, wait->communicator);
    if (!script_has_ended(job, state) || (wait->communicator && !view))
        return false;
    if (wait->position)
        return view && !is_in_script(job, view, wait->position);
    for (size_t i = 0; i < state->thread->recent_count; i++) {
        const struct record_call *call = &state->thread->recent[i];
        if (script_is_reducing(job, state, call) && !call->arguments.position &&
            call->arguments.communicator == wait->communicator &&
            tag_of(job, call) >= tag_of(job, waiter->call))
            return false;
    }
    return true;
}

static rankset *find_missed(const struct facts *facts, const struct rank_state *waiter)
{
    rankset *missed = rankset_new();
    for (size_t i = 0; i < facts->count; i++)
        if (is_missed(facts->job, &facts->states[i], waiter))
            rankset_add(missed, facts->states[i].rank);
    return missed;
}

/* The one that has come least far, if their collectives tell. */
static const struct rank_state *find_waiter(const struct facts *facts)
{
    const struct rank_state *best = NULL;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        if (!script_waits_for_all(facts->job, state))
            continue;
        const struct record_arguments *own = &state->call->arguments;
        if (!best || (own->position && own->communicator == best->call->arguments.communicator &&
                      own->position - 1 < best->call->arguments.position - 1))
            best = state;
    }
    return best;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *waiter = scripts_all_wait(facts) ? find_waiter(facts) : NULL;
    if (!waiter)
        return;
    g_autoptr(rankset) missed = find_missed(facts, waiter);
    if (!rankset_count(missed) || has_mismatch_in_script(facts))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->subject = waiter;
    found->path = waiter->call->path;
    found->acquits = true;
    const struct members *members =
        members_find(facts->communicators, waiter->call->arguments.communicator);
    size_t size = members ? members->list->len : facts->count, gone = rankset_count(missed);
    for (size_t i = 0; 2 * gone <= size && i < facts->count; i++)
        if (rankset_contains(missed, facts->states[i].rank))
            rule_blame(found, facts->states[i].rank, script_last_place(facts, &facts->states[i]));
    g_autoptr(rankset) waiters = scripts_find_alike(facts, waiter, NULL);
    for (size_t i = 0; 2 * gone >= size && i < facts->count; i++)
        if (rankset_contains(waiters, facts->states[i].rank))
            rule_blame_rank(found, &facts->states[i]);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const profile *job = facts->job;
    const struct rank_state *waiter = found->subject;
    g_autoptr(rankset) missed = find_missed(facts, waiter);
    g_autoptr(rankset) waiters = scripts_find_alike(facts, waiter, NULL);
    g_autofree char *gone = words_ranks(missed), *waiting = words_ranks(waiters);
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *state = rule_suspect(facts, found, i);
        bool has_ended = rankset_contains(missed, state->rank);
        g_autofree char *call = words_call(job, (has_ended ? waiter : state)->call->path);
        g_autofree char *end = script_describe_end(job, state);
        if (has_ended)
            rule_reason(found, i, "has %s, while %s still %s for it in %s.", end, waiting,
                        words_verb(waiters, "waits", "wait"), call);
        else
            rule_reason(found, i,
                        "waits in %s, but %s %s reached the end of the program without joining it.",
                        call, gone, words_verb(missed, "has", "have"));
    }
}

const struct rule script_end_rule = {find, describe};
