/* A Python exception took a rank out of the job. It ended the script or a thread, or a handler or
 * a clean-up now waits for ranks that know nothing of it. The calls that mpi4py and other packages
 * then make to clean up fit nobody's, and are not worth telling. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/raises.h"
#include "graphs/analysis/diagnosis/stalls.h"

struct lead {
    const struct rank_state *state;
    const struct record_exception *exception;
};

static bool has_mismatch(const struct facts *facts)
{
    for (guint i = 0; i < facts->mismatches->len; i++)
        if (!mismatch_at(facts, i)->is_outlived)
            return true;
    return false;
}

static bool holds_job_up(const struct facts *facts, const struct rank_state *state)
{
    for (guint s = 0; s < facts->stalls->len; s++)
        for (guint i = 0; i < stall_at(facts, s)->knot->len; i++)
            if (g_array_index(stall_at(facts, s)->knot, uint32_t, i) == state - facts->states)
                return true;
    return false;
}

static const struct record_exception *handled_by(const profile *job, const struct rank_state *state)
{
    const struct record_exception *handled =
        raises_handled(state->record, state->call ? state->thread->tid : state->record->header.pid);
    return raises_stands(job, state->record, handled) ? handled : NULL;
}

/* A handler may well make the call that is due. Another rank is then in it too. */
static bool is_call_shared(const struct facts *facts, const struct rank_state *state)
{
    const char *function = words_callee(facts->job, state->call->path);
    for (const struct rank_state *peer = facts->states; peer < facts->states + facts->count; peer++)
        if (peer->call && g_str_equal(words_callee(facts->job, peer->call->path), function) &&
            !handled_by(facts->job, peer))
            return true;
    return false;
}

static const struct record_exception *exception_of(const struct facts *facts,
                                                   const struct rank_state *state)
{
    const profile *job = facts->job;
    if (raises_uncaught(state->record) || rank_state_has_failed(state))
        return exception_of_ending(job, state->record);
    const struct record_exception *handled = handled_by(job, state);
    const struct record_exception *of_thread = raises_of_ended_thread(state->record);
    if ((!handled && !of_thread) ||
        !(holds_job_up(facts, state) || (state->call && has_mismatch(facts))))
        return NULL;
    if (handled && (handled->state == RECORD_EXCEPTION_IN_FLIGHT ||
                    (state->call && !is_call_shared(facts, state))))
        return handled;
    bool is_at_work =
        !state->call && state->sighting && state->sighting->state != RECORD_SIGHTING_BLOCKED;
    return !is_at_work && raises_stands(job, state->record, of_thread) ? of_thread : NULL;
}

static uint64_t raised_at(const struct lead *lead)
{
    return lead->state->record->header.start_unix_ns + lead->exception->thrown;
}

/* Ranks call sys.exit() when they learn of another's error. */
static int by_likelihood(const void *first, const void *second)
{
    const struct lead *a = first, *b = second;
    int order = (int)(a->exception->flags & RECORD_EXCEPTION_EXIT) -
                (int)(b->exception->flags & RECORD_EXCEPTION_EXIT);
    return order ? order : (raised_at(a) > raised_at(b)) - (raised_at(a) < raised_at(b));
}

/* It got data that was meant for another call. */
static bool follows_mismatch(const struct facts *facts, const struct lead *lead)
{
    const struct profile_thread *thread = lead->state->thread;
    for (guint m = 0; thread && m < facts->mismatches->len; m++) {
        const struct mismatch *mismatch = mismatch_at(facts, m);
        for (size_t i = 0; !mismatch->is_outlived && i < thread->recent_count; i++) {
            const struct record_call *call = &thread->recent[i];
            if (call->arguments.communicator == mismatch->members->id &&
                call->arguments.position >= mismatch->position && call->end &&
                call->end < lead->exception->thrown)
                return true;
        }
    }
    return false;
}

/* MPI reports that to the rank with the smaller buffer, whichever rank has the wrong size. */
static bool is_truncated_collective(const profile *job, const struct lead *lead)
{
    const struct profile_thread *thread = lead->state->thread;
    const struct record_call *last = NULL;
    for (size_t i = 0; thread && i < thread->recent_count; i++)
        if (thread->recent[i].end && thread->recent[i].end < lead->exception->thrown)
            last = &thread->recent[i];
    g_auto(GStrv) printed =
        last && last->arguments.position ? raises_as_printed(job, lead->exception) : NULL;
    return printed && g_str_has_suffix(printed[0], "MPI.Exception") && strstr(printed[1], "runcat");
}

