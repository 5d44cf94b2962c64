/* Ranks crashed, aborted or exited without MPI_Finalize. Those that did so alike, one after the
 * other, make one finding. If the whole job did, or was about to, no rank is odd. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/positions.h"
#include "graphs/analysis/diagnosis/printed.h"
#include "graphs/analysis/diagnosis/quotes.h"

/* On a busy host, a rank may take this much longer than another to get to the same place. */
enum { SLOWER_BY = 10 };
#define SLACK_NS (SECOND_NS / 4)
#define REFUSAL_NS (SECOND_NS / 50)

/* Whether the rank was taken down before it made any call that `failed` had not made. */
static bool was_following(const profile *job, const struct rank_state *state,
                          const struct rank_state *failed)
{
    bool has_gone_unseen = state->fate == FATE_FINISHED && !state->record->header.ending.kind;
    if (state->fate != FATE_TERMINATED && state->fate != FATE_GONE && state->fate != FATE_GAVE_UP &&
        !has_gone_unseen)
        return false;
    const struct record_call *last = state->call ? state->call : rank_state_last_call(state);
    if (last && path_call_class(job, last->path) == RECORD_CALL_INIT && state->call)
        return rank_state_uses_mpi(failed);
    /* A message that it waits for may be one that the failure has kept from it. */
    if (!last || !failed->thread || (state->call && !last->arguments.position))
        return false;
    for (size_t i = 0; i < failed->thread->recent_count; i++) {
        const struct record_call *call = &failed->thread->recent[i];
        if (call->end && call->path == last->path &&
            call->arguments.position == last->arguments.position)
            return true;
    }
    return false;
}

/* Whether it had ample time to get to where `failed` ended, and did not. */
static bool has_outlasted(const struct rank_state *state, const struct rank_state *failed)
{
    const struct record_call *last = rank_state_last_call(state);
    const struct record_call *failed_last = rank_state_last_call(failed);
    if (state->call || !last || !failed_last)
        return false;
    uint64_t end_ns = failed->record->header.ending.when;
    uint64_t needed_ns = end_ns - MIN(failed_last->end, end_ns);
    return state->seen_unix_ns - state->record->header.start_unix_ns >
           last->end + SLOWER_BY * needed_ns + SLACK_NS;
}

/* Outside MPI, a rank that only lost its connection may exit in the same way, and the launcher may
 * end one that is on its way out after the same exception. */
static bool is_alike(const struct facts *facts, const struct rank_state *first,
                     const struct rank_state *state)
{
    if (!facts->positions)
        return failures_are_alike(first, state);
    const struct record_exception *one = exception_of_ending(facts->job, first->record);
    const struct record_exception *other = exception_of_ending(facts->job, state->record);
    return position_of(facts, state)->kind == POSITION_FAILED &&
           (one && other ? one->latest.path == other->latest.path
                         : failures_are_alike(first, state));
}

/* Outside MPI. One that misses most of the others may only have been slower than they. */
static bool may_have_followed(const struct facts *facts, const struct rank_state *state)
{
    const struct position *position = position_of(facts, state);
    return position->kind == POSITION_ACTIVE ||
           (position->error && 2 * (size_t)facts->failures->len > facts->count);
}

/* What the ranks did when the first failed. */
struct census {
    size_t alike;      /* that failed as it did, or with its words */
    bool has_others;   /* that were neither so nor following it */
    bool has_survivor; /* that followed, but outlasted it */
    bool has_speaker;  /* that followed, and printed the error for it */
    bool blames_input; /* its own words do */
};

static struct census take_census(const struct facts *facts)
{
    static GRegex *input;
    const struct rank_state *first = failures_first(facts);
    g_autofree char *complaint = first->fate == FATE_ABORTED ? quotes_complaint(first) : NULL;
    g_auto(GStrv) topic = printed_match(
        &input, "(?i)input|file|keyword|option|argument|parameter|usage|namelist|command|pars[ei]",
        complaint ? complaint : "");
    struct census found = {.blames_input = topic && !facts->positions};
    for (size_t i = 0; i < facts->count && !found.has_others; i++) {
        const struct rank_state *state = &facts->states[i];
        if (is_alike(facts, first, state)) {
            found.alike++;
            continue;
        }
        if (facts->positions) {
            found.has_others = !may_have_followed(facts, state);
            continue;
        }
        bool is_following = was_following(facts->job, state, first);
        g_autofree char *own =
            first->fate == FATE_ABORTED && (is_following || state->fate == FATE_ABORTED)
                ? quotes_complaint(state)
                : NULL;
        if (own && complaint && g_str_equal(own, complaint)) {
            found.alike++;
            continue;
        }
        found.has_others = !is_following;
        found.has_survivor |= has_outlasted(state, first);
        found.has_speaker |= own && !complaint;
    }
    return found;
}

