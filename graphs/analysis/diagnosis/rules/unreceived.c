/* Messages that were sent in a job that finished, and that no receive took or still waits for. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/messages.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/streams.h"
#include "graphs/model/sites.h"

/* Those of one sending line. The words are about the first pair of ranks. */
struct leak {
    const struct rank_state *from, *to;
    uint64_t communicator; /* 0 if it is not known */
    int32_t tag;
    uint64_t count;
    bool is_placed;
    uint64_t count_in_all;
};

static void add(const struct facts *facts, GPtrArray *findings, profile_path_id path,
                struct leak leak)
{
    if (messages_has_receive(facts, leak.from, leak.to, leak.communicator, leak.tag))
        return;
    struct finding *found = misuses_found_at(facts->job, findings, FINDING_PROVEN, path);
    if (!found)
        return;
    if (!found->details) {
        *(struct leak *)(found->details = g_new(struct leak, 1)) = leak;
        finding_set(found, "receiver", leak.to->rank);
        if (leak.tag != RECORD_ANY)
            finding_set(found, "tag", leak.tag);
    }
    rankset_add(found->ranks, leak.from->rank);
    ((struct leak *)found->details)->count_in_all += leak.count;
}

/* Whether the streams account for the counts by peer, which they do not if the two ranks know a
 * communicator by different ids. */
static bool add_up(const struct rank_state *from, const struct rank_state *to, uint64_t count)
{
    struct streams streams;
    if (!streams_open(&streams, from, to))
        return false;
    for (const struct stream *stream; (stream = streams_next(&streams));)
        count -= stream_surplus(stream).count;
    return count == 0;
}

static void examine(const struct facts *facts, const struct rank_state *from,
                    const struct record_peer *peer, const struct rank_state *to,
                    GPtrArray *findings)
{
    uint64_t count = messages_unreceived(from, to);
    struct streams streams;
    if (!count || !messages_are_all_counted(to))
        return;
    if (!add_up(from, to, count) || !streams_open(&streams, from, to)) {
        add(facts, findings, peer->sent.last_path,
            (struct leak){from, to, 0, RECORD_ANY, count, count == peer->sent.messages, 0});
        return;
    }
    for (const struct stream *stream; (stream = streams_next(&streams));) {
        struct surplus surplus = stream_surplus(stream);
        if (surplus.count)
            add(facts, findings, surplus.channel->path,
                (struct leak){from, to, stream->communicator, surplus.tag, surplus.count,
                              surplus.is_placed, 0});
    }
}

/* For each rank, what was sent to it less what it received. Most pairs then need no closer look. */
static uint64_t *balance(const struct facts *facts)
{
    uint64_t *balances = g_new0(uint64_t, facts->count);
    for (size_t i = 0; i < facts->count; i++) {
        const struct profile_rank *record = facts->states[i].record;
        profile_rank_use(record, RECORD_PEERS);
        for (size_t p = 0; p < record->peer_count; p++) {
            const struct rank_state *other = facts_find(facts, record->peers[p].world_rank);
            if (!other)
                continue;
            balances[other - facts->states] += record->peers[p].sent.messages;
            balances[i] -= record->peers[p].received.messages;
        }
    }
    return balances;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autofree uint64_t *balances = balance(facts);
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *from = &facts->states[i];
        /* Before there were channels, sends that failed or were cancelled counted like any other.
         */
        if (!messages_are_all_counted(from) ||
            !profile_rank_entry_count(from->record, RECORD_CHANNELS))
            continue;
        profile_rank_use(from->record, RECORD_PEERS);
        for (size_t p = 0; p < from->record->peer_count; p++) {
            const struct record_peer *peer = &from->record->peers[p];
            const struct rank_state *to = facts_find(facts, peer->world_rank);
            if (to && balances[to - facts->states])
                examine(facts, from, peer, to, findings);
        }
    }
    for (guint i = 0; i < findings->len; i++) {
        struct finding *found = findings->pdata[i];
        finding_set(found, "messages",
                    value_bounded(((struct leak *)found->details)->count_in_all));
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct leak *leak = found->details;
    g_autofree char *messages = words_count(leak->count, "message");
    g_autofree char *call = words_call(facts->job, found->path);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Rank %" PRId32 " never received %s", leak->to->rank, messages);
    if (leak->tag != RECORD_ANY)
        g_string_append_printf(text, " with tag %" PRId32, leak->tag);
    if (leak->from == leak->to)
        g_string_append(text, " that it sent itself");
    else
        g_string_append_printf(text, " that rank %" PRId32 " sent it", leak->from->rank);
    if (leak->communicator && leak->communicator != RECORD_WORLD_ID) {
        g_autofree char *name =
            words_communicator(facts->job, members_view(leak->from, leak->communicator));
        g_string_append_printf(text, " on %s", name);
    }
    g_string_append_printf(text, "%s %s",
                           !leak->is_placed  ? "; its last send to that rank was"
                           : leak->count > 1 ? ", the last by"
                                             : " by",
                           call);
    if (leak->count_in_all > leak->count) {
        g_autofree char *all = words_count(leak->count_in_all, "such message");
        g_autofree char *senders = words_ranks(found->ranks);
        g_string_append_printf(text, "; in all, %s of %s were left", all, senders);
    }
    found->summary = g_string_free(g_string_append_c(text, '.'), false);
}

const struct rule unreceived_rule = {find, describe};
