/* One rank has gone on to a collective, and several other members wait for it to send or to
 * receive. Had one of them left out the collective, or it a single send, only one would. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/absences.h"
#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/analysis/diagnosis/waits.h"

enum { LEAST_WAITERS = 2 };

/* The only rank that is in a collective that it alone has entered; NULL otherwise. */
static const struct rank_state *find_deserter(const struct facts *facts)
{
    const struct rank_state *found = NULL;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        if (!state->call || !state->call->arguments.position)
            continue;
        if (found)
            return NULL;
        found = state;
    }
    return found;
}

static bool is_in_habit(const struct profile_metric *calls, const struct rank_state *state)
{
    enum { OFTEN = 4 };
    return profile_series_value(profile_find_series(calls, state->call->path, PROFILE_ROOT),
                                state->rank) >= OFTEN;
}

/* Whether the rank has left the beaten path: no rank has made its call before, and all others wait
 * at one place, or where they have often been. */
static bool has_strayed(const struct facts *facts, const struct rank_state *deserter,
                        profile_path_id path)
{
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    const struct profile_series *series =
        calls ? profile_find_series(calls, deserter->call->path, PROFILE_ROOT) : NULL;
    for (const struct rank_state *state = facts->states;
         series && state < facts->states + facts->count; state++)
        if (profile_series_value(series, state->rank) != (state == deserter) ||
            (state != deserter &&
             (!state->call || (state->call->path != path && !is_in_habit(calls, state)))))
            return false;
    return series && facts->count > LEAST_WAITERS;
}

static bool is_unanswered(const struct edge *edge)
{
    return edge->kind == EDGE_RECEIVE ? edge->supply == SUPPLY_NONE
                                      : edge->kind == EDGE_SEND && edge->is_certain;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *deserter = find_deserter(facts);
    g_autoptr(rankset) waiters = rankset_new();
    profile_path_id path = PROFILE_ROOT;
    for (uint32_t i = 0; deserter && i < facts->count; i++) {
        const struct node *node = waits_node(facts->graph, i);
        bool is_member = members_view(&facts->states[i], deserter->call->arguments.communicator);
        for (guint e = 0; is_member && e < node->edges->len; e++) {
            const struct edge *edge = waits_edge(node, e);
            if (is_unanswered(edge) && edge->to == deserter - facts->states &&
                (!path || path == facts->states[i].call->path)) {
                path = facts->states[i].call->path;
                rankset_add(waiters, facts->states[i].rank);
            }
        }
    }
    if (rankset_count(waiters) < LEAST_WAITERS && !(path && has_strayed(facts, deserter, path)))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    rule_blame(found, deserter->rank,
               script_has_ended(facts->job, deserter) ? script_last_place(facts, deserter)
                                                      : deserter->call->path);
    rankset_add_all(found->ranks, waiters);
    found->path = path;
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autoptr(rankset) deserter = rankset_new();
    rankset_add(deserter, finding_suspect(found, 0)->rank);
    g_autoptr(rankset) waiters = rankset_difference(found->ranks, deserter);
    g_autofree char *named = words_ranks(waiters);
    g_autofree char *wait = words_call(facts->job, found->path);
    const struct rank_state *state = rule_suspect(facts, found, 0);
    g_autofree char *call = words_call(facts->job, state->call->path);
    g_autofree char *deed = script_has_ended(facts->job, state)
                                ? script_describe_end(facts->job, state)
                                : g_strconcat("gone on to ", call, NULL);
    g_autofree char *fork = absences_fork(facts->job, state->rank, state->call->path, found->path);
    rule_reason(found, 0,
                "seems to have skipped an exchange: it has %s, while %s %s for it in %s.%s", deed,
                named, words_verb(waiters, "waits", "wait"), wait, fork);
}

const struct rule deserter_rule = {find, describe};
