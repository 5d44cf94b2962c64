/* All ranks of one host vanished, at least two, and no other; and not for want of memory. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/failures.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *first = facts->vanished->pdata[0];
    g_autoptr(rankset) of_host = rankset_new();
    g_autoptr(rankset) vanished = rankset_new();
    for (size_t i = 0; i < facts->count; i++)
        if (g_str_equal(facts->states[i].record->header.host, first->record->header.host))
            rankset_add(of_host, facts->states[i].rank);
    for (guint i = 0; i < facts->vanished->len; i++)
        rankset_add(vanished, ((const struct rank_state *)facts->vanished->pdata[i])->rank);
    if (facts->vanished->len > 1 && rankset_equal(of_host, vanished) &&
        !failures_is_near_memory_limit(first))
        rankset_add_all(rule_found(findings, FINDING_INFERRED)->ranks, vanished);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct rank_state *first = facts->vanished->pdata[0];
    g_autofree char *named = words_ranks(found->ranks);
    found->summary = g_strdup_printf(
        "Host %s went silent, and with it %s; it has probably failed or lost its network.",
        first->record->header.host, named);
}

const struct rule silent_host_rule = {find, describe};
