/* The ranks talk outside MPI, and have stalled or failed for each other. The suspect is one that
 * does not wait, or else one that is where few others are. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/blockers.h"
#include "graphs/analysis/diagnosis/positions.h"
#include "graphs/analysis/diagnosis/scripts.h"

enum { GROUPS_TOLD = 3 };

/* Ranks that spin in their waits may be passing through them, with traffic that is not seen. */
static bool is_held_up(const struct facts *facts)
{
    const struct positions *positions = facts->positions;
    if (positions->first_error || facts->outcome == OUTCOME_HUNG)
        return true;
    bool is_any_asleep = false;
    for (size_t i = 0; i < facts->count; i++)
        is_any_asleep |=
            positions->of_ranks[i].kind == POSITION_WAITING && !positions->of_ranks[i].is_running;
    return facts->idle_ns >= facts->quiet_ns && !positions->counts[POSITION_ACTIVE] &&
           (is_any_asleep ||
            (facts->outcome != OUTCOME_RUNNING && positions->counts[POSITION_WAITING]));
}

/* From the smallest group up. Among equals rank 0 comes last, since it often has a part of its own.
 */
static void blame(const struct facts *facts, struct finding *found, enum position_kind kind,
                  size_t largest)
{
    for (guint i = facts->positions->groups->len; i-- > 0;) {
        const struct position_group *group = position_group_at(facts, i);
        if (group->first->kind != kind || group->count > largest)
            continue;
        found->subject = found->subject ? found->subject : group;
        rankset_add_all(found->ranks, group->ranks);
        for (int rank = -1; (rank = rankset_next(group->ranks, rank)) >= 0;)
            if (!rule_blame(found, rank, position_of(facts, facts_find(facts, rank))->path))
                break;
    }
}

/* The size of the smallest groups of a kind, if together they are no more than the rest; else 0. */
static size_t find_minority(const struct facts *facts, enum position_kind kind)
{
    size_t smallest = 0, total = 0;
    for (guint i = 0; i < facts->positions->groups->len; i++) {
        const struct position_group *group = position_group_at(facts, i);
        if (group->first->kind == kind) {
            total = group->count + (group->count == smallest ? total : 0);
            smallest = group->count;
        }
    }
    return 2 * total <= facts->positions->counts[kind] ? smallest : 0;
}

static void blame_unrecorded(const struct facts *facts, struct finding *found)
{
    const rankset *missing = profile_missing_ranks(facts->job);
    rankset_add_all(found->ranks, missing);
    for (int rank = -1; (rank = rankset_next(missing, rank)) >= 0;)
        if (!rule_blame(found, rank, PROFILE_ROOT))
            return;
}

static void choose_suspects(const struct facts *facts, struct finding *found)
{
    const size_t *counts = facts->positions->counts;
    size_t waiting = counts[POSITION_WAITING], finished = counts[POSITION_FINISHED];
    if (counts[POSITION_KILLED])
        blame(facts, found, POSITION_KILLED, SIZE_MAX);
    else if (counts[POSITION_BUSY] && (waiting || finished))
        blame(facts, found, POSITION_BUSY, SIZE_MAX);
    else if (waiting && finished)
        blame(facts, found, finished > waiting ? POSITION_WAITING : POSITION_FINISHED, SIZE_MAX);
    else if (waiting)
        blame(facts, found, POSITION_WAITING, find_minority(facts, POSITION_WAITING));
    else if (!position_group_at(facts, 0)->first->is_running)
        blame(facts, found, POSITION_BUSY, find_minority(facts, POSITION_BUSY));
    const struct position *error = facts->positions->first_error;
    if (!found->suspects->len && error && error->error == TRANSPORT_TIMED_OUT)
        blame(facts, found, POSITION_ACTIVE, waiting);
    if (!found->suspects->len && waiting)
        blame_unrecorded(facts, found);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    if (!facts->positions || !is_held_up(facts))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    choose_suspects(facts, found);
    for (size_t i = 0; !found->suspects->len && i < facts->count; i++)
        rankset_add(found->ranks, facts->states[i].rank);
    found->path = position_group_at(facts, 0)->first->path;
    finding_set(found, "groups", facts->positions->groups->len);
    finding_set(found, "waiters", (int64_t)facts->positions->counts[POSITION_WAITING]);
}

