/* A chain of waits ends among the ranks that have no readable record. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/stalls.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    bool is_awaited = false;
    for (guint i = 0; i < facts->stalls->len; i++)
        is_awaited |= stall_at(facts, i)->kind == STALL_UNRECORDED;
    g_autoptr(rankset) absent = rankset_copy(profile_missing_ranks(facts->job));
    rankset_add_all(absent, profile_damaged_ranks(facts->job));
    if (!is_awaited || !rankset_count(absent))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    rankset_add_all(found->ranks, absent);
    for (int rank = -1; (rank = rankset_next(absent, rank)) >= 0;)
        if (!rule_blame(found, rank, PROFILE_ROOT))
            return;
}

static void describe(const struct facts *facts, struct finding *found)
{
    (void)facts;
    g_autofree char *named = words_ranks(found->ranks);
    if (rankset_count(found->ranks) > 1)
        found->summary = g_strdup_printf(
            "The others wait for one or more of %s, which have no readable record.", named);
    for (guint i = 0; i < found->suspects->len; i++)
        rule_reason(found, i, "has no readable record, and others seem to wait for it.");
}

const struct rule unrecorded_rule = {find, describe};
