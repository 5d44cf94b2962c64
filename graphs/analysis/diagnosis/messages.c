#include "graphs/analysis/diagnosis/messages.h"

static const struct record_peer *peer_of(const struct rank_state *state, int32_t rank)
{
    for (size_t i = 0; i < state->record->peer_count; i++)
        if (state->record->peers[i].world_rank == rank)
            return &state->record->peers[i];
    return NULL;
}

uint64_t messages_unreceived(const struct rank_state *from, const struct rank_state *to)
{
    const struct record_peer *sender = peer_of(from, to->rank);
    const struct record_peer *receiver = sender ? peer_of(to, from->rank) : NULL;
    uint64_t sent = sender ? sender->sent.messages : 0;
    uint64_t received = receiver ? receiver->received.messages : 0;
    return sent > received ? sent - received : 0;
}

const struct record_traffic *messages_last_unreceived(const struct rank_state *from,
                                                      const struct rank_state *to)
{
    return messages_unreceived(from, to) ? &peer_of(from, to->rank)->sent : NULL;
}

static bool fits(uint64_t communicator, int32_t tag, const struct record_arguments *receive)
{
    return communicator == receive->communicator &&
           (receive->receive_tag == RECORD_ANY || receive->receive_tag == tag);
}

static bool names(const struct facts *facts, const struct rank_state *state, uint64_t communicator,
                  int32_t peer, const struct rank_state *other)
{
    return members_world_rank(facts->communicators, state, communicator, peer) == other->rank;
}

static bool is_send(const profile *job, const struct record_call *call)
{
    return path_sends(job, call->path) &&
           !(path_call_flags(job, call->path) & RECORD_CALL_PERSISTENT);
}

/* It takes the unreceived messages to be the latest, which holds unless tags were used to pick
 * messages out of order. */
enum supply messages_supply(const struct facts *facts, const struct rank_state *from,
                            const struct rank_state *to, const struct record_arguments *receive)
{
    uint64_t unseen = messages_unreceived(from, to);
    if (!unseen)
        return SUPPLY_NONE;
    const struct record_traffic *last = messages_last_unreceived(from, to);
    if (fits(last->last_communicator, last->last_tag, receive))
        return SUPPLY_FITS;
    if (unseen == 1)
        return SUPPLY_OTHER;
    for (size_t i = from->thread ? from->thread->recent_count : 0; unseen && i-- > 0;) {
        const struct record_call *call = &from->thread->recent[i];
        const struct record_arguments *send = &call->arguments;
        if (!is_send(facts->job, call) ||
            !names(facts, from, send->communicator, send->destination, to))
            continue;
        if (fits(send->communicator, send->send_tag, receive))
            return SUPPLY_FITS;
        unseen--;
    }
    return unseen ? SUPPLY_UNKNOWN : SUPPLY_OTHER;
}

const struct rank_state *messages_find_supplier(const struct facts *facts,
                                                const struct rank_state *to,
                                                const struct record_arguments *receive,
                                                enum supply *supply)
{
    enum { MEMBERS_ASKED = 64 };
    const struct members *members = members_find(facts->communicators, receive->communicator);
    bool is_small = members && members->list->len <= MEMBERS_ASKED;
    const struct rank_state *supplier = NULL;
    *supply = SUPPLY_NONE;
    size_t count = is_small ? members->list->len : MIN(to->record->peer_count, MEMBERS_ASKED);
    for (size_t i = 0; i < count; i++) {
        const struct rank_state *from = is_small
                                            ? members_at(members, i)->state
                                            : facts_find(facts, to->record->peers[i].world_rank);
        const struct record_traffic *last = from ? messages_last_unreceived(from, to) : NULL;
        enum supply found = last ? messages_supply(facts, from, to, receive) : SUPPLY_NONE;
        if (found == SUPPLY_OTHER && last->last_communicator != receive->communicator)
            continue;
        if (found > *supply) {
            *supply = found;
            supplier = from;
        }
    }
    return supplier;
}

/* The receives of a rank, one by one: its open blocking one, then its pending requests. */
static const struct record_arguments *next_receive(const profile *job, const struct rank_state *to,
                                                   size_t *cursor)
{
    if (*cursor == 0) {
        ++*cursor;
        enum record_call_class class = to->call ? path_call_class(job, to->call->path) : 0;
        if (class == RECORD_CALL_RECEIVE || class == RECORD_CALL_SEND_RECEIVE)
            return &to->call->arguments;
    }
    while (*cursor <= to->record->request_count) {
        const struct record_request *request = &to->record->requests[(*cursor)++ - 1];
        if (request->state == RECORD_REQUEST_PENDING && request->arguments.source != RECORD_NOBODY)
            return &request->arguments;
    }
    return NULL;
}

uint64_t messages_expected(const struct facts *facts, const struct rank_state *from,
                           const struct rank_state *to)
{
    uint64_t count = 0;
    const struct record_arguments *receive;
    for (size_t cursor = 0; (receive = next_receive(facts->job, to, &cursor));)
        count += names(facts, to, receive->communicator, receive->source, from);
    return count;
}

bool messages_is_wanted(const struct facts *facts, const struct rank_state *from,
                        const struct rank_state *to, const struct record_arguments *send)
{
    if (!messages_unreceived(from, to))
        return true;
    const struct record_arguments *receive;
    for (size_t cursor = 0; (receive = next_receive(facts->job, to, &cursor));)
        if (fits(send->communicator, send->send_tag, receive) &&
            (receive->source == RECORD_ANY ||
             names(facts, to, receive->communicator, receive->source, from)))
            return true;
    return false;
}
