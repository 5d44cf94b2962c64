/* The first rank to fail was handed more data than it had room for. These rules find by whom. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/diagnosis/collectives.h"
#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/messages.h"
#include "graphs/analysis/diagnosis/rounds.h"
#include "graphs/analysis/diagnosis/signatures.h"
#include "graphs/model/sites.h"

static bool is_truncation(const struct rank_state *failed)
{
    const struct profile_ending *ending = &failed->record->header.ending;
    return ending->kind == RECORD_ENDING_MPI_ERROR && failed->call &&
           strcasestr(ending->text, "truncat");
}

static bool has_sent_larger(const profile *job, const struct profile_communicator *view,
                            uint64_t bytes, uint64_t since)
{
    for (uint64_t back = 0;
         back < view->common->recent_count && view->common->entered - back > since; back++) {
        const struct record_collective *call =
            members_collective(view, view->common->entered - back);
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
    const struct members *members = members_find(facts->communicators, view->common->id);
    const struct member *ahead = NULL;
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct record_collective *theirs = members_collective(member->view, position);
        if (theirs && theirs->hash != own->hash)
            return;
        bool has_sent = has_sent_larger(facts->job, member->view, own->agreed_bytes, position);
        /* One that got what it should shows that the fault lies with the rank that failed. */
        if (!has_sent && member->view->common->entered > position &&
            own->root != member->view->rank &&
            collective_flow_of(words_callee(facts->job, own->path)) == FLOW_FROM_ROOT)
            return;
        if (!has_sent)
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

/* ---- A message that is known not to fit the receive that took it ---- */

struct overflow {
    struct receive receive;
    uint64_t room;
    const struct record_channel *receive_channel; /* NULL after MPI_ANY_SOURCE */
    const struct rank_state *sender;
    const struct record_call *send;
    bool is_stale;
    profile_path_id probe;
    const struct record_call *twin; /* another wildcard receive with that tag; may be NULL */
    const struct rank_state *rival; /* whose message would have fitted the wildcard; may be NULL */
};

/* The newest of a path with that rank, even before its first message. May be NULL. */
static const struct record_channel *channel_at(const struct rank_state *state, profile_path_id path,
                                               uint32_t direction, int32_t rank, bool *is_only)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_CHANNELS);
    const struct record_channel *channels = entries.start, *found = NULL;
    for (size_t i = 0; i < entries.count; i++) {
        if (channels[i].path == path && channels[i].flags & direction &&
            channels[i].world_rank == rank) {
            *is_only = !found;
            found = &channels[i];
        }
    }
    return found;
}

/* MPICH calls it a truncation, too, if a message ends within an element of the receive's type. */
static bool is_other_type(const struct facts *facts, const struct rank_state *from,
                          const struct record_call *send, const struct overflow *overflow)
{
    bool is_only = false;
    const struct record_channel *receive = overflow->receive_channel;
    const struct record_channel *channel =
        channel_at(from, send->path, RECORD_SENDS, failures_first(facts)->rank, &is_only);
    return is_only && receive &&
           signatures_compare(&channel->signature, &receive->signature, send->arguments.bytes)
               .element;
}

static void ask_sender(const struct facts *facts, const struct rank_state *from,
                       struct overflow *overflow)
{
    const struct rank_state *failed = failures_first(facts);
    if (!from || !profile_rank_entry_count(from->record, RECORD_CHANNELS))
        return;
    g_autoptr(GArray) list = messages_list(facts, from, failed);
    for (guint i = 0; i < list->len; i++) {
        const struct message *message = &g_array_index(list, struct message, i);
        if (!message->call ||
            !message_fits(message->communicator, message->tag, overflow->receive.arguments))
            continue;
        if (message->call->arguments.bytes <= overflow->room &&
            !is_other_type(facts, from, message->call, overflow)) {
            overflow->rival = from;
        } else if (!overflow->sender) {
            overflow->sender = from;
            overflow->send = message->call;
        }
        return;
    }
}

