/* The first NaN in a small reduction, where no fingerprints tell more. Healthy programs reduce
 * NaNs too, so it is only a note; and an infinity is one only in a job that went wrong. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <math.h>

#include "graphs/analysis/diagnosis/first_nan.h"
#include "graphs/analysis/diagnosis/loops.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct first_nan *first = facts->first_nan;
    const struct loop *loop = facts->loop;
    bool is_told = loop && loop->odds == LOOP_SURE && loop->test.holdouts.kind == HOLDOUT_BAD &&
                   facts->situation & (JOB_RUNNING | JOB_STUCK);
    if (!first || is_told || first->state->record->fingerprints.non_finite_count ||
        (!isnan(first->reduction->bad_number) && facts->situation & (JOB_SUCCEEDED | JOB_RUNNING)))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->path = first->reduction->path;
    found->since_ns = first->since_ns;
    rankset_add_all(found->ranks, first->givers);
    rankset_add(found->ranks, first->state->rank);
    finding_set(found, "position", (int64_t)first->reduction->bad_position);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct first_nan *first = facts->first_nan;
    const struct record_reduction *reduction = first->reduction;
    bool is_given = rankset_count(first->givers) > 0;
    g_autofree char *ranks = words_ranks(found->ranks);
    g_autofree char *call = words_call(facts->job, found->path);
    g_autofree char *when = words_amount(RECORD_UNIT_DURATION, found->since_ns);
    g_autofree char *communicator =
        words_communicator(facts->job, members_view(first->state, reduction->communicator));
    found->summary = g_strdup_printf(
        "First %s in a small reduction: %s %s %s, #%" PRIu64 " on %s, %s into the run.%s",
        isnan(reduction->bad_number) ? "NaN" : "infinity", ranks,
        is_given ? "gave one to" : "got one from", call, reduction->bad_position, communicator,
        when, is_given ? "" : " No rank was seen to give one.");
}

const struct rule reduced_nan_rule = {find, describe};
