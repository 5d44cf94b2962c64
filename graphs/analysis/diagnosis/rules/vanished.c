/* A rank left no ending. Either its heartbeat ended before the median rank's, or it was the largest
 * of those at 90% of a memory limit. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/resources.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct profile_header *first =
        &((const struct rank_state *)facts->vanished->pdata[0])->record->header;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    for (guint i = 0; i < facts->vanished->len; i++) {
        const struct rank_state *gone = facts->vanished->pdata[i];
        rule_blame_rank(found, gone);
        rankset_add(found->ranks, gone->rank);
    }
    finding_set(found, "resident_bytes", (int64_t)first->resident_bytes);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const char *when = facts->has_vanished_early ? " while the others still ran"
                                                 : ", and was the largest of those that did";
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *gone = rule_suspect(facts, found, i);
        g_autofree char *use = resources_describe_memory(facts->job, gone->record);
        if (failures_is_near_memory_limit(gone))
            rule_reason(found, i, "vanished%s. It was probably killed for want of memory: %s.",
                        when, use);
        else
            rule_reason(found, i, "vanished%s. It was probably sent SIGKILL.", when);
    }
}

const struct rule vanished_rule = {find, describe};
