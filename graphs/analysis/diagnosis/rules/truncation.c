/* The first rank to fail was handed more data than it had room for. These rules find by whom. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/diagnosis/collectives.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/messages.h"

static bool is_truncation(const struct rank_state *failed)
{
    const struct record_ending *ending = &failed->record->header.ending;
    return ending->kind == RECORD_ENDING_MPI_ERROR && failed->call &&
           strcasestr(ending->text, "truncat");
}

static bool has_sent_larger(const profile *job, const struct profile_communicator *view,
                            uint64_t bytes, uint64_t since)
{
    for (uint64_t back = 0; back < view->recent_count && view->entered - back > since; back++) {
        const struct record_collective *call = members_collective(view, view->entered - back);
        bool sends = call->root == view->rank ||
                     collective_flow_of(words_callee(job, call->path)) != FLOW_FROM_ROOT;
        if (sends && call->agreed_bytes > bytes && call->agreed_bytes != RECORD_SIZES_DIFFER)
            return true;
    }
    return false;
}

/* In a collective that all agree on: the only member that has gone on to send in a larger one. */
static void find_member(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *failed = failures_first(facts);
    if (!is_truncation(failed))
        return;
    const struct record_arguments *arguments = &failed->call->arguments;
    uint64_t position = arguments->position;
    const struct profile_communicator *view = members_view(failed, arguments->communicator);
    const struct record_collective *own = view ? members_collective(view, position) : NULL;
    if (!own)
        return;
    const struct members *members = members_find(facts->communicators, view->id);
    const struct member *ahead = NULL;
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct record_collective *theirs = members_collective(member->view, position);
        if (theirs && theirs->hash != own->hash)
            return;
        if (!has_sent_larger(facts->job, member->view, own->agreed_bytes, position))
            continue;
        /* With several, the records do not tell which. */
        if (ahead)
            return;
        ahead = member;
    }
    if (!ahead)
        return;

    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->subject = view;
    rule_blame_rank(found, ahead->state);
    finding_set(found, "position", (int64_t)position);
}

static void describe_member(const struct facts *facts, struct finding *found)
{
    uint64_t position = (uint64_t)finding_get(found, "position");
    g_autofree char *call =
        words_call(facts->job, members_collective(found->subject, position)->path);
    g_autofree char *communicator = words_communicator(facts->job, found->subject);
    rule_reason(found, 0,
                "may be out of step inside MPI: rank %" PRId32
                " was handed too much data in %s, collective #%" PRIu64
                " on %s, and only rank %" PRId32 " had gone on to send in a larger one.",
                failures_first(facts)->rank, call, position, communicator,
                finding_suspect(found, 0)->rank);
}

static void find_sender(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *failed = failures_first(facts);
    if (!is_truncation(failed))
        return;
    const struct record_arguments *receive = &failed->call->arguments;
    const struct rank_state *sender =
        facts_find(facts, members_world_rank(facts->communicators, failed, receive->communicator,
                                             receive->source));
    if (!sender)
        return;
    const struct record_traffic *sent = messages_last_unreceived(sender, failed);
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    rule_blame(found, sender->rank, sent ? sent->last_path : rank_state_place(sender).path);
    finding_set(found, "receiver", failed->rank);
}

static void describe_sender(const struct facts *facts, struct finding *found)
{
    rule_reason(found, 0, "sent the message that was too long for rank %" PRId32 ".",
                failures_first(facts)->rank);
}

const struct rule out_of_step_rule = {find_member, describe_member};
const struct rule long_message_rule = {find_sender, describe_sender};
