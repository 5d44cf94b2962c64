/* The first collective on a communicator whose function, root, operation or size differs between
 * members. The minority is blamed. In a tie, the side whose calls are the other's shifted by one
 * comes first, or the one that broke the usual order of calls. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/absences.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/signatures.h"
#include "graphs/analysis/diagnosis/subgroups.h"

enum { MISMATCHES_NOTED = 3 };

static profile_path_id path_of(const struct mismatch *mismatch, const struct member *member)
{
    const struct record_collective *call = members_collective(member->view, mismatch->position);
    return call ? call->path : rank_state_place(member->state).path;
}

static struct finding *add(GPtrArray *findings, const struct mismatch *mismatch)
{
    struct finding *found = rule_found(findings, FINDING_PROVEN);
    found->subject = mismatch;
    found->path = path_of(mismatch, mismatch->odd->pdata[0]);
    for (guint i = 0; i < mismatch->odd->len; i++)
        rankset_add(found->ranks, ((const struct member *)mismatch->odd->pdata[i])->state->rank);
    finding_set(found, "position", (int64_t)mismatch->position);
    finding_set(found, "last_agreed", (int64_t)mismatch->last_agreed);
    return found;
}

/* Each of three or more passes another value at one place, so it is the place that is wrong. */
static bool do_all_differ(const struct mismatch *mismatch)
{
    const struct record_collective *usual =
        members_collective(mismatch->usual->view, mismatch->position);
    for (guint i = 0; i < mismatch->odd->len; i++)
        if (!usual || path_of(mismatch, mismatch->odd->pdata[i]) != usual->path ||
            !members_collective(((const struct member *)mismatch->odd->pdata[i])->view,
                                mismatch->position))
            return false;
    return mismatch->is_tie && mismatch->odd->len >= 2 &&
           rankset_count(mismatch->usual_ranks) == 1 &&
           mismatch->last_agreed + 1 == mismatch->position;
}

static void find(const struct facts *facts, GPtrArray *findings, bool ties)
{
    for (guint m = 0; m < facts->mismatches->len; m++) {
        const struct mismatch *mismatch = mismatch_at(facts, m);
        if (mismatch->is_outlived || mismatch->is_tie != ties)
            continue;
        struct finding *found = add(findings, mismatch);
        if (do_all_differ(mismatch)) {
            rankset_add_all(found->ranks, mismatch->usual_ranks);
            continue;
        }
        for (guint i = 0; i < mismatch->odd->len; i++) {
            const struct member *odd = mismatch->odd->pdata[i];
            rule_blame(found, odd->state->rank, path_of(mismatch, odd));
        }
        if (ties)
            rule_blame(found, mismatch->usual->state->rank, path_of(mismatch, mismatch->usual));
    }
}

static void find_minorities(const struct facts *facts, GPtrArray *findings)
{
    find(facts, findings, false);
}

static void find_ties(const struct facts *facts, GPtrArray *findings)
{
    find(facts, findings, true);
}

/* Those that did no harm: the job is well, or the members have agreed on their latest 16 calls. */
static void find_past(const struct facts *facts, GPtrArray *findings)
{
    bool is_well = facts->situation == JOB_SUCCEEDED || facts->outcome == OUTCOME_RUNNING;
    for (guint i = 0; i < facts->mismatches->len && findings->len < MISMATCHES_NOTED; i++)
        if (is_well || mismatch_at(facts, i)->is_outlived)
            add(findings, mismatch_at(facts, i));
}

/* The call, with what sets it apart from the other. */
static char *describe_call(const profile *job, const struct record_collective *call,
                           const struct record_collective *other, const char *type)
{
    GString *text = g_string_new(words_callee(job, call->path));
    if (words_callee(job, call->path) == words_callee(job, other->path)) {
        if (call->root != other->root)
            g_string_append_printf(text, " with root %" PRId32, call->root);
        else if (call->operation != other->operation)
            g_string_append_printf(text, " with %s", words_operation(call->operation));
        else
            g_string_append_printf(text, " with %" PRIu64 " bytes%s%s", call->agreed_bytes,
                                   type ? " of " : "", type ? type : "");
    }
    g_autofree char *site = words_in_own_code(job, call->path);
    return g_string_free(g_string_append(text, site), false);
}

