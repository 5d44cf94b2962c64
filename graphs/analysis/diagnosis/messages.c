#include "graphs/analysis/diagnosis/messages.h"

#include "graphs/analysis/diagnosis/streams.h"

uint64_t messages_unreceived(const struct rank_state *from, const struct rank_state *to)
{
    const struct record_peer *sender = counts_with(from, to->rank);
    const struct record_peer *receiver = sender ? counts_with(to, from->rank) : NULL;
    uint64_t sent = sender ? sender->sent.messages : 0;
    uint64_t received = receiver ? receiver->received.messages : 0;
    return sent > received ? sent - received : 0;
}

const struct record_traffic *messages_last_unreceived(const struct rank_state *from,
                                                      const struct rank_state *to)
{
    return messages_unreceived(from, to) ? &counts_with(from, to->rank)->sent : NULL;
}

const struct record_traffic *messages_last_received(const struct rank_state *from,
                                                    const struct rank_state *to)
{
    static const struct record_traffic nothing;
    const struct record_peer *peer = counts_with(to, from->rank);
    return peer ? &peer->received : &nothing;
}

static bool names(const struct facts *facts, const struct rank_state *state, uint64_t communicator,
                  int32_t peer, const struct rank_state *other)
{
    return members_world_rank(facts->communicators, state, communicator, peer) == other->rank;
}

bool messages_is_send(const profile *job, const struct record_call *call)
{
    return path_sends(job, call->path) &&
           !(path_call_flags(job, call->path) & RECORD_CALL_PERSISTENT);
}

bool messages_are_all_counted(const struct rank_state *state)
{
    const struct profile_header *header = &state->record->header;
    bool is_final = state->fate == FATE_FINISHED ||
                    (state->fate != FATE_ALIVE && !(header->flags & RECORD_SNAPSHOT));
    return is_final && state->record->thread_count &&
           !(header->flags & (RECORD_OUTDATED | RECORD_UNSETTLED)) && !header->lost.calls &&
           !header->lost.requests && !header->lost.messages;
}

/* Adds the latest `count` sends that fit, as far as the recent calls go, and returns how many. */
static guint list_latest(const struct facts *facts, const struct rank_state *from,
                         const struct rank_state *to, struct message kind, uint64_t count,
                         GArray *list)
{
    guint start = list->len;
    for (size_t i = from->thread ? from->thread->recent_count : 0;
         list->len - start < count && i-- > 0;) {
        const struct record_call *call = &from->thread->recent[i];
        const struct record_arguments *send = &call->arguments;
        struct message message = {call->path, send->communicator, send->send_tag, call,
                                  kind.is_usual};
        if (messages_is_send(facts->job, call) &&
            (!kind.communicator || kind.communicator == send->communicator) &&
            (kind.tag == RECORD_ANY || kind.tag == send->send_tag) &&
            names(facts, from, send->communicator, send->destination, to))
            g_array_insert_val(list, start, message);
    }
    return list->len - start;
}

GArray *messages_list(const struct facts *facts, const struct rank_state *from,
                      const struct rank_state *to)
{
    GArray *list = g_array_new(false, false, sizeof(struct message));
    const struct record_traffic *last = messages_last_unreceived(from, to);
    struct streams streams;
    if (!last)
        return list;
    if (!streams_open(&streams, from, to)) {
        struct message latest = {last->last_path, last->last_communicator, last->last_tag, NULL,
                                 false};
        if (!list_latest(facts, from, to, (struct message){.tag = RECORD_ANY},
                         messages_unreceived(from, to), list))
            g_array_append_val(list, latest);
        return list;
    }
    for (const struct stream *stream; (stream = streams_next(&streams));) {
        struct surplus surplus = stream_surplus(stream);
        if (!surplus.count)
            continue;
        struct message kind = {surplus.channel->path, stream->communicator, surplus.tag, NULL,
                               stream->tag != RECORD_ANY && stream->receives.count};
        if (!list_latest(facts, from, to, kind, surplus.count, list) && kind.tag != RECORD_ANY)
            g_array_append_val(list, kind);
    }
    return list;
}

