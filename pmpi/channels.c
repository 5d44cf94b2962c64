#include "pmpi/channels.h"

#include "plugin/support/arch.h"
#include "pmpi/peers.h"

/* Two sections' worth. Messages on further channels are counted by peer alone. */
enum { CHANNEL_LIMIT = 58 };

/* Bounds the cache in a program with many paths, peers or communicators. */
enum { ROUTE_LIMIT = 1 << 15 };

struct map routes;

static struct {
    uint64_t key;
    struct record_channel *entry;
} channels[CHANNEL_LIMIT];
static size_t channel_count;
static struct region_table table = {RECORD_CHANNELS, sizeof(struct record_channel), REGION_BULK, 0};

static record_ref find_channel(const struct route *route, uint64_t key, uint64_t communicator,
                               int world_rank)
{
    for (size_t i = 0; i < channel_count; i++)
        if (channels[i].key == key)
            return region_reference(channels[i].entry);
    struct record_channel *entry = channel_count < CHANNEL_LIMIT ? region_add(&table) : NULL;
    if (!entry)
        return 0;
    *entry = (struct record_channel){.path = route->path,
                                     .communicator = communicator,
                                     .first = arch_ticks(),
                                     .world_rank = world_rank,
                                     .least_bytes = (uint32_t)MINIMUM(route->bytes, UINT32_MAX),
                                     .signature = route->signature};
    channels[channel_count].key = key;
    channels[channel_count++].entry = entry;
    return region_publish(entry, route->flags);
}

uint64_t route_add(struct route route, uint64_t key, const struct communicator *communicator,
                   int rank)
{
    struct record_peer *peer = peer_find(communicator, rank);
    if (!peer)
        return 0;
    uint64_t traffic = region_reference(route.flags & RECORD_SENDS ? &peer->sent : &peer->received);
    uint64_t found =
        traffic << 32 | find_channel(&route, key, communicator->entry->id, peer->world_rank);
    if (routes.count >= ROUTE_LIMIT)
        map_clear(&routes);
    map_set(&routes, key, found);
    return found;
}

static uint32_t next_ordinal(const struct record_channel *channel)
{
    uint64_t ordinal = 1;
    for (size_t i = 0; i < channel_count; i++) {
        const struct record_channel *other = channels[i].entry;
        if (!(other->flags & channel->flags & (RECORD_SENDS | RECORD_RECEIVES)) ||
            other->world_rank != channel->world_rank ||
            other->communicator != channel->communicator)
            continue;
        if (other->flags & RECORD_TAGS_VARY)
            return 0;
        if (other->tag == channel->tag)
            ordinal += other->messages;
    }
    return channel_count < CHANNEL_LIMIT && ordinal <= UINT32_MAX ? (uint32_t)ordinal : 0;
}

void channel_open(struct record_channel *channel, int tag)
{
    channel->tag = tag;
    channel->ordinal = next_ordinal(channel);
    /* It was freed, or failed, before a status told its tag. */
    if (tag < 0)
        channel->flags |= RECORD_TAGS_VARY;
}

void route_count_match(const struct route *route, const struct communicator *communicator,
                       const struct record_arguments *arguments, const MPI_Status *status,
                       record_ticks start)
{
    struct route_counters matched = arguments->source == RECORD_ANY
                                        ? route_find(route, communicator, status->MPI_SOURCE)
                                        : route->counters;
    struct record_channel *channel = region_entry(matched.channel);
    if (matched.channel && start && start < channel->first)
        channel->first = start;
    if (matched.traffic)
        route_count_at(route, matched, arguments, status->MPI_TAG, start);
}

void route_take_back(const struct route *route, const struct record_arguments *arguments)
{
    struct record_traffic *traffic = region_entry(route->counters.traffic);
    traffic->bytes -= arguments->bytes;
    /* It has overwritten what was known of the one before. */
    if (--traffic->messages)
        channels_doubt();
    if (!route->counters.channel)
        return;
    struct record_channel *channel = region_entry(route->counters.channel);
    channel->tag_sum -= (uint32_t)arguments->send_tag;
    channel->messages--;
}
