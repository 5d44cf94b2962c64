/* Where the first NaN and the first infinity came from, by the fingerprints or else by the small
 * reductions. Programs also send infinities on purpose, so a NaN is told even if one came before
 * it. The ranks that made them are suspects only by fingerprints, in a job that finished. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <math.h>

#include "graphs/analysis/diagnosis/first_nan.h"
#include "graphs/analysis/diagnosis/loops.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/non_finite.h"

struct details {
    struct first_nan reduced;    /* without its givers; has no state if there are `origins` */
    bool was_given;              /* to that reduction */
    struct non_finite noted;     /* the first of the other kind, which has a finding of its own */
    struct non_finite origins[]; /* the one that it tells of, and then that of each suspect */
};

/* Whether the finding of an endless loop names this call as the first with such a number. */
static bool is_told_by_loop(const struct facts *facts, profile_path_id path)
{
    const struct loop *loop = facts->loop;
    return loop && loop->has_culprits && loop->test.holdouts.kind == HOLDOUT_BAD &&
           facts->situation & (JOB_RUNNING | JOB_STUCK) &&
           holdouts_at(&loop->test.holdouts, 0)->reduction->path == path;
}

/* ---- By fingerprints ---- */

static void blame_makers(struct finding *found, const GArray *list)
{
    struct details *kept = found->details;
    for (guint i = 0; i < list->len; i++) {
        const struct non_finite *origin = &g_array_index(list, struct non_finite, i);
        if (!kept->noted.print && origin->is_nan != kept->origins[0].is_nan)
            kept->noted = *origin;
        if (fingerprint_is_received(origin->print) || rankset_contains(found->ranks, origin->rank))
            continue;
        finding_blame(found, origin->rank, origin->print->path);
        kept->origins[found->suspects->len] = *origin;
    }
}

static void find_sent(const struct facts *facts, const GArray *list, GPtrArray *findings)
{
    bool is_told[2] = {false, false};
    for (guint i = 0; i < list->len; i++) {
        const struct non_finite *origin = &g_array_index(list, struct non_finite, i);
        bool was_told = is_told[origin->is_nan];
        is_told[origin->is_nan] = true;
        if (was_told || is_told_by_loop(facts, origin->print->path))
            continue;
        struct finding *found = rule_found(findings, FINDING_INFERRED);
        struct details *kept = found->details =
            g_malloc0(sizeof *kept + (1 + list->len) * sizeof *origin);
        kept->origins[0] = *origin;
        found->path = origin->print->path;
        if (i > 0 || facts->outcome != OUTCOME_FINISHED)
            found->role = FINDING_NOTE;
        else
            blame_makers(found, list);
        rankset_add(found->ranks, origin->rank);
    }
}

/* Only one of each kind is called the first. */
static char *give_reason(const profile *job, const struct details *kept,
                         const struct non_finite *origin)
{
    if (origin->print == kept->origins[0].print)
        return non_finite_reason(job, origin);
    const char *kind = origin->is_nan ? "a NaN" : "an infinity";
    if (origin->print == kept->noted.print)
        return g_strdup_printf("Rank %d made %s of its own.", origin->rank, kind);
    g_autofree char *what = fingerprint_describe_site(job, origin->print);
    return g_strdup_printf("Rank %d made %s of its own, for its %s.", origin->rank, kind, what);
}

/* ---- By small reductions ---- */

/* Healthy programs reduce NaNs too, so it is only a note; and an infinity is one only in a job that
 * went wrong. */
static void find_reduced(const struct facts *facts, GPtrArray *findings)
{
    struct first_nan *first = first_nan_find(facts);
    if (first && !is_told_by_loop(facts, first->reduction->path) &&
        (isnan(first->reduction->bad_number) ||
         !(facts->situation & (JOB_SUCCEEDED | JOB_RUNNING)))) {
        struct finding *found = rule_found(findings, FINDING_INFERRED);
        struct details *kept = found->details = g_new0(struct details, 1);
        kept->reduced = (struct first_nan){.state = first->state, .reduction = first->reduction};
        kept->was_given = rankset_count(first->givers) > 0;
        found->role = FINDING_NOTE;
        found->path = first->reduction->path;
        found->since_ns = first->since_ns;
        rankset_add_all(found->ranks, first->givers);
        rankset_add(found->ranks, first->state->rank);
        finding_set(found, "position", (int64_t)first->reduction->bad_position);
    }
    first_nan_free(first);
}

static char *describe_reduced(const profile *job, const struct finding *found)
{
    const struct details *kept = found->details;
    const struct record_reduction *reduction = kept->reduced.reduction;
    g_autofree char *ranks = words_ranks(found->ranks);
    g_autofree char *call = words_call(job, found->path);
    g_autofree char *when = words_amount(RECORD_UNIT_DURATION, found->since_ns);
    g_autofree char *communicator =
        words_communicator(job, members_view(kept->reduced.state, reduction->communicator));
    return g_strdup_printf(
        "First %s in a small reduction: %s %s %s, #%" PRIu64 " on %s, %s into the run.%s",
        isnan(reduction->bad_number) ? "NaN" : "infinity", ranks,
        kept->was_given ? "gave one to" : "got one from", call, reduction->bad_position,
        communicator, when, kept->was_given ? "" : " No rank was seen to give one.");
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GArray) sent = non_finite_find(facts->job, NULL);
    if (sent->len)
        find_sent(facts, sent, findings);
    else
        find_reduced(facts, findings);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct details *kept = found->details;
    found->summary = kept->reduced.state ? describe_reduced(facts->job, found)
                                         : non_finite_reason(facts->job, kept->origins);
    for (guint i = 0; i < found->suspects->len; i++)
        finding_suspect(found, i)->reason = give_reason(facts->job, kept, &kept->origins[i + 1]);
}

const struct rule non_finite_rule = {find, describe};