/* Its last call was in no loop. Without source lines, only their sizes tell calls apart. */
static bool is_starting_up(const struct rank_state *state)
{
    const struct record_call *last = rank_state_last_call(state);
    size_t passes = 0;
    for (size_t i = 0; last && i < state->thread->recent_count; i++)
        passes += state->thread->recent[i].path == last->path &&
                  state->thread->recent[i].arguments.bytes == last->arguments.bytes;
    return passes <= 1;
}

/* The launcher seldom lets all get there. A few of many, though, may just share bad data, unless
 * it is the input that they refuse, which all have. */
static bool is_failure_of_all(const struct facts *facts)
{
    /* Of ranks that were taken down before their first call, there is little or no record. */
    bool is_too_early = misuses_latest(failures_first(facts), RECORD_MISUSE_BEFORE_INIT);
    for (size_t i = 0; is_too_early && i < facts->count; i++)
        is_too_early = !(facts->states[i].record->header.flags & RECORD_USES_MPI);
    if (is_too_early)
        return true;
    struct census found = take_census(facts);
    if (found.has_others || facts->count == 1)
        return false;
    /* A call after MPI_Finalize comes from the program's layout, not from a rank's data. */
    bool is_too_late = misuses_latest(failures_first(facts), RECORD_MISUSE_AFTER_FINALIZE);
    return (is_too_late && !found.has_survivor) ||
           (found.alike > 1 && 2 * found.alike >= facts->count) ||
           (!found.has_survivor &&
            (found.has_speaker || (found.blames_input && is_starting_up(failures_first(facts)))));
}

static struct finding *add(GPtrArray *findings, const struct rank_state *failed)
{
    const struct profile_ending *ending = &failed->record->header.ending;
    struct finding *found = rule_found(findings, FINDING_PROVEN);
    found->subject = failed;
    finding_set(found, ending->kind == RECORD_ENDING_SIGNAL ? "signal" : "code", ending->code);
    return found;
}

static void blame_each(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *first = failures_first(facts);
    struct finding *found = NULL;
    for (guint i = 0; i < MIN(facts->failures->len, SUSPECT_LIMIT); i++) {
        const struct rank_state *failed = facts->failures->pdata[i];
        const struct profile_ending *ending = &failed->record->header.ending;
        /* The others' fatal errors say only that the first rank is gone. */
        if ((ending->kind == RECORD_ENDING_MPI_ERROR || facts->positions) &&
            !is_alike(facts, first, failed))
            continue;
        if (!found || !is_alike(facts, found->subject, failed))
            found = add(findings, failed);
        rule_blame(found, failed->rank,
                   ending->path ? ending->path : rank_state_place(failed).path);
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *first = failures_first(facts);
    if (is_failure_of_all(facts))
        add(findings, first)->path = rank_state_place(first).path;
    else
        blame_each(facts, findings);
    struct finding *found = findings->pdata[0];
    for (size_t i = 0; i < facts->count; i++)
        if (is_alike(facts, first, &facts->states[i]))
            rankset_add(found->ranks, facts->states[i].rank);
}

/* MPI refuses a call as it begins. The others may have been killed at that very point of theirs. */
static bool may_all_be_refused(const struct facts *facts, const struct rank_state *failed)
{
    if (failed->record->header.ending.kind != RECORD_ENDING_MPI_ERROR || !failed->call ||
        path_call_class(facts->job, failed->call->path) != RECORD_CALL_COLLECTIVE ||
        !misuses_latest(failed, RECORD_MISUSE_ARGUMENT) || facts->count == 1)
        return false;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        const struct record_call *call = state->call;
        bool has_just_entered =
            call && call->path == failed->call->path &&
            state->seen_unix_ns < state->record->header.start_unix_ns + call->start + REFUSAL_NS;
        bool is_starting = call && path_call_class(facts->job, call->path) == RECORD_CALL_INIT;
        if (!has_just_entered && !is_starting && !failures_are_alike(failed, state) &&
            !was_following(facts->job, state, failed))
            return false;
    }
    return true;
}

