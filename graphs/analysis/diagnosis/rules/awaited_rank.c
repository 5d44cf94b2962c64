/* A chain of waits ends at a rank that waits for no other. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/stalls.h"

static size_t count_waiters(const struct facts *facts, const GArray *knot)
{
    g_autofree uint32_t *distances = knots_distances(facts->graph, knot);
    size_t count = 0;
    for (size_t i = 0; i < facts->count; i++)
        count += distances[i] != 0 && distances[i] != UINT32_MAX;
    return count;
}

static void find(const struct facts *facts, GPtrArray *findings, enum stall_kind kind)
{
    for (guint i = 0; i < facts->stalls->len; i++) {
        const struct stall *stall = stall_at(facts, i);
        if (stall->kind != kind)
            continue;
        /* It waits in turn, and the records do not show for whom. */
        if (kind == STALL_LIBRARY && rank_state_needs_peer(facts->job, &facts->states[stall->node]))
            continue;
        /* In MPI, it may wait for something that is not on record. */
        struct finding *found =
            rule_found(findings, kind == STALL_RANK ? FINDING_PROVEN : FINDING_INFERRED);
        rule_blame_rank(found, &facts->states[stall->node]);
        finding_set(found, "waiters", (int64_t)count_waiters(facts, stall->knot));
        finding_set(found, "waited_ns", (int64_t)stall->waited_ns);
    }
}

static void find_outside(const struct facts *facts, GPtrArray *findings)
{
    find(facts, findings, STALL_RANK);
}

static void find_inside(const struct facts *facts, GPtrArray *findings)
{
    find(facts, findings, STALL_LIBRARY);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct rank_state *state = rule_suspect(facts, found, 0);
    g_autofree char *activity = activity_describe(facts, state);
    g_autofree char *duration =
        activity_describe_duration(facts, (uint64_t)finding_get(found, "waited_ns"));
    size_t waiters = (size_t)finding_get(found, "waiters");
    const char *verb = !facts->has_live_ranks ? "had" : waiters == 1 ? "has" : "have";
    /* It may be slow, and yet make progress with others. */
    bool is_active =
        state->idle_ns < STALL_NS / 2 &&
        (state->fate == FATE_ALIVE || state->fate == FATE_GONE || state->fate == FATE_TERMINATED);
    rule_reason(found, 0, "%s%s %zu rank%s %s waited for it for up to %s.",
                is_active ? "still made progress when last seen" : activity,
                is_active ? ", but" : ";", waiters, words_plural(waiters), verb, duration);
}

const struct rule awaited_rank_rule = {find_outside, describe};
const struct rule awaited_in_mpi_rule = {find_inside, describe};