static char *describe_member(const struct facts *facts, const struct mismatch *mismatch,
                             const struct member *odd)
{
    const profile *job = facts->job;
    const struct record_collective *own = members_collective(odd->view, mismatch->position);
    const struct record_collective *usual =
        members_collective(mismatch->usual->view, mismatch->position);
    g_autofree char *others = words_ranks(mismatch->usual_ranks);
    g_autofree char *communicator = words_communicator(job, odd->view);
    if (mismatch->last_agreed + 1 < mismatch->position || !own || !usual)
        return g_strdup_printf(
            "Rank %" PRId32 " made another call than %s somewhere from collective "
            "#%" PRIu64 " to #%" PRIu64 " on %s.",
            odd->state->rank, others, mismatch->last_agreed + 1, mismatch->position, communicator);
    g_autofree char *own_call =
        describe_call(job, own, usual, signature_name_at(odd, mismatch->position));
    g_autofree char *usual_call =
        describe_call(job, usual, own, signature_name_at(mismatch->usual, mismatch->position));
    return g_strdup_printf(
        "Rank %" PRId32 " called %s where %s called %s, as collective #%" PRIu64 " on %s.",
        odd->state->rank, own_call, others, usual_call, mismatch->position, communicator);
}

/* What may have led the first suspect there: a further sentence, or nothing. */
static char *describe_origin(const struct facts *facts, const struct mismatch *mismatch)
{
    const struct member *odd = mismatch->odd->pdata[0], *usual = mismatch->usual;
    const struct profile_communicator *meant = subgroups_find_meant(facts, odd, mismatch->position);
    if (!meant && !subgroups_find_callers(facts, usual, mismatch->position))
        meant = subgroups_find_callers(facts, odd, mismatch->position);
    if (meant) {
        g_autofree char *name = words_communicator(facts->job, meant);
        return g_strdup_printf(
            " Only the members of %s have made that call, so that communicator may be meant.",
            name);
    }
    const struct record_collective *theirs = members_collective(usual->view, mismatch->position);
    const struct record_collective *own = members_collective(odd->view, mismatch->position);
    if (!theirs || !own || theirs->path == own->path)
        return g_strdup("");
    g_autofree char *fork = absences_fork(facts->job, odd->state->rank, own->path, theirs->path);
    bool are_there = odd->view->common->entered == mismatch->position &&
                     usual->view->common->entered == mismatch->position;
    g_autofree char *turns =
        absences_compare(facts->job, theirs->path, odd->state->rank, usual->state->rank);
    return g_strconcat(fork, are_there ? turns : "", NULL);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct mismatch *mismatch = found->subject;
    if (!found->suspects->len) {
        g_autofree char *example = describe_member(facts, mismatch, mismatch->odd->pdata[0]);
        g_autofree char *named = words_ranks(found->ranks);
        found->summary = g_strdup_printf(
            "%s No two of %s agree there, though MPI requires all to: the argument depends on the "
            "rank.",
            example, named);
        return;
    }
    guint told = 0;
    /* Where the ids of two communicators collide, a rank is a member twice. */
    for (guint i = 0; i < mismatch->odd->len && told < found->suspects->len; i++) {
        const struct member *odd = mismatch->odd->pdata[i];
        if (odd->state->rank == finding_suspect(found, told)->rank)
            finding_suspect(found, told++)->reason = describe_member(facts, mismatch, odd);
    }
    g_autofree char *origin = describe_origin(facts, mismatch);
    g_autofree char *first = finding_suspect(found, 0)->reason;
    finding_suspect(found, 0)->reason = g_strconcat(first, origin, NULL);
    if (told < found->suspects->len)
        rule_reason(found, told,
                    "is on the other side of that mismatch, and no side has a majority.");
}

/* For a mismatch that has left the history, but not the sides of its line; else NULL. */
static char *describe_past_sizes(const profile *job, struct finding *found)
{
    const struct mismatch *mismatch = found->subject;
    const struct member *odd = mismatch->odd->pdata[0];
    struct size_clash clash = signatures_find_size_clash(job, odd, mismatch->usual);
    if (mismatch->last_agreed + 1 == mismatch->position || !clash.own ||
        clash.own->first > mismatch->position)
        return NULL;
    found->path = clash.own->path;
    g_autofree char *call = words_call(job, clash.own->path);
    g_autofree char *own = words_count(clash.own->bytes, "byte");
    g_autofree char *other = words_count(clash.other->bytes, "byte");
    g_autofree char *communicator = words_communicator(job, odd->view);
    return g_strdup_printf("Rank %" PRId32 " called %s with %s where rank %" PRId32
                           " gave %s, as collective #%" PRIu64 " on %s.",
                           odd->state->rank, call, own, mismatch->usual->state->rank, other,
                           clash.own->last, communicator);
}

static void describe_past(const struct facts *facts, struct finding *found)
{
    const struct mismatch *mismatch = found->subject;
    g_autofree char *text = describe_past_sizes(facts->job, found);
    if (!text)
        text = describe_member(facts, mismatch, mismatch->odd->pdata[0]);
    found->summary = g_strdup_printf("%.*s; MPI forbids this, though the job went on.",
                                     (int)strlen(text) - 1, text);
}

const struct rule mismatch_rule = {find_minorities, describe};
const struct rule tied_mismatch_rule = {find_ties, describe};
const struct rule past_mismatch_rule = {find_past, describe_past};
