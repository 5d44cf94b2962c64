/* A message that was received as another type than it was sent as. Either the two are known to have
 * had the same number in their stream, or the stream has more receives of a type than messages
 * that match it, in whatever order they met. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/messages.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/signatures.h"
#include "graphs/analysis/diagnosis/streams.h"

struct pair {
    const struct rank_state *from, *to;
    const struct record_channel *send, *receive;
    bool is_placed; /* no other two lines could be the ones */
};

/* The finding's own copy of a pair. */
struct details {
    const struct rank_state *from, *to;
    struct record_channel send, receive;
    bool is_placed;
};

static struct type_clash compare(const struct record_channel *send,
                                 const struct record_channel *receive)
{
    if (memcmp(&send->signature, &receive->signature, sizeof send->signature) == 0)
        return (struct type_clash){0};
    return signatures_compare(&send->signature, &receive->signature, send->least_bytes);
}

/* Whether those with the signature of `own` outnumber all that match it at the other end. */
static bool is_in_excess(const struct record_channel *own, const struct channels *alike,
                         const struct channels *others)
{
    uint64_t count = 0, matches = 0;
    for (size_t i = 0; i < alike->count; i++)
        if (memcmp(&alike->at[i]->signature, &own->signature, sizeof own->signature) == 0)
            count += alike->at[i]->messages;
    for (size_t i = 0; i < others->count; i++) {
        const struct record_channel *other = others->at[i];
        if (!(own->flags & RECORD_SENDS ? compare(own, other) : compare(other, own)).element)
            matches += other->messages;
    }
    return count > matches;
}

/* Whether the ordinal of a receive is also its place among those that were posted. It is if all
 * receives of the channels that began before it had completed by then. */
static bool is_in_turn(const profile *job, const struct record_channel *own,
                       const struct channels *receives)
{
    uint32_t flags = path_call_flags(job, own->path);
    uint64_t before = 0;
    for (size_t i = 0; i < receives->count; i++)
        if (receives->at[i] != own && receives->at[i]->first <= own->first &&
            channel_may_hold(receives->at[i], own->communicator, own->tag))
            before += receives->at[i]->messages;
    if (flags & RECORD_CALL_NONBLOCKING && (before || own->flags & RECORD_TAGS_VARY))
        return false;
    return before + 1 == own->ordinal && !(flags & RECORD_CALL_PERSISTENT);
}

/* Unless `is_whole`, some channels had no room. They began later than these, unless one was a
 * wildcard receive that waited for long, so the ordinals still tell, though not for certain. */
static struct pair find_pair(const struct facts *facts, const struct rank_state *from,
                             const struct rank_state *to, const struct stream *stream,
                             bool is_whole)
{
    const struct channels *sends = &stream->sends, *receives = &stream->receives;
    bool is_serial = from->record->thread_count == 1 && to->record->thread_count == 1;
    bool is_ordered = channels_are_in_order(facts->job, to, receives);
    struct pair best = {from, to, NULL, NULL, false};
    int best_score = -1;
    for (size_t r = 0; r < receives->count; r++) {
        int is_excess = -1; /* until it is needed */
        for (size_t s = 0; s < sends->count; s++) {
            const struct record_channel *send = sends->at[s], *receive = receives->at[r];
            if (!compare(send, receive).element)
                continue;
            bool is_same =
                send->ordinal && send->ordinal == receive->ordinal && send->tag == receive->tag;
            if (is_same && is_serial && (is_ordered || is_in_turn(facts->job, receive, receives)) &&
                !messages_has_receive(facts, from, to, send->communicator, send->tag))
                return (struct pair){from, to, send, receive, is_whole};
            if (is_excess < 0)
                is_excess = is_whole && is_in_excess(receive, receives, sends);
            if (!is_excess)
                continue;
            int score = 4 * is_in_excess(send, sends, receives) + 2 * is_same +
                        (send->messages == receive->messages);
            if (score > best_score)
                best = (struct pair){from, to, send, receive, true};
            else if (score == best_score && best.send)
                best.is_placed &=
                    send->path == best.send->path && receive->path == best.receive->path;
            best_score = MAX(best_score, score);
        }
    }
    return best;
}

static void examine(const struct facts *facts, const struct rank_state *from,
                    const struct rank_state *to, GPtrArray *findings)
{
    struct streams streams;
    if (!to || !messages_are_all_counted(to))
        return;
    bool is_whole = streams_open(&streams, from, to);
    for (const struct stream *stream; (stream = streams_next(&streams));) {
        if (is_whole && stream->receives.messages > stream->sends.messages)
            continue;
        struct pair pair = find_pair(facts, from, to, stream, is_whole);
        struct finding *found =
            pair.send ? misuses_found_at(facts->job, findings,
                                         pair.is_placed ? FINDING_PROVEN : FINDING_INFERRED,
                                         pair.send->path)
                      : NULL;
        if (!found)
            continue;
        if (!found->details) {
            *(struct details *)(found->details = g_new(struct details, 1)) =
                (struct details){from, to, *pair.send, *pair.receive, pair.is_placed};
            finding_set(found, "sender", from->rank);
            finding_set(found, "receiver", to->rank);
        }
        rankset_add(found->ranks, from->rank);
        rankset_add(found->ranks, to->rank);
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *from = &facts->states[i];
        struct channels sends;
        if (!messages_are_all_counted(from))
            continue;
        PROFILE_SKIM(from->record);
        channels_select(&sends, from, RECORD_SENDS, RECORD_ANY);
        for (size_t c = 0; c < sends.count; c++)
            if (channels_is_new_peer(&sends, c))
                examine(facts, from, facts_find(facts, sends.at[c]->world_rank), findings);
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct details *pair = found->details;
    struct type_clash clash = compare(&pair->send, &pair->receive);
    g_autofree char *place = type_clash_place(&clash);
    g_autofree char *send = words_call(facts->job, pair->send.path);
    g_autofree char *receive = words_call(facts->job, pair->receive.path);
    g_autofree char *all = words_ranks(found->ranks);
    bool has_more = rankset_count(found->ranks) > 2;
    found->summary = g_strdup_printf(
        "Rank %" PRId32 " sent %s%s by %s, which rank %" PRId32 " %s as %s by %s%s%s.",
        pair->from->rank, clash.sent, place, send, pair->to->rank,
        pair->is_placed ? "received" : "seems to have received", clash.received, receive,
        has_more ? "; this happened among " : "", has_more ? all : "");
}

const struct rule message_types_rule = {find, describe};
