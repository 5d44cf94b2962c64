/* One end of a message, and where it is to be counted: see channels.h. */
#ifndef ODDRANK_PMPI_ROUTE_H
#define ODDRANK_PMPI_ROUTE_H

#include "plugin/record/format_messages.h"

struct route {
    struct route_counters {
        record_ref traffic; /* 0 if there is no peer, or not yet */
        record_ref channel; /* 0 also if there was no room */
    } counters;
    uint64_t bytes;
    record_ref path;
    uint32_t flags;
    struct record_signature signature; /* these two only until the counters are known */
    uint32_t signature_hash;
};

/* Field by field, as arguments_copy(). */
static inline void route_copy(struct route *to, const volatile struct route *from)
{
    to->counters.traffic = from->counters.traffic;
    to->counters.channel = from->counters.channel;
    to->bytes = from->bytes;
    to->path = from->path;
    to->flags = from->flags;
    if (UNLIKELY(to->flags & RECORD_FROM_ANY)) {
        to->signature = ((const struct route *)from)->signature;
        to->signature_hash = from->signature_hash;
    }
}

#endif
