/* One record was picked out of a larger job, so whom it waits for is not to be blamed. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    if (facts->count > 1 || facts_are_whole(facts) ||
        rankset_count(profile_missing_ranks(facts->job)) ||
        rankset_count(profile_damaged_ranks(facts->job)))
        return;
    struct finding *found = rule_found(findings, FINDING_PROVEN);
    rankset_add(found->ranks, facts->states->rank);
    found->path = rank_state_place(facts->states).path;
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *activity = activity_describe(facts, facts->states);
    found->summary =
        g_strdup_printf("Rank %" PRId32 " %s. One record does not show which rank is at fault.",
                        facts->states->rank, activity);
}

const struct rule single_record_rule = {find, describe};
