/* A rank has finished without MPI, and others are in MPI_Init. That waits for every process of the
 * job, though on no communicator. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/scripts.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *end = facts->states + facts->count, *waiter = facts->states;
    while (waiter < end &&
           !(waiter->call && path_call_class(facts->job, waiter->call->path) == RECORD_CALL_INIT))
        waiter++;
    struct finding *found = NULL;
    for (const struct rank_state *state = facts->states; waiter < end && state < end; state++) {
        if (state->fate != FATE_FINISHED || rank_state_uses_mpi(state))
            continue;
        found = found ? found : rule_found(findings, FINDING_INFERRED);
        rankset_add(found->ranks, state->rank);
        rule_blame(found, state->rank, script_last_place(facts, state));
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *state = rule_suspect(facts, found, i);
        g_autofree char *end = script_quit(facts->job, state)
                                   ? script_describe_end(facts->job, state)
                                   : activity_describe(facts, state);
        rule_reason(found, i, "%s. It never called MPI_Init, which waits for all ranks.", end);
    }
}

const struct rule init_skipped_rule = {find, describe};
