/* A rank returned from a collective before a member whose data it needs had entered it. Only the
 * earliest such return counts. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/collectives.h"
#include "graphs/analysis/diagnosis/mismatches.h"

struct departure {
    const struct member *leaver;
    const struct member *latecomer;
    const struct record_call *call;
    uint64_t left_unix_ns;
};

/* The record of a live rank, or a snapshot, may merely be older than the other's. */
static bool had_not_entered(const struct departure *departure)
{
    const struct rank_state *late = departure->latecomer->state;
    bool is_final = late->fate != FATE_ALIVE && !(late->record->header.flags & RECORD_SNAPSHOT);
    return departure->latecomer->view->common->entered < departure->call->arguments.position &&
           (is_final || late->seen_unix_ns > departure->left_unix_ns + STALL_NS);
}

static const struct member *root_of(const struct members *members, const struct record_call *call)
{
    int32_t root = call->arguments.destination;
    bool is_known =
        (size_t)root < members->list->len && members_at(members, root)->view->rank == root;
    return is_known ? members_at(members, root) : NULL;
}

/* A member that must enter the collective before `member` can return from it; NULL if none. */
static const struct member *needed_by(const profile *job, const struct members *members,
                                      const struct member *member, const struct member *hindmost,
                                      const struct record_call *call)
{
    enum collective_flow flow = collective_flow_of(words_callee(job, call->path));
    bool is_root = call->arguments.destination == member->view->rank;
    if (flow != FLOW_BARRIER && !call->arguments.bytes)
        return NULL;
    if (flow == FLOW_BARRIER || flow == FLOW_TO_ALL || (flow == FLOW_TO_ROOT && is_root))
        return hindmost;
    return flow == FLOW_FROM_ROOT && !is_root ? root_of(members, call) : NULL;
}

/* From a mismatch on, one position no longer means one call. */
static uint64_t first_mismatch(const GArray *mismatches, const struct members *members)
{
    for (guint i = 0; i < mismatches->len; i++)
        if (g_array_index(mismatches, struct mismatch, i).members == members)
            return g_array_index(mismatches, struct mismatch, i).last_agreed + 1;
    return UINT64_MAX;
}

static void find_departure(const profile *job, const struct members *members, uint64_t mismatch,
                           struct departure *earliest)
{
    const struct member *hindmost = members_at(members, 0);
    for (size_t i = 1; i < members->list->len; i++)
        if (members_at(members, i)->view->common->entered < hindmost->view->common->entered)
            hindmost = members_at(members, i);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct profile_thread *thread = member->state->thread;
        profile_rank_use(member->state->record, RECORD_THREADS);
        for (size_t c = 0; thread && c < thread->recent_count; c++) {
            const struct record_call *call = &thread->recent[c];
            if (!call->end || !call->arguments.position || call->arguments.position >= mismatch ||
                call->arguments.communicator != members->id)
                continue;
            struct departure found = {member, needed_by(job, members, member, hindmost, call), call,
                                      member->state->record->header.start_unix_ns + call->end};
            if (found.latecomer && had_not_entered(&found) &&
                (!earliest->call || found.left_unix_ns < earliest->left_unix_ns))
                *earliest = found;
        }
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct departure earliest = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        if (members_at(members, 0)->view->common->kind == RECORD_INTRACOMMUNICATOR &&
            !members_collide(members))
            find_departure(facts->job, members, first_mismatch(facts->mismatches, members),
                           &earliest);
    if (!earliest.call)
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->subject = earliest.leaver->view;
    rule_blame(found, earliest.leaver->state->rank, earliest.call->path);
    finding_set(found, "position", (int64_t)earliest.call->arguments.position);
    finding_set(found, "absent_rank", earliest.latecomer->state->rank);
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *call = words_call(facts->job, finding_suspect(found, 0)->path);
    g_autofree char *communicator = words_communicator(facts->job, found->subject);
    rule_reason(found, 0,
                "returned from %s, collective #%" PRIu64 " on %s, which rank %" PRId64
                " has not entered. That call or an earlier one failed or was lost inside MPI.",
                call, (uint64_t)finding_get(found, "position"), communicator,
                finding_get(found, "absent_rank"));
}

const struct rule early_return_rule = {find, describe};