/* The counts do not show a message that was cancelled in vain, but the calls do. */
static void search_sends(const struct facts *facts, const struct rank_state *from,
                         struct overflow *overflow)
{
    for (size_t i = from && from->thread ? from->thread->recent_count : 0;
         !overflow->sender && i-- > 0;) {
        const struct record_call *call = &from->thread->recent[i];
        const struct record_arguments *sent = &call->arguments;
        if (messages_is_send(facts->job, call) && sent->bytes > overflow->room &&
            message_fits(sent->communicator, sent->send_tag, overflow->receive.arguments) &&
            members_world_rank(facts->communicators, from, sent->communicator, sent->destination) ==
                failures_first(facts)->rank) {
            overflow->sender = from;
            overflow->send = call;
            overflow->is_stale = true;
        }
    }
}

static const struct record_call *find_twin(const struct rank_state *state,
                                           const struct receive *receive)
{
    const struct record_arguments *wanted = receive->arguments;
    for (size_t i = state->thread->recent_count; wanted->source == RECORD_ANY && i-- > 0;) {
        const struct record_call *call = &state->thread->recent[i];
        if (call->path != receive->path && call->arguments.source == RECORD_ANY &&
            call->arguments.communicator == wanted->communicator &&
            call->arguments.receive_tag == wanted->receive_tag)
            return call;
    }
    return NULL;
}

/* The wildcard probe from which the receive has its peer or tag; may be PROFILE_ROOT. */
static profile_path_id find_probe(const profile *job, const struct profile_thread *thread)
{
    const struct record_call *before =
        thread->recent_count > 1 ? &thread->recent[thread->recent_count - 2] : NULL;
    return before && path_call_class(job, before->path) == RECORD_CALL_PROBE &&
                   before->arguments.receive_tag == RECORD_ANY
               ? before->path
               : PROFILE_ROOT;
}

/* A wait for several requests may tell only that a status has the error. */
static struct overflow find_overflow(const struct facts *facts)
{
    const struct rank_state *failed = failures_first(facts);
    const struct profile_ending *ending = &failed->record->header.ending;
    if (!is_truncation(failed) &&
        (ending->kind != RECORD_ENDING_MPI_ERROR || !strcasestr(ending->text, "status")))
        return (struct overflow){0};
    g_autoptr(GArray) receives = messages_receives(facts, failed);
    for (guint i = 0; i < receives->len; i++) {
        struct overflow overflow = {.receive = g_array_index(receives, struct receive, i)};
        const struct record_arguments *wanted = overflow.receive.arguments;
        int32_t source =
            members_world_rank(facts->communicators, failed, wanted->communicator, wanted->source);
        bool is_only = false;
        const struct record_channel *channel =
            channel_at(failed, overflow.receive.path, RECORD_RECEIVES, source, &is_only);
        bool also_sends = path_sends(facts->job, overflow.receive.path);
        if (!overflow.receive.is_awaited || (also_sends && !is_only))
            continue;
        overflow.receive_channel = is_only ? channel : NULL;
        overflow.room = also_sends ? channel->least_bytes : wanted->bytes;
        ask_sender(facts, facts_find(facts, source), &overflow);
        for (size_t r = 0; wanted->source == RECORD_ANY && r < facts->count; r++)
            ask_sender(facts, &facts->states[r], &overflow);
        const struct rank_state *named = facts_find(facts, source);
        if (named && named->record->header.lost.messages)
            search_sends(facts, named, &overflow);
        overflow.probe = find_probe(facts->job, failed->thread);
        overflow.twin = find_twin(failed, &overflow.receive);
        if (overflow.sender)
            return overflow;
    }
    return (struct overflow){0};
}

/* Whether most ranks sent, at that place and in that round, no more than there was room for. */
static bool is_sender_odd(const struct facts *facts, const struct overflow *overflow)
{
    int64_t lead = -1;
    for (size_t i = 0; overflow->send->arguments.bytes > overflow->room && i < facts->count; i++) {
        const struct record_call *call =
            rounds_same_call(facts, overflow->sender, overflow->send, &facts->states[i]);
        if (call && call != overflow->send)
            lead += call->arguments.bytes <= overflow->room ? 1 : -1;
    }
    return lead > 0;
}

