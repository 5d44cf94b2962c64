/* In a deadlock, the members of a smaller communicator wait in a collective on a wider one, in code
 * that the rest have never run. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/subgroups.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        const struct record_call *call = state->call;
        if (!call || !call->arguments.position ||
            !g_hash_table_add(tried, GUINT_TO_POINTER(call->path)))
            continue;
        struct member member = {state, members_view(state, call->arguments.communicator)};
        const struct profile_communicator *meant =
            member.view ? subgroups_find_meant(facts, &member, call->arguments.position) : NULL;
        if (!meant)
            continue;
        struct finding *found = rule_found(findings, FINDING_INFERRED);
        found->subject = meant;
        rule_blame(found, state->rank, call->path);
        const struct members *inner = members_find(facts->communicators, meant->common->id);
        for (size_t i = 0; i < inner->list->len; i++) {
            /* A root or a leaf may have gone on. */
            const struct rank_state *waiter = members_at(inner, i)->state;
            if (!waiter->call || waiter->call->path != call->path)
                continue;
            rule_blame(found, waiter->rank, call->path);
            rankset_add(found->ranks, waiter->rank);
        }
        found->details = g_memdup2(&member, sizeof member);
        return;
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *call = words_call(facts->job, finding_suspect(found, 0)->path);
    g_autofree char *used = words_communicator(facts->job, ((struct member *)found->details)->view);
    g_autofree char *meant = words_communicator(facts->job, found->subject);
    for (guint i = 0; i < found->suspects->len; i++)
        rule_reason(found, i,
                    "waits in %s on %s, in code that only the members of %s run: that one seems "
                    "to be meant.",
                    call, used, meant);
}

const struct rule wide_collective_rule = {find, describe};