/* ---- Words ---- */

static bool is_past(const struct facts *facts)
{
    return facts->outcome != OUTCOME_HUNG && facts->outcome != OUTCOME_RUNNING;
}

static const char *to_be(const struct facts *facts, size_t count)
{
    static const char *const forms[2][2] = {{"is", "are"}, {"was", "were"}};
    return forms[is_past(facts)][count > 1];
}

/* The user's innermost frame on the way to `path` that `other` lacks, if both end at one line. */
static profile_path_id find_fork(const profile *job, profile_path_id path, profile_path_id other)
{
    profile_path_id own = words_own_place(job, path).path;
    other = words_own_place(job, other).path;
    for (path = own; path != other && path && other;) {
        if (profile_path_at(job, path)->frame != profile_path_at(job, other)->frame)
            return path == own ? PROFILE_ROOT : path;
        path = words_own_place(job, profile_path_at(job, path)->parent).path;
        other = words_own_place(job, profile_path_at(job, other)->parent).path;
    }
    return PROFILE_ROOT;
}

/* With the caller, if it takes that to tell two groups apart. */
static char *describe_site(const struct facts *facts, const struct position *position)
{
    g_autofree char *site = words_in_own_code(facts->job, position->path);
    profile_path_id fork = PROFILE_ROOT;
    for (guint i = 0; !fork && i < facts->positions->groups->len; i++)
        fork = find_fork(facts->job, position->path, position_group_at(facts, i)->first->path);
    g_autofree char *caller = fork ? words_own_code(facts->job, fork) : NULL;
    return g_strconcat(site, caller ? ", called from " : "", caller, NULL);
}

static char *describe_wait(const struct facts *facts, const char *site, enum transport_error error,
                           size_t count, bool is_suspect)
{
    switch (error) {
    case TRANSPORT_PEER_LOST:
        return g_strconcat("lost a connection", site, NULL);
    case TRANSPORT_TIMED_OUT:
        return g_strconcat("timed out", site, NULL);
    case TRANSPORT_UNTOLD:
        return g_strconcat("then failed", site, NULL);
    case TRANSPORT_MISMATCH:
        return g_strconcat("failed on a message of the wrong size", site, NULL);
    default:
        return g_strconcat(is_suspect && *site ? to_be(facts, count)
                           : is_past(facts)    ? "waited"
                           : count == 1        ? "waits"
                                               : "wait",
                           site, NULL);
    }
}

static char *describe_busy(const struct facts *facts, const struct position *position,
                           const char *site, size_t count)
{
    const struct rank_state *state = position->state;
    if (state->fate == FATE_STOPPED)
        return g_strdup_printf("%s stopped, as if by SIGSTOP or a debugger", to_be(facts, count));
    if (position->path == PROFILE_ROOT)
        return g_strdup_printf("%s at an unknown place", to_be(facts, count));
    g_autofree char *doing =
        state->sighting && state->sighting->path == position->path && !rank_state_has_failed(state)
            ? blocker_describe_rank(facts->job, state)
            : g_strconcat(position->is_running ? "running" : "blocked", site, NULL);
    return g_strjoin(" ", to_be(facts, count), doing, NULL);
}

