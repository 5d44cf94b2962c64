/* The job hangs, and no rank is waited for. Those outside MPI are suspects, unless all of several
 * are. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/activity.h"

static bool is_outside(const struct rank_state *state)
{
    return !state->call && state->fate != FATE_FINISHED;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    if (facts->outcome != OUTCOME_HUNG)
        return;
    size_t outside = 0;
    for (size_t i = 0; i < facts->count; i++)
        outside += is_outside(&facts->states[i]);
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        if (is_outside(state) && outside < MAX(facts->count, 2))
            rule_blame_rank(found, state);
        if (is_outside(state) || !outside)
            rankset_add(found->ranks, state->rank);
    }
    finding_set(found, "outside_mpi", (int64_t)outside);
}

static void describe(const struct facts *facts, struct finding *found)
{
    bool is_whole = facts_are_whole(facts);
    if (!finding_get(found, "outside_mpi"))
        found->summary =
            g_strdup(is_whole ? "Every rank is in an MPI call, and the records do not show what "
                                "for. Look at the network, the MPI library or the file system."
                              : "Every recorded rank is in an MPI call. The cause may lie with a "
                                "rank that has no readable record.");
    else if (!found->suspects->len)
        found->summary = g_strdup_printf("Every %srank is outside MPI, so none waits for another.",
                                         is_whole ? "" : "recorded ");
    for (guint i = 0; i < found->suspects->len; i++) {
        g_autofree char *activity = activity_describe(facts, rule_suspect(facts, found, i));
        rule_reason(found, i, "%s.", activity);
    }
}

const struct rule no_wait_rule = {find, describe};
