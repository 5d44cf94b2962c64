/* Keeps the requests by handle, in bounded memory. Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_REQUEST_TABLE_H
#define ODDRANK_PMPI_REQUEST_TABLE_H

#include "pmpi/library.h"
#include "pmpi/overlaps.h"
#include "pmpi/values.h"

/* MPI may give one handle to many requests that are complete from the start, so those with the
 * same handle form a ring. A bucket holds the newest, whose `next` is the oldest. */
struct request {
    struct record_request *entry;
    struct request *next, *previous;
    struct request *next_in_bucket; /* only in the newest */
    MPI_Request handle;
    const MPI_Request *variable;  /* that first held the handle; NULL if the request is unused */
    record_ref overwriter, rival; /* as in struct record_handles */
    struct holding *holding;      /* if it is counted */
    uint64_t counted_as;          /* its place among all that were */
    uintptr_t buffer;             /* or whatever else its call took first */
    struct area area;
    const struct communicator *communicator;
    struct route route;        /* of its receive, or else of a persistent send */
    struct transfer *transfer; /* NULL but for ODDRANK_VALUES */
    uint64_t reduction;        /* its ticket, or 0 */
    bool transfer_needs_status;
    bool is_persistent;
    bool is_cancelled : 1;
    bool is_excused : 1;  /* a callback may have completed it */
    bool is_released : 1; /* its buffer may be the program's again */
    bool needs_status;
    bool is_special;  /* it may be persistent, or have a holding, layout, transfer or reduction, or
                         need a status */
    uint64_t version; /* of the call that made it */
};

extern struct request_table {
    struct request *unused;
    size_t needing_status; /* pending ones whose outcome only a status tells; needs no lock */
    bool is_counting, has_evicted, has_missed_callback;
} requests;

enum { REQUEST_BUCKET_BITS = 12 };

extern struct request_index {
    struct request *by_handle[1 << REQUEST_BUCKET_BITS];
    struct request *by_variable[4096]; /* the latest to be put into each, by its address */
} request_index;

bool request_is_known(MPI_Request handle);

/* A pending one whose buffer holds the address, or NULL. Needs no lock. */
const struct record_request *request_with_address(uintptr_t address, uintptr_t *buffer);

/* In the counts by path. */
void request_count_in(struct request *request);
void request_count_out(struct request *request);

/* At the end of MPI. */
void requests_count_remaining(void);

/* Takes one more from the pool, or evicts one. */
void requests_add_unused(void);

/* Brings back an inactive one that has made room for others; NULL if there is none. */
struct request *request_unshelve(MPI_Request handle);

/* Of several with one handle, when there is doubt. */
struct request *request_choose(struct request *newest, const MPI_Request *variable);

/* What points to the newest with that handle, or else the end of its bucket. */
static inline struct request **request_slot(MPI_Request handle)
{
    uint32_t hash = (uint32_t)HANDLE_KEY(handle) * UINT32_C(0x9e3779b1);
    struct request **slot = &request_index.by_handle[hash >> (32 - REQUEST_BUCKET_BITS)];
    while (*slot && UNLIKELY((*slot)->handle != handle))
        slot = &(*slot)->next_in_bucket;
    return slot;
}

static inline struct request *request_newest(MPI_Request handle)
{
    return *request_slot(handle);
}

static inline struct request **request_latest_in(const MPI_Request *variable)
{
    return &request_index.by_variable[(uintptr_t)variable / sizeof(MPI_Request) %
                                      COUNT_OF(request_index.by_variable)];
}

static inline void request_set_needs_status(struct request *request, bool needs_status)
{
    if (LIKELY(needs_status == request->needs_status))
        return;
    STORE(requests.needing_status, requests.needing_status + (needs_status ? 1 : SIZE_MAX));
    request->needs_status = needs_status;
    request->is_special = true;
}

/* When it is no longer pending. */
static inline void request_settle(struct request *request)
{
    if (UNLIKELY(request->holding))
        request_count_out(request);
    area_close(&request->area);
}

/* Takes from it all that makes it special. */
void request_strip(struct request *request);

static inline void request_recycle(struct request *request)
{
    if (UNLIKELY(request->is_special))
        request_strip(request);
    area_close(&request->area);
    request->variable = NULL;
    STORE(request->entry->state, RECORD_REQUEST_UNUSED);
    request->next = requests.unused;
    requests.unused = request;
}

static inline void request_link_in(struct request *request, MPI_Request handle)
{
    struct request **slot = request_slot(handle), *newest = *slot;
    *slot = request;
    request->handle = handle;
    if (!newest) {
        request->next_in_bucket = NULL;
        request->next = request->previous = request;
        return;
    }
    request->next_in_bucket = newest->next_in_bucket;
    request->next = newest->next;
    request->previous = newest;
    request->next->previous = newest->next = request;
}

static inline void request_take_out(struct request **slot, struct request *request)
{
    if (request->next == request) {
        *slot = request->next_in_bucket;
    } else {
        request->previous->next = request->next;
        request->next->previous = request->previous;
        if (*slot == request) {
            request->previous->next_in_bucket = request->next_in_bucket;
            *slot = request->previous;
        }
    }
    request_recycle(request);
}

/* The newest with that handle, still to be filled in; NULL if there is no room. */
static inline struct request *request_put_in(MPI_Request handle)
{
    if (UNLIKELY(!requests.unused))
        requests_add_unused();
    struct request *request = requests.unused;
    if (UNLIKELY(!request)) {
        FETCH_ADD(record_header->lost.requests, 1);
        return NULL;
    }
    requests.unused = request->next;
    request_link_in(request, handle);
    return request;
}

/* The one that a call completes or frees. */
static inline struct request *request_meant_by(struct request *newest, const MPI_Request *variable)
{
    if (newest->next == newest)
        return newest;
    struct request *latest = *request_latest_in(variable);
    bool is_certain = latest && latest->variable == variable && latest->handle == newest->handle &&
                      !latest->is_released && !(latest->rival | latest->previous->rival) &&
                      latest->previous->variable != variable;
    return LIKELY(is_certain) ? latest : request_choose(newest, variable);
}

#endif
