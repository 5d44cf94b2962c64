/* Ranks crashed, aborted or exited without MPI_Finalize. Those that did so alike, one after the
 * other, make one finding. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/failures.h"

static bool have_failed_alike(const struct rank_state *a, const struct rank_state *b)
{
    const struct record_ending *one = &a->record->header.ending;
    const struct record_ending *other = &b->record->header.ending;
    return one->kind == other->kind && one->code == other->code && one->path == other->path;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *first = failures_first(facts);
    struct finding *found = NULL;
    for (guint i = 0; i < MIN(facts->failures->len, SUSPECT_LIMIT); i++) {
        const struct rank_state *failed = facts->failures->pdata[i];
        const struct record_ending *ending = &failed->record->header.ending;
        /* The others' fatal errors say only that the first rank is gone. */
        if (ending->kind == RECORD_ENDING_MPI_ERROR && !have_failed_alike(first, failed))
            continue;
        if (!found || !have_failed_alike(found->subject, failed)) {
            found = rule_found(findings, FINDING_PROVEN);
            found->subject = failed;
            finding_set(found, ending->kind == RECORD_ENDING_SIGNAL ? "signal" : "code",
                        ending->code);
        }
        rule_blame(found, failed->rank,
                   ending->path ? ending->path : rank_state_place(failed).path);
    }
    found = findings->pdata[0];
    for (size_t i = 0; facts->failures->len > 1 && i < facts->count; i++)
        if (have_failed_alike(first, &facts->states[i]))
            rankset_add(found->ranks, facts->states[i].rank);
}

static bool spans_hosts(const struct facts *facts)
{
    const char *host = failures_first(facts)->record->header.host;
    for (size_t i = 0; i < facts->count; i++)
        if (rank_state_has_failed(&facts->states[i]) &&
            !g_str_equal(facts->states[i].record->header.host, host))
            return true;
    return false;
}

static void describe(const struct facts *facts, struct finding *found)
{
    for (guint i = 0; i < found->suspects->len; i++) {
        const struct rank_state *failed = rule_suspect(facts, found, i);
        g_autofree char *ending = activity_describe_ending(facts->job, failed);
        g_autofree char *ranks = words_ranks(found->ranks);
        rule_reason(found, i, "%s.", ending);
        if (i == 0 && rankset_count(found->ranks) > 1)
            found->summary = g_strdup_printf("Each of %s %s; rank %" PRId32 " was the first.",
                                             ranks, ending, failed->rank);
    }
    if (found->subject == failures_first(facts) && spans_hosts(facts))
        found->caveat = g_strdup(
            "Ranks on several hosts failed, and their order rests on those hosts' clocks.");
}

const struct rule failure_rule = {find, describe};
