/* All members have entered a collective, and some are still inside. If most have left, those inside
 * are suspects, and otherwise those that have left. If none has, only one that came from a line of
 * its own is. A call that joins
 * two groups also waits for the other one, which the waits do not lead to if it is of another
 * job or the record has no joins. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/joins.h"
#include "graphs/analysis/diagnosis/stalls.h"
#include "graphs/analysis/diagnosis/unknowns.h"

static bool is_within(const struct facts *facts, const struct rank_state *state,
                      uint32_t collective)
{
    const struct node *node = waits_node(facts->graph, (uint32_t)(state - facts->states));
    for (guint e = 0; e < node->edges->len; e++)
        if (waits_edge(node, e)->to == collective)
            return true;
    return false;
}

static bool joins_groups(const profile *job, profile_path_id path)
{
    static const char *const functions[] = {"MPI_Intercomm_create",    "MPI_Comm_accept",
                                            "MPI_Comm_connect",        "MPI_Comm_spawn",
                                            "MPI_Comm_spawn_multiple", NULL};
    return g_strv_contains(functions, words_callee(job, path));
}

/* The ranks outside the finding's group that are in the same function. */
static rankset *find_counterparts(const struct facts *facts, const struct finding *found)
{
    rankset *ranks = rankset_new();
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        if (state->call && !rankset_contains(found->ranks, state->rank) &&
            words_callee(facts->job, state->call->path) == words_callee(facts->job, found->path))
            rankset_add(ranks, state->rank);
    }
    return ranks;
}

/* Unless another group has come, it is likely among the ranks that are outside MPI. */
static void blame_absent_group(const struct facts *facts, struct finding *found)
{
    g_autoptr(rankset) counterparts = find_counterparts(facts, found);
    if (rankset_count(counterparts) ||
        !g_str_equal(words_callee(facts->job, found->path), "MPI_Intercomm_create"))
        return;
    for (size_t i = 0; i < facts->count; i++)
        if (!facts->states[i].call && !rankset_contains(found->ranks, facts->states[i].rank))
            rule_blame_rank(found, &facts->states[i]);
}

struct sides {
    uint32_t node;
    const struct profile_communicator *view;
    const struct members *members;
    bool are_few_inside;
    const struct record_join *join; /* may be NULL */
};

static profile_path_id line_of(const profile *job, const struct rank_state *state)
{
    profile_path_id own = words_own_place(job, state->call->path).path;
    return own && profile_path_at(job, own)->frame->line ? own : PROFILE_ROOT;
}

/* The one member that has come from a line of its own, for the first time. That is legal, and usual
 * for a root, but here the job has gone wrong. */
static const struct rank_state *find_stranger(const profile *job, const struct members *members)
{
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    if (!calls || members->list->len < 3)
        return NULL;
    profile_path_id first = line_of(job, members_at(members, 0)->state);
    profile_path_id usual = first == line_of(job, members_at(members, 1)->state)
                                ? first
                                : line_of(job, members_at(members, 2)->state);
    const struct rank_state *stranger = NULL;
    for (size_t i = 0; i < members->list->len; i++) {
        const struct rank_state *state = members_at(members, i)->state;
        if (line_of(job, state) == usual)
            continue;
        if (stranger || !usual || !line_of(job, state) ||
            state->call->arguments.destination != RECORD_NOBODY ||
            profile_series_value(profile_find_series(calls, state->call->path, PROFILE_ROOT),
                                 state->rank) != 1)
            return NULL;
        stranger = state;
    }
    return stranger;
}

static bool are_all_in_calls(const struct members *members)
{
    for (size_t i = 0; i < members->list->len; i++)
        if (!members_at(members, i)->state->call)
            return false;
    return true;
}