/* What `count` ranks do that are as this one: "wait in barrier from main (train.py:12)". */
static char *describe_position(const struct facts *facts, const struct position *position,
                               enum transport_error error, size_t count, bool is_suspect)
{
    g_autofree char *site = describe_site(facts, position);
    switch (position->kind) {
    case POSITION_WAITING:
        return describe_wait(facts, site, error, count, is_suspect);
    case POSITION_BUSY:
        return describe_busy(facts, position, site, count);
    case POSITION_FINISHED:
        if (count == 1 && script_quit(facts->job, position->state))
            return script_describe_end(facts->job, position->state);
        return g_strdup(is_past(facts) ? "had finished"
                        : count == 1   ? "has finished"
                                       : "have finished");
    case POSITION_ACTIVE:
        return g_strdup_printf("%s still at work%s", to_be(facts, count), count == 1 ? site : "");
    default:
        return count == 1 ? activity_describe_ending(facts->job, position->state)
                          : g_strdup("had ended");
    }
}

static char *describe_group(const struct facts *facts, const struct position_group *group,
                            bool is_suspect)
{
    const struct positions *positions = facts->positions;
    bool is_rest = !is_suspect && positions->groups->len == 2 && group->count > 1 &&
                   2 * group->count > facts->count && facts_are_whole(facts);
    g_autofree char *who = positions->groups->len == 1 ? activity_name_all(facts)
                           : is_rest ? g_strdup_printf("the other %zu", group->count)
                                     : words_ranks(group->ranks);
    g_autofree char *deed =
        describe_position(facts, group->first, group->error, group->count, is_suspect);
    return g_strjoin(" ", who, deed, NULL);
}

/* The largest groups but `left_out`, which may be NULL. */
static char *describe_groups(const struct facts *facts, const struct position_group *left_out)
{
    GString *text = g_string_new(NULL);
    size_t told = 0, untold = 0;
    for (guint i = 0; i < facts->positions->groups->len; i++) {
        const struct position_group *group = position_group_at(facts, i);
        if (group == left_out)
            continue;
        if (told++ >= GROUPS_TOLD) {
            untold += group->count;
            continue;
        }
        g_autofree char *clause = describe_group(facts, group, false);
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", clause);
    }
    if (untold)
        g_string_append_printf(text, "; %zu more %s elsewhere", untold, to_be(facts, untold));
    return g_string_free(text, false);
}

static char *describe_without_suspect(const struct facts *facts, const struct finding *found)
{
    g_autofree char *groups = words_capital(describe_groups(facts, NULL));
    g_autofree char *missing = words_ranks(found->ranks);
    if (found->suspects->len)
        return g_strdup_printf("%s. There is no record of %s.", groups, missing);
    if (facts->positions->groups->len == 1)
        return g_strconcat(groups, ". Their stacks are alike, so no rank is suspected.", NULL);
    return g_strconcat(groups, ". None of these places stands out, so no rank is suspected.", NULL);
}

/* The rank that a mismatch strikes need not be the odd one. */
static void tell_mismatch_first(const struct facts *facts, struct finding *found)
{
    const struct position *error = facts->positions->first_error;
    if (!error || error->error != TRANSPORT_MISMATCH ||
        (found->suspects->len && finding_suspect(found, 0)->rank == error->state->rank))
        return;
    g_autofree char *cause = found->summary;
    found->summary =
        g_strdup_printf("Rank %" PRId32 " was sent a message of the wrong size. %s",
                        error->state->rank, cause ? cause : finding_suspect(found, 0)->reason);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct position_group *odd = found->subject;
    g_autofree char *others = describe_groups(facts, odd);
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *state = rule_suspect(facts, found, i);
        const struct position *position = state ? position_of(facts, state) : NULL;
        g_autofree char *deed = state
                                    ? describe_position(facts, position, position->error, 1, true)
                                    : g_strdup("has no record, and the others seem to wait for it");
        bool tells_all = i == 0 && odd && odd->count == 1;
        rule_reason(found, i, "%s%s%s.", deed, tells_all ? "; " : "", tells_all ? others : "");
    }
    if (!odd) {
        found->summary = describe_without_suspect(facts, found);
    } else if (odd->count > 1) {
        g_autofree char *clause = words_capital(describe_group(facts, odd, true));
        found->summary = g_strdup_printf("%s; %s.", clause, others);
    }
    tell_mismatch_first(facts, found);
}

const struct rule odd_stack_rule = {find, describe};
