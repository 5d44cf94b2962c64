/* Some ranks of a cycle of waits only poll, which proves no deadlock. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/stalls.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct finding *found = NULL;
    for (guint s = 0; !found && s < facts->stalls->len; s++) {
        const struct stall *stall = stall_at(facts, s);
        for (guint i = 0; stall->kind == STALL_CYCLE && i < stall->knot->len; i++) {
            uint32_t node = g_array_index(stall->knot, uint32_t, i);
            if (node >= facts->count || !facts->states[node].call->failed_poll)
                continue;
            found = found ? found : rule_found(findings, FINDING_INFERRED);
            rankset_add(found->ranks, facts->states[node].rank);
        }
    }
    if (found) {
        const struct rank_state *first = facts_find(facts, rankset_first(found->ranks));
        found->subject = first;
        found->path = first->call->path;
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct rank_state *first = found->subject;
    g_autofree char *named = words_capital(words_ranks(found->ranks));
    g_autofree char *call = words_call(facts->job, found->path);
    g_autofree char *which = rankset_count(found->ranks) > 1
                                 ? g_strdup_printf(", rank %" PRId32, first->rank)
                                 : g_strdup("");
    found->summary =
        g_strdup_printf("%s polled without success%s in %s. A loop that polls may do work of its "
                        "own and end by itself, so this is no proof of a deadlock.",
                        named, which, call);
    found->caveat = g_strdup(found->summary);
}

const struct rule polling_rule = {find, describe};
