/* A collective on an intercommunicator is stuck, and its members disagree on the root. That one
 * must pass MPI_ROOT, the rest of its group MPI_PROC_NULL, and the other group its rank. The root
 * is taken to be the member with which most agree. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "plugin/record/format_epochs.h"

/* Each takes a pass over the members. */
enum { COLLECTIVES_EXAMINED = 16, ROOTS_TRIED = 16 };

struct vote {
    const struct member *root;
    const struct record_call *calls[SUSPECT_LIMIT]; /* of the suspects */
};

/* NULL unless the member has made that call of late, and named a root. */
static const struct record_call *call_of(const profile *job, const struct member *member,
                                         const struct record_call *stuck)
{
    const struct profile_rank *record = member->state->record;
    for (size_t t = 0; t < record->thread_count; t++)
        for (size_t i = 0; i < record->threads[t].recent_count; i++) {
            const struct record_call *call = &record->threads[t].recent[i];
            if (call->arguments.communicator == stuck->arguments.communicator &&
                call->arguments.position == stuck->arguments.position &&
                call->arguments.destination != RECORD_NOBODY &&
                path_call_class(job, call->path) == RECORD_CALL_COLLECTIVE)
                return call;
        }
    return NULL;
}

static int32_t due_from(const struct member *member, const struct member *root)
{
    if (member->view->first_member != root->view->first_member)
        return root->view->rank;
    return member == root ? RECORD_ROOT_HERE : RECORD_ROOT_BESIDE;
}

/* The member that a call takes for the root; NULL if it only says that it is not the one. */
static const struct member *nominee_of(const struct members *members, const struct member *member,
                                       int32_t given)
{
    if (given == RECORD_ROOT_HERE)
        return member;
    for (size_t i = 0; given >= 0 && i < members->list->len; i++)
        if (due_from(member, members_at(members, i)) == given)
            return members_at(members, i);
    return NULL;
}

static const struct member *elect(const struct members *members,
                                  const struct record_call *const *calls)
{
    const struct member *root = NULL;
    size_t fewest = SIZE_MAX, tried = 0;
    for (size_t i = 0; i < members->list->len && tried < ROOTS_TRIED; i++) {
        int32_t given = calls[i]->arguments.destination;
        const struct member *member = members_at(members, i);
        if (given == RECORD_ROOT_BESIDE || (root && given == due_from(member, root)))
            continue;
        tried++;
        const struct member *nominee = nominee_of(members, member, given);
        size_t against = 0;
        for (size_t m = 0; nominee && m < members->list->len; m++)
            against += calls[m]->arguments.destination != due_from(members_at(members, m), nominee);
        if (nominee && against < fewest) {
            fewest = against;
            root = nominee;
        }
    }
    return root;
}

/* Whether none claims to be the root, and the ranks given do not tell which group has it. */
static bool is_rootless(const struct members *members, const struct record_call *const *calls)
{
    bool names_rank[2] = {false, false};
    for (size_t i = 0; i < members->list->len; i++) {
        if (calls[i]->arguments.destination == RECORD_ROOT_HERE)
            return false;
        bool is_first = members_at(members, i)->view->first_member ==
                        members_at(members, 0)->view->first_member;
        names_rank[is_first] |= calls[i]->arguments.destination >= 0;
    }
    return names_rank[0] == names_rank[1];
}

static void examine(const struct facts *facts, const struct members *members,
                    const struct record_call *stuck, GPtrArray *findings)
{
    g_autofree const struct record_call **calls =
        g_new(const struct record_call *, members->list->len);
    for (size_t i = 0; i < members->list->len; i++)
        if (!(calls[i] = call_of(facts->job, members_at(members, i), stuck)))
            return;
    struct finding *found = NULL;
    if (is_rootless(members, calls)) {
        found = rule_found(findings, FINDING_PROVEN);
        found->path = stuck->path;
        for (size_t i = 0; i < members->list->len; i++)
            rankset_add(found->ranks, members_at(members, i)->state->rank);
        return;
    }
    const struct member *root = elect(members, calls);
    for (size_t i = 0; root && i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        if (calls[i]->arguments.destination == due_from(member, root))
            continue;
        if (!found) {
            found = rule_found(findings, FINDING_PROVEN);
            found->details = g_new0(struct vote, 1);
        }
        struct vote *vote = found->details;
        vote->root = root;
        if (rule_blame(found, member->state->rank, calls[i]->path))
            vote->calls[found->suspects->len - 1] = calls[i];
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GPtrArray) examined = g_ptr_array_new();
    for (size_t i = 0; i < facts->count && examined->len < COLLECTIVES_EXAMINED; i++) {
        const struct record_call *call = facts->states[i].call;
        const struct members *members =
            call && call->arguments.position && call->arguments.destination != RECORD_NOBODY
                ? members_find(facts->communicators, call->arguments.communicator)
                : NULL;
        if (!members || !members_at(members, 0)->view->common->remote_size ||
            members->list->len != members->size || g_ptr_array_find(examined, members, NULL))
            continue;
        g_ptr_array_add(examined, (void *)members);
        examine(facts, members, call, findings);
    }
}

static char *name_root(int32_t root)
{
    return root >= 0 ? g_strdup_printf("%" PRId32, root)
                     : g_strdup(root == RECORD_ROOT_HERE ? "MPI_ROOT" : "MPI_PROC_NULL");
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct vote *vote = found->details;
    g_autofree char *stuck = words_call(facts->job, found->path);
    if (!vote)
        found->summary = g_strdup_printf(
            "No rank gave MPI_ROOT as the root of %s. On an intercommunicator the root must, "
            "the rest of its group gives MPI_PROC_NULL, and only the other group gives its rank.",
            stuck);
    for (guint i = 0; vote && i < found->suspects->len; i++) {
        const struct record_call *call = vote->calls[i];
        const struct rank_state *state = rule_suspect(facts, found, i);
        struct member member = {state, members_view(state, call->arguments.communicator)};
        g_autofree char *given = name_root(call->arguments.destination);
        g_autofree char *due =
            name_root(due_from(state == vote->root->state ? vote->root : &member, vote->root));
        g_autofree char *site = words_call(facts->job, call->path);
        rule_reason(found, i,
                    "gave %s as the root of %s, on an intercommunicator. If rank %" PRId32
                    " is the root, it must give %s.",
                    given, site, vote->root->state->rank, due);
    }
}

const struct rule roots_rule = {find, describe};