struct message messages_nearest(const struct facts *facts, const struct rank_state *from,
                                const struct rank_state *to, const struct record_arguments *receive)
{
    g_autoptr(GArray) list = messages_list(facts, from, to);
    struct message nearest = {0};
    int best = -1;
    for (guint i = 0; i < list->len; i++) {
        const struct message *message = &g_array_index(list, struct message, i);
        int score = 8 * message_fits(message->communicator, message->tag, receive) +
                    4 * !message->is_usual + (message->communicator == receive->communicator) +
                    2 * (message->tag == receive->receive_tag);
        if (score > best) {
            best = score;
            nearest = *message;
        }
    }
    return nearest;
}

/* SUPPLY_UNKNOWN unless the channels tell. */
static enum supply supply_by_streams(const struct rank_state *from, const struct rank_state *to,
                                     const struct record_arguments *receive)
{
    struct streams streams;
    if (!streams_open(&streams, from, to))
        return SUPPLY_UNKNOWN;
    enum supply supply = SUPPLY_OTHER;
    for (const struct stream *stream; (stream = streams_next(&streams));) {
        struct surplus surplus = stream_surplus(stream);
        if (surplus.count && message_fits(stream->communicator, surplus.tag, receive))
            return SUPPLY_FITS;
        if (surplus.count && stream->communicator == receive->communicator &&
            surplus.tag == RECORD_ANY)
            supply = SUPPLY_UNKNOWN;
    }
    return supply;
}

/* Without channels it takes the unreceived messages to be the latest, which holds unless tags were
 * used to pick messages out of order. */
enum supply messages_supply(const struct facts *facts, const struct rank_state *from,
                            const struct rank_state *to, const struct record_arguments *receive)
{
    uint64_t unseen = messages_unreceived(from, to);
    if (!unseen)
        return SUPPLY_NONE;
    enum supply known = supply_by_streams(from, to, receive);
    if (known != SUPPLY_UNKNOWN)
        return known;
    const struct record_traffic *last = messages_last_unreceived(from, to);
    if (message_fits(last->last_communicator, last->last_tag, receive))
        return SUPPLY_FITS;
    if (unseen == 1)
        return SUPPLY_OTHER;
    for (size_t i = from->thread ? from->thread->recent_count : 0; unseen && i-- > 0;) {
        const struct record_call *call = &from->thread->recent[i];
        const struct record_arguments *send = &call->arguments;
        if (!messages_is_send(facts->job, call) ||
            !names(facts, from, send->communicator, send->destination, to))
            continue;
        if (message_fits(send->communicator, send->send_tag, receive))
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

GArray *messages_receives(const struct facts *facts, const struct rank_state *to)
{
    GArray *receives = g_array_new(false, false, sizeof(struct receive));
    const struct record_arguments *arguments;
    for (size_t cursor = 0; (arguments = next_receive(facts->job, to, &cursor));) {
        const struct record_request *request =
            cursor > 1 ? &to->record->requests[cursor - 2] : NULL;
        const struct profile_thread *waiter =
            request && request->waiter ? &to->record->threads[request->waiter - 1] : NULL;
        struct receive receive =
            request ? (struct receive){arguments, request->path, request->start,
                                       waiter && waiter->progress == request->waiter_progress}
                    : (struct receive){arguments, to->call->path, to->call->start, true};
        g_array_append_val(receives, receive);
    }
    return receives;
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

bool messages_has_receive(const struct facts *facts, const struct rank_state *from,
                          const struct rank_state *to, uint64_t communicator, int32_t tag)
{
    const struct record_arguments *receive;
    for (size_t cursor = 0; (receive = next_receive(facts->job, to, &cursor));)
        if (message_fits(communicator ? communicator : receive->communicator,
                         tag == RECORD_ANY ? receive->receive_tag : tag, receive) &&
            (receive->source == RECORD_ANY ||
             names(facts, to, receive->communicator, receive->source, from)))
            return true;
    return false;
}

bool messages_is_wanted(const struct facts *facts, const struct rank_state *from,
                        const struct rank_state *to, const struct record_arguments *send)
{
    return !messages_unreceived(from, to) ||
           messages_has_receive(facts, from, to, send->communicator, send->send_tag);
}