static void examine(const struct facts *facts, const struct stall *stall, GPtrArray *findings)
{
    const struct node *node = waits_node(facts->graph, stall->node);
    const struct members *members = members_find(facts->communicators, node->communicator);
    const struct rank_state *first = NULL;
    size_t inside = 0;
    for (size_t i = members ? members->list->len : 0; i-- > 0;)
        if (is_within(facts, members_at(members, i)->state, stall->node)) {
            first = members_at(members, i)->state;
            inside++;
        }
    if (!first)
        return;
    size_t returned = members->list->len - inside;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    struct sides *sides = found->details = g_new(struct sides, 1);
    *sides = (struct sides){stall->node, members_view(first, node->communicator), members,
                            inside < returned, joins_of(first)};
    found->path = first->call->path;
    bool is_joining = joins_groups(facts->job, found->path);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct rank_state *state = members_at(members, i)->state;
        if (!is_joining && is_within(facts, state, stall->node) == sides->are_few_inside)
            rule_blame_rank(found, state);
        rankset_add(found->ranks, state->rank);
    }
    if (is_joining && !sides->join)
        blame_absent_group(facts, found);
    const struct rank_state *stranger = !is_joining && !returned && are_all_in_calls(members)
                                            ? find_stranger(facts->job, members)
                                            : NULL;
    if (stranger) {
        rule_blame_rank(found, stranger);
        found->path = members_at(members, stranger == first)->state->call->path;
    }
    finding_set(found, "position", (int64_t)node->position);
    finding_set(found, "inside", (int64_t)inside);
    finding_set(found, "returned", (int64_t)returned);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    for (guint i = 0; i < facts->stalls->len; i++)
        if (stall_at(facts, i)->kind == STALL_COLLECTIVE)
            examine(facts, stall_at(facts, i), findings);
}

static void describe_joining(const struct facts *facts, struct finding *found)
{
    g_autofree char *call = words_call(facts->job, found->path);
    for (guint i = 0; i < found->suspects->len; i++) {
        g_autofree char *activity = activity_describe(facts, rule_suspect(facts, found, i));
        rule_reason(found, i, "seems to be of the group that others wait for in %s. It %s.", call,
                    activity);
    }
    if (found->suspects->len)
        return;
    g_autoptr(rankset) counterparts = find_counterparts(facts, found);
    g_autofree char *named = words_capital(words_ranks(found->ranks)),
                    *others = words_ranks(counterparts);
    const struct record_join *join = ((const struct sides *)found->details)->join;
    g_autofree char *rest = join && join->kind == RECORD_JOIN_ACCEPT
                                ? g_strdup(". No rank of this job is connecting to that port")
                            : join && join->kind == RECORD_JOIN_CONNECT
                                ? g_strdup(". No rank of this job is accepting on that port")
                            : !join && rankset_count(counterparts)
                                ? g_strdup_printf(", and so %s %s. The records do not show their "
                                                  "tags, leaders or ports: check that those agree",
                                                  words_verb(counterparts, "does", "do"), others)
                                : g_strdup(". The records do not show which");
    found->summary = g_strdup_printf("%s %s for another group in %s%s.", named,
                                     words_verb(found->ranks, "waits", "wait"), call, rest);
}

static void describe(const struct facts *facts, struct finding *found)
{
    if (joins_groups(facts->job, found->path)) {
        describe_joining(facts, found);
        return;
    }
    g_autofree char *unknown = unknowns_describe(facts, found->ranks);
    const struct sides *sides = found->details;
    uint64_t position = (uint64_t)finding_get(found, "position");
    g_autofree char *call = words_call(facts->job, found->path);
    g_autofree char *name = words_communicator(facts->job, sides->view);
    if (!found->suspects->len) {
        found->summary = g_strdup_printf(
            "All members entered %s, collective #%" PRIu64 " on %s, and none has left. %s", call,
            position, name,
            unknown ? unknown : "Look at the network, the MPI library or the file system.");
        return;
    }
    if (!finding_get(found, "returned")) {
        g_autofree char *own = words_call(facts->job, finding_suspect(found, 0)->path);
        g_autofree char *usual = words_own_code(facts->job, found->path);
        rule_reason(found, 0,
                    "alone came to collective #%" PRIu64 " on %s by %s; the others came from %s. "
                    "None has left it, so the two calls may not be meant for each other.",
                    position, name, own, usual);
        found->caveat = g_strdup(
            unknown ? unknown
                    : "If they are, look at the network, the MPI library or the file system.");
        return;
    }
    g_autoptr(rankset) rest = rankset_new();
    for (size_t i = 0; i < sides->members->list->len; i++) {
        const struct rank_state *state = members_at(sides->members, i)->state;
        if (is_within(facts, state, sides->node) != sides->are_few_inside)
            rankset_add(rest, state->rank);
    }
    g_autofree char *others = words_ranks(rest);
    for (guint i = 0; i < found->suspects->len; i++)
        rule_reason(
            found, i, "%s %s, collective #%" PRIu64 " on %s, which all members entered and %s %s.",
            sides->are_few_inside ? "is still in" : "has returned from", call, position, name,
            others,
            sides->are_few_inside ? words_verb(rest, "has left", "have left") : "cannot finish");
    found->caveat =
        g_strdup(unknown ? unknown
                         : "Some member's part in that collective seems to be lost inside MPI or "
                           "the network; the records do not prove whose.");
}

const struct rule open_collective_rule = {find, describe};