static void find_oversized(const struct facts *facts, GPtrArray *findings)
{
    struct overflow overflow = find_overflow(facts);
    if (!overflow.sender)
        return;
    bool is_named = overflow.receive.arguments->source != RECORD_ANY && !overflow.is_stale;
    struct finding *found = rule_found(findings, is_named ? FINDING_PROVEN : FINDING_INFERRED);
    *(struct overflow *)(found->details = g_new(struct overflow, 1)) = overflow;
    if (!overflow.twin && is_sender_odd(facts, &overflow))
        rule_blame(found, overflow.sender->rank, overflow.send->path);
    rule_blame(found, failures_first(facts)->rank, overflow.receive.path);
    rule_blame(found, overflow.sender->rank, overflow.send->path);
    finding_set(found, "receiver", failures_first(facts)->rank);
    finding_set(found, "sent_bytes", value_bounded(overflow.send->arguments.bytes));
}

/* "80 bytes (10 MPI_DOUBLE)". */
static char *describe_size(uint64_t bytes, const struct record_channel *channel)
{
    const char *type = channel ? signature_name(&channel->signature) : NULL;
    g_autofree char *size = words_count(bytes, "byte");
    if (!type || !channel->signature.runs[0].size)
        return g_steal_pointer(&size);
    return g_strdup_printf("%s (%" PRIu64 " %s)", size, bytes / channel->signature.runs[0].size,
                           type);
}

static char *describe_race(const profile *job, const struct overflow *overflow)
{
    g_autofree char *twin = overflow->twin ? words_call(job, overflow->twin->path) : NULL;
    g_autofree char *probe = words_call(job, overflow->probe);
    if (overflow->is_stale)
        return g_strdup(
            " That seems to be an earlier message, which a cancelled or failed call left behind.");
    if (overflow->probe)
        return g_strdup_printf(" It was found by %s, which takes any tag, so also a message that "
                               "is meant for a later receive.",
                               probe);
    if (overflow->twin && overflow->twin->arguments.bytes > overflow->room)
        return g_strdup_printf(" It seems meant for %s, which takes that tag from any source too: "
                               "the senders race, and their messages get mixed up.",
                               twin);
    return overflow->rival ? g_strdup_printf(" The message of rank %" PRId32
                                             " would have fitted: the two senders race.",
                                             overflow->rival->rank)
                           : g_strdup("");
}

static void describe_oversized(const struct facts *facts, struct finding *found)
{
    const struct overflow *overflow = found->details;
    int32_t receiver = failures_first(facts)->rank;
    bool is_only = false;
    const struct record_channel *channel =
        channel_at(overflow->sender, overflow->send->path, RECORD_SENDS, receiver, &is_only);
    g_autofree char *sent =
        describe_size(overflow->send->arguments.bytes, is_only ? channel : NULL);
    /* Of a call that also sends, only the least room that it has ever had is on record. */
    bool is_exact =
        !path_sends(facts->job, overflow->receive.path) || !overflow->receive_channel->messages;
    g_autofree char *room =
        is_exact ? describe_size(overflow->room, overflow->receive_channel) : g_strdup("less");
    g_autofree char *send = words_call(facts->job, overflow->send->path);
    g_autofree char *receive = words_call(facts->job, overflow->receive.path);
    g_autofree char *race = describe_race(facts->job, overflow);
    g_autofree char *summary = g_strdup_printf(
        "Rank %" PRId32 " sent %s with tag %" PRId32 " by %s, and rank %" PRId32
        " took that%s in %s, which has room for %s.%s",
        overflow->sender->rank, sent, overflow->send->arguments.send_tag, send, receiver,
        overflow->receive.arguments->source == RECORD_ANY ? " from any source" : "", receive, room,
        race);
    for (guint i = 0; i < found->suspects->len; i++)
        if (finding_suspect(found, i)->rank == receiver)
            rule_reason(found, i, "gave %s room for %s, and was sent what does not fit.", receive,
                        room);
        else
            rule_reason(found, i, "sent the message that did not fit at rank %" PRId32 ".",
                        receiver);
    found->summary = g_steal_pointer(&summary);
}

/* ---- Failing that, the rank that the receive names ---- */

static void find_sender(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *failed = failures_first(facts);
    if (!is_truncation(failed) || find_overflow(facts).sender)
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
const struct rule oversized_rule = {find_oversized, describe_oversized};
const struct rule long_message_rule = {find_sender, describe_sender};