static bool spans_hosts(const struct facts *facts)
{
    const char *host = failures_first(facts)->record->header.host;
    for (size_t i = 0; i < facts->count; i++)
        if (rank_state_has_failed(&facts->states[i]) &&
            !g_str_equal(facts->states[i].record->header.host, host))
            return true;
    return false;
}

static char *describe_for_many(const profile *job, const struct rank_state *first)
{
    g_autofree char *ending = activity_describe_ending(job, first);
    GString *text = g_string_new(ending);
    if (g_str_has_prefix(ending, "was "))
        g_string_replace(text, "was ", "were ", 1);
    if (!g_string_replace(text, ". It ", ". The first of them ", 1))
        g_string_replace(text, ". Its ", ". The first one's ", 1);
    return g_string_free(text, false);
}

static char *describe_all(const struct facts *facts, const struct finding *found)
{
    g_autofree char *ending = rankset_count(found->ranks) > 1
                                  ? describe_for_many(facts->job, found->subject)
                                  : activity_describe_ending(facts->job, found->subject);
    bool is_all =
        rankset_count(found->ranks) == facts->count && (facts->count > 1 || facts_are_whole(facts));
    g_autofree char *who =
        is_all ? activity_name_all(facts) : words_capital(words_ranks(found->ranks));
    return g_strdup_printf(
        "%s %s%s.%s", who, ending,
        is_all ? "" : ", and the rest were taken down before they got further",
        rankset_count(found->ranks) > 1
            ? ""
            : " They seem to have been about to fail alike, so no rank is suspected.");
}

/* Outside MPI: those that talked, and left no sign of life or of an ending after the failure. */
static rankset *find_vanished(const struct facts *facts, const struct rank_state *failed)
{
    rankset *vanished = rankset_new();
    for (size_t i = 0; facts->positions && failed->fate != FATE_CRASHED && i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        if (state->fate == FATE_GONE && position_of(facts, state)->kind == POSITION_ACTIVE &&
            state->record->header.flags & RECORD_TALKS &&
            state->seen_unix_ns < failures_time(facts, failed))
            rankset_add(vanished, state->rank);
    }
    return vanished;
}

static void describe(const struct facts *facts, struct finding *found)
{
    if (!found->suspects->len) {
        found->summary = describe_all(facts, found);
        return;
    }
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *failed = rule_suspect(facts, found, i);
        g_autofree char *ending = activity_describe_ending(
            facts->job, failed->record->header.ending.path ? failed : found->subject);
        g_autofree char *ranks = words_ranks(found->ranks);
        rule_reason(found, i, "%s.", ending);
        if (i == 0 && rankset_count(found->ranks) > 1)
            found->summary = g_strdup_printf("Each of %s %s; rank %" PRId32 " was the first.",
                                             ranks, ending, failed->rank);
    }
    const struct rank_state *first = failures_first(facts);
    if (found->subject != first)
        return;
    struct census others = take_census(facts);
    found->is_doubtful = !others.has_others && others.alike < facts->count &&
                         (first->fate == FATE_ABORTED || !others.has_survivor);
    found->is_doubtful |= may_all_be_refused(facts, first);
    g_autoptr(rankset) vanished = find_vanished(facts, first);
    g_autofree char *gone = words_capital(words_ranks(vanished));
    found->is_doubtful |= rankset_count(vanished) > 0;
    if (rankset_count(vanished))
        found->caveat = g_strdup_printf(
            "%s vanished at about that time. The launcher may have done that, but if a rank was "
            "killed first, as for lack of memory, this failure only came of it.",
            gone);
    else if (found->is_doubtful)
        found->caveat = g_strdup("The other ranks were taken down before they got further, and may "
                                 "have been about to fail alike.");
    else if (spans_hosts(facts))
        found->caveat = g_strdup(
            "Ranks on several hosts failed, and their order rests on those hosts' clocks.");
}

const struct rule failure_rule = {find, describe};
