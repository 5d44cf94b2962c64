/* Counts the point-to-point messages, by peer and by channel. Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_CHANNELS_H
#define ODDRANK_PMPI_CHANNELS_H

#include "pmpi/communicators.h"

/* Notes that the counts may be wrong, since a message came or went out of sight. Needs no lock. */
static inline void channels_doubt(void)
{
    FETCH_ADD(record_header->lost.messages, 1);
}

/* What route_add() has returned: a traffic's reference in the high half, a channel's in the low. */
extern struct map routes;

__attribute__((cold)) uint64_t route_add(struct route route, uint64_t key,
                                         const struct communicator *communicator, int rank);

static inline uint64_t route_key(const struct route *route, uint64_t communicator, int rank)
{
    /* No shifts: for one, GCC may load 8 bytes where it has just stored 4. See Makefile.am. */
    return (route->path * UINT64_C(0xd6e8feb86659fd93) +
            (uint32_t)rank * UINT64_C(0xbf58476d1ce4e5b9) +
            route->signature_hash * UINT64_C(0x94d049bb133111eb) + route->flags) ^
           communicator;
}

static inline struct route_counters route_counters_in(uint64_t found)
{
    return (struct route_counters){(record_ref)(found >> 32), (record_ref)found};
}

/* Where the messages with that rank of the communicator, which may be NULL, are counted. */
static inline struct route_counters route_find(const struct route *route,
                                               const struct communicator *communicator, int rank)
{
    if (UNLIKELY(rank < 0))
        return (struct route_counters){0};
    if (UNLIKELY(!communicator)) {
        channels_doubt();
        return (struct route_counters){0};
    }
    uint64_t key = route_key(route, communicator->entry->id, rank);
    uint64_t found = map_get(&routes, key);
    if (UNLIKELY(!found))
        found = route_add(*route, key, communicator, rank);
    return route_counters_in(found);
}

__attribute__((cold)) void channel_open(struct record_channel *channel, int tag);

static inline void route_count_at(const struct route *route, struct route_counters counters,
                                  const struct record_arguments *arguments, int tag,
                                  record_ticks start)
{
    if (UNLIKELY(!counters.traffic)) {
        if (route->flags & RECORD_FROM_ANY)
            channels_doubt();
        return;
    }
    struct record_traffic *traffic = region_entry(counters.traffic);
    traffic->bytes += arguments->bytes;
    traffic->last_communicator = arguments->communicator;
    traffic->last_bytes = arguments->bytes;
    traffic->last_tag = tag;
    traffic->last_path = route->path;
    traffic->messages++;
    if (UNLIKELY(!counters.channel))
        return;
    struct record_channel *channel = region_entry(counters.channel);
    if (UNLIKELY(!channel->messages))
        channel_open(channel, tag);
    if (UNLIKELY(tag != channel->tag))
        channel->flags |= RECORD_TAGS_VARY;
    if (UNLIKELY(route->bytes < channel->least_bytes))
        channel->least_bytes = (uint32_t)route->bytes;
    channel->tag_sum += (uint32_t)tag;
    channel->last = start;
    channel->messages++;
}

static inline void route_count(const struct route *route, const struct record_arguments *arguments,
                               int tag, record_ticks start)
{
    route_count_at(route, route->counters, arguments, tag, start);
}

/* The same for a receive whose status tells what it has matched. */
void route_count_match(const struct route *route, const struct communicator *communicator,
                       const struct record_arguments *arguments, const MPI_Status *status,
                       record_ticks start);

/* Undoes route_count() for a send that MPI has refused. */
void route_take_back(const struct route *route, const struct record_arguments *arguments);

#endif
