/* Every rank that has not finished is stopped, so their waits mean nothing. */
#include "graphs/analysis/diagnosis/rules.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct finding *found = facts->is_all_stopped ? rule_found(findings, FINDING_INFERRED) : NULL;
    for (size_t i = 0; found && i < facts->count; i++)
        if (facts->states[i].fate != FATE_FINISHED)
            rankset_add(found->ranks, facts->states[i].rank);
}

static void describe(const struct facts *facts, struct finding *found)
{
    found->summary =
        g_strdup_printf("No rank %s a heartbeat, as if all were stopped by SIGSTOP or a debugger.",
                        facts->has_live_ranks ? "has" : "had");
}

const struct rule all_stopped_rule = {find, describe};
