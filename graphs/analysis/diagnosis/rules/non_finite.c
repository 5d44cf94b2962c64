/* Where the first NaN and the first infinity were sent, in a run with fingerprints. Programs also
 * send infinities on purpose, so a NaN is told even if one came before it. The ranks that made them
 * are suspects only in a job that finished. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/non_finite.h"

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GArray) list = non_finite_find(facts->job, NULL);
    const struct non_finite *origins = (const void *)list->data;
    for (guint i = 0; i < list->len && findings->len < 2; i++) {
        if (i > 0 && origins[i].is_nan == origins[0].is_nan)
            continue;
        struct finding *found = rule_found(findings, FINDING_INFERRED);
        /* The origin that it tells of, and then that of each suspect. */
        struct non_finite *kept = found->details = g_new(struct non_finite, 1 + list->len);
        *kept = origins[i];
        found->path = kept->print->path;
        if (i > 0 || facts->outcome != OUTCOME_FINISHED)
            found->role = FINDING_NOTE;
        for (guint s = 0; found->role != FINDING_NOTE && s < list->len; s++) {
            if (fingerprint_is_received(origins[s].print) ||
                rankset_contains(found->ranks, origins[s].rank))
                continue;
            finding_blame(found, origins[s].rank, origins[s].print->path);
            kept[found->suspects->len] = origins[s];
        }
        rankset_add(found->ranks, kept->rank);
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct non_finite *kept = found->details;
    found->summary = non_finite_reason(facts->job, kept);
    for (guint i = 0; i < found->suspects->len; i++)
        finding_suspect(found, i)->reason = non_finite_reason(facts->job, &kept[i + 1]);
}

const struct rule non_finite_rule = {find, describe};
