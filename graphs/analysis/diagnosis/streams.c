#include "graphs/analysis/diagnosis/streams.h"

#include <stdlib.h>

static int compare_rank(const void *rank, const void *peer)
{
    int32_t a = *(const int32_t *)rank, b = ((const struct record_peer *)peer)->world_rank;
    return (a > b) - (a < b);
}

const struct record_peer *counts_with(const struct rank_state *state, int32_t rank)
{
    const struct profile_rank *record = state->record;
    profile_rank_use(record, RECORD_PEERS);
    return record->peer_count ? bsearch(&rank, record->peers, record->peer_count,
                                        sizeof *record->peers, compare_rank)
                              : NULL;
}

bool channels_select(struct channels *selected, const struct rank_state *state, uint32_t direction,
                     int32_t rank)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_CHANNELS);
    const struct record_channel *all = entries.start;
    selected->count = selected->messages = 0;
    for (size_t i = 0; i < MIN(entries.count, CHANNEL_LIMIT); i++) {
        if (all[i].messages && all[i].flags & direction &&
            (rank == RECORD_ANY || all[i].world_rank == rank)) {
            selected->at[selected->count++] = &all[i];
            selected->messages += all[i].messages;
        }
    }
    const struct record_peer *peers = rank == RECORD_ANY
                                          ? profile_rank_entries(state->record, RECORD_PEERS).start
                                          : counts_with(state, rank);
    size_t count = rank == RECORD_ANY ? state->record->peer_count : peers != NULL;
    uint64_t counted = 0;
    for (size_t i = 0; i < count; i++)
        counted += (direction & RECORD_SENDS ? peers[i].sent.messages : 0) +
                   (direction & RECORD_RECEIVES ? peers[i].received.messages : 0);
    return counted == selected->messages;
}

bool channels_is_new_peer(const struct channels *channels, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (channels->at[i]->world_rank == channels->at[index]->world_rank)
            return false;
    return true;
}

bool channels_have(const struct rank_state *state, uint32_t direction, int32_t rank,
                   uint64_t communicator, int32_t tag)
{
    struct channels channels;
    bool may_have = !channels_select(&channels, state, direction, rank);
    for (size_t i = 0; i < channels.count; i++)
        may_have |= channel_may_hold(channels.at[i], communicator, tag);
    return may_have;
}

bool streams_open(struct streams *streams, const struct rank_state *from,
                  const struct rank_state *to)
{
    bool has_all_sends = channels_select(&streams->sends, from, RECORD_SENDS, to->rank);
    return channels_select(&streams->receives, to, RECORD_RECEIVES, from->rank) && has_all_sends;
}

static bool tags_vary(const struct channels *channels, uint64_t communicator)
{
    for (size_t i = 0; i < channels->count; i++)
        if (channels->at[i]->communicator == communicator &&
            channels->at[i]->flags & RECORD_TAGS_VARY)
            return true;
    return false;
}

static void take(struct channels *taken, struct channels *left, const struct stream *stream)
{
    size_t kept = 0;
    taken->count = taken->messages = 0;
    for (size_t i = 0; i < left->count; i++) {
        const struct record_channel *channel = left->at[i];
        if (channel_may_hold(channel, stream->communicator, stream->tag)) {
            taken->at[taken->count++] = channel;
            taken->messages += channel->messages;
        } else {
            left->at[kept++] = channel;
        }
    }
    left->count = kept;
}

const struct stream *streams_next(struct streams *streams)
{
    if (!streams->sends.count)
        return NULL;
    struct stream *stream = &streams->current;
    stream->communicator = streams->sends.at[0]->communicator;
    bool is_mixed = tags_vary(&streams->sends, stream->communicator) ||
                    tags_vary(&streams->receives, stream->communicator);
    stream->tag = is_mixed ? RECORD_ANY : streams->sends.at[0]->tag;
    take(&stream->sends, &streams->sends, stream);
    take(&stream->receives, &streams->receives, stream);
    return stream;
}

static uint32_t sum_tags(const struct channels *channels)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < channels->count; i++)
        sum += channels->at[i]->tag_sum;
    return sum;
}

/* Where tags vary, their sums tell that of one message, or of a channel that was missed whole. */
static int32_t find_missing_tag(const struct stream *stream, uint64_t count)
{
    for (size_t i = 0; i < stream->receives.count; i++)
        if (stream->receives.at[i]->tag < 0)
            return RECORD_ANY;
    uint32_t sum = sum_tags(&stream->sends) - sum_tags(&stream->receives);
    if (count == 1 && sum <= INT32_MAX)
        return (int32_t)sum;
    for (size_t i = 0; i < stream->sends.count; i++) {
        const struct record_channel *send = stream->sends.at[i];
        if (!(send->flags & RECORD_TAGS_VARY) && send->messages == count && send->tag_sum == sum)
            return send->tag;
    }
    return RECORD_ANY;
}

/* Messages with one tag are received in the order in which they were sent. */
struct surplus stream_surplus(const struct stream *stream)
{
    struct surplus surplus = {.tag = stream->tag};
    if (stream->sends.messages <= stream->receives.messages)
        return surplus;
    surplus.count = stream->sends.messages - stream->receives.messages;
    if (surplus.tag == RECORD_ANY)
        surplus.tag = find_missing_tag(stream, surplus.count);
    size_t candidates = 0;
    bool has_fixed = false;
    for (size_t i = 0; i < stream->sends.count; i++)
        has_fixed |= !(stream->sends.at[i]->flags & RECORD_TAGS_VARY) &&
                     stream->sends.at[i]->tag == surplus.tag;
    for (size_t i = 0; i < stream->sends.count; i++) {
        const struct record_channel *send = stream->sends.at[i];
        if (!channel_may_hold(send, stream->communicator, surplus.tag) ||
            (has_fixed && send->flags & RECORD_TAGS_VARY))
            continue;
        candidates++;
        if (!surplus.channel || send->last > surplus.channel->last)
            surplus.channel = send;
    }
    if (!surplus.channel)
        surplus.channel = stream->sends.at[0];
    surplus.is_placed = has_fixed || candidates == 1;
    return surplus;
}

/* A receive is counted when it completes, and MPI matches it by when it was posted. */
bool channels_are_in_order(const profile *job, const struct rank_state *state,
                           const struct channels *channels)
{
    if (state->record->thread_count > 1)
        return false;
    for (size_t i = 0; i < channels->count; i++)
        if (channels->at[i]->flags & RECORD_RECEIVES &&
            path_call_flags(job, channels->at[i]->path) &
                (RECORD_CALL_NONBLOCKING | RECORD_CALL_PERSISTENT))
            return false;
    return true;
}