/* Whether something else went wrong first, of which other rules tell. */
static bool is_consequence(const struct facts *facts, const struct lead *lead)
{
    const struct rank_state *failed = facts->failures->len ? failures_first(facts) : NULL;
    if (failed && failed != lead->state &&
        failed->record->header.start_unix_ns + failed->record->header.ending.when < raised_at(lead))
        return true;
    const struct stall *stall = facts->stalls->len ? stall_at(facts, 0) : NULL;
    if (stall && stall->kind == STALL_RANK && !has_mismatch(facts)) {
        const struct rank_state *awaited = &facts->states[stall->node];
        if (!exception_of(facts, awaited) && !holds_job_up(facts, lead->state) &&
            awaited->seen_unix_ns - awaited->idle_ns + STALL_NS < raised_at(lead))
            return true;
    }
    return follows_mismatch(facts, lead) || is_truncated_collective(facts->job, lead);
}

/* The rule for failures knows better whether the others were about to fail alike. */
static bool is_plain_failure(const struct facts *facts, const struct lead *lead)
{
    return facts->failures->len && !has_mismatch(facts) &&
           (failures_first(facts) == lead->state ||
            exceptions_are_alike(failures_first(facts)->record, lead->state->record));
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GArray) leads = g_array_new(false, false, sizeof(struct lead));
    for (size_t i = 0; i < facts->count; i++) {
        struct lead lead = {&facts->states[i], exception_of(facts, &facts->states[i])};
        if (lead.exception && exception_is_python(lead.exception) &&
            lead.state->record->header.flags & RECORD_USES_MPI)
            g_array_append_val(leads, lead);
    }
    g_array_sort(leads, by_likelihood);
    const struct lead *all = (const struct lead *)leads->data;
    if (!leads->len || (facts->situation == JOB_RUNNING && !facts->stalls->len) ||
        is_plain_failure(facts, all) || is_consequence(facts, all))
        return;
    size_t alike = 0;
    for (guint i = 0; i < leads->len; i++)
        alike += all[i].exception->latest.path == all->exception->latest.path;
    bool is_uncaught = all->exception->state == RECORD_EXCEPTION_UNCAUGHT;
    bool is_common = alike == facts->count;
    if (is_common && (!is_uncaught || facts->situation == JOB_BAD_STATUS))
        return;
    bool is_proven = is_uncaught || all->exception->state == RECORD_EXCEPTION_IN_FLIGHT;
    struct finding *found = rule_found(findings, is_proven ? FINDING_PROVEN : FINDING_INFERRED);
    found->details = memcpy(g_new(struct lead, 1), all, sizeof *all);
    found->explains_rest = is_proven;
    found->path = all->exception->latest.path;
    if (facts->failures->len && failures_first(facts) == all->state)
        found->subject = all->state;
    for (const struct lead *lead = all; lead < all + leads->len; lead++) {
        if (lead->exception->latest.path != found->path)
            continue;
        rankset_add(found->ranks, lead->state->rank);
        if (!is_common && rule_blame(found, lead->state->rank, found->path))
            finding_suspect(found, found->suspects->len - 1)->exception =
                exception_json(facts->job, lead->exception);
    }
}

/* What the rank did, from the exception on. */
static char *tell(const struct facts *facts, const struct rank_state *state)
{
    const struct record_exception *exception = exception_of(facts, state);
    if (rank_state_has_failed(state))
        return activity_describe_ending(facts->job, state);
    g_autofree char *raised = exception_describe(facts->job, exception);
    if (exception->state == RECORD_EXCEPTION_UNCAUGHT)
        return g_strconcat(raised, exception_outcome(exception),
                           state->fate == FATE_FINISHED || !state->call
                               ? ""
                               : ". The clean-up at Python's exit then waited for other ranks",
                           NULL);
    g_autofree char *activity = activity_describe(facts, state);
    if (exception->state == RECORD_EXCEPTION_ENDED_THREAD)
        return g_strdup_printf("%s, which ended one of its threads. That is likely why it %s",
                               raised, activity);
    return g_strdup_printf("%s. %s, it %s", raised,
                           exception->state == RECORD_EXCEPTION_IN_FLIGHT
                               ? "While that unwinds the stack"
                               : "In an `except` or `finally` block for that",
                           activity);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct lead *first = found->details;
    for (guint i = 0; i < found->suspects->len; i++) {
        g_autofree char *deed = tell(facts, rule_suspect(facts, found, i));
        rule_reason(found, i, "%s.", deed);
    }
    if (rankset_count(found->ranks) == 1 && found->suspects->len)
        return;
    g_autofree char *raised = exception_describe(facts->job, first->exception);
    g_autofree char *who =
        found->suspects->len ? words_capital(words_ranks(found->ranks)) : activity_name_all(facts);
    found->summary =
        g_strdup_printf("%s failed in the same place. The first, rank %" PRId32 ", %s.", who,
                        first->state->rank, raised);
    if (!found->suspects->len && !found->subject)
        found->exception = exception_json(facts->job, first->exception);
}

const struct rule raise_rule = {find, describe};
