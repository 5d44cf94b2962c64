#include "pmpi/requests.h"

#include "pmpi/channels.h"
#include "pmpi/handles.h"
#include "pmpi/overlaps.h"
#include "pmpi/peers.h"
#include "pmpi/reductions.h"
#include "pmpi/values.h"

enum { REQUEST_LIMIT = 1 << 14, SHELF_LIMIT = 1 << 15, BUCKET_BITS = 12 };

/* Pending requests are counted by path only while there are many, and at the end. */
enum { MANY_REQUESTS = 1024 };

/* How many are looked at for one with a certain variable, or for one to evict. */
enum { SEARCH_LIMIT = 16 };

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
    struct route sending, receiving;
    struct transfer *transfer; /* NULL but for ODDRANK_VALUES */
    uint64_t reduction;        /* its ticket, or 0; set only if it does not receive */
    bool transfer_needs_status;
    bool is_persistent;
    bool is_cancelled;
    bool is_excused;  /* a callback may have completed it */
    bool is_released; /* its buffer may be the program's again */
    bool needs_status;
};

size_t requests_needing_status;

static struct request pool[REQUEST_LIMIT];
static size_t pool_used;
static struct request *unused;
static struct request *by_handle[1 << BUCKET_BITS];
static struct region_table table = {RECORD_REQUESTS, sizeof(struct record_request),
                                    REGION_ESSENTIAL, 0};

/* The latest to be put into each variable, by its address. */
static struct request *by_variable[4096];

/* Inactive persistent requests that have made room in the record. */
static struct shelved {
    struct request request;
    struct record_request entry;
    struct shelved *next_unused;
} shelf[SHELF_LIMIT], *unused_shelved;
static size_t shelf_used;
static struct map shelved_by_handle;

static bool is_counting, has_evicted, has_missed_callback;
static size_t counted;
static uint64_t ever_counted;

/* What points to the newest with that handle, or else the end of its bucket. */
static inline struct request **slot_of(MPI_Request handle)
{
    struct request **slot = &by_handle[map_home(HANDLE_KEY(handle)) % COUNT_OF(by_handle)];
    while (*slot && UNLIKELY((*slot)->handle != handle))
        slot = &(*slot)->next_in_bucket;
    return slot;
}

static inline struct request *newest_with(MPI_Request handle)
{
    return *slot_of(handle);
}

static struct request **latest_in(const MPI_Request *variable)
{
    return &by_variable[(uintptr_t)variable / sizeof(MPI_Request) % COUNT_OF(by_variable)];
}

/* ---- Counts by path ---- */

__attribute__((noinline)) static void count_in(struct request *request)
{
    if (request->holding || request->is_excused)
        return;
    request->holding =
        holding_add_request(request->entry->path, request->overwriter, request->rival);
    counted += request->holding != NULL;
    request->counted_as = ++ever_counted;
}

__attribute__((noinline)) static void count_out(struct request *request)
{
    holding_remove_request(request->holding);
    request->holding = NULL;
    if (--counted < MANY_REQUESTS / 2)
        is_counting = false;
}

static void start_counting(void)
{
    for (size_t i = 0; !is_counting && i < pool_used; i++)
        if (pool[i].entry->state == RECORD_REQUEST_PENDING)
            count_in(&pool[i]);
    is_counting = true;
}

void requests_count_remaining(void)
{
    if (!LOAD(has_missed_callback))
        start_counting();
}

/* ---- The table ---- */

static void set_needs_status(struct request *request, bool needs_status)
{
    if (needs_status == request->needs_status)
        return;
    STORE(requests_needing_status, requests_needing_status + (needs_status ? 1 : SIZE_MAX));
    request->needs_status = needs_status;
}

/* When it is no longer pending. */
static inline void settle(struct request *request)
{
    if (UNLIKELY(request->holding))
        count_out(request);
    area_close(&request->area);
}

static inline void recycle(struct request *request)
{
    settle(request);
    area_clear(&request->area);
    request->variable = NULL;
    if (UNLIKELY(request->transfer)) {
        transfer_free(request->transfer);
        request->transfer = NULL;
        request->transfer_needs_status = false;
    }
    set_needs_status(request, false);
    STORE(request->entry->state, RECORD_REQUEST_UNUSED);
    request->next = unused;
    unused = request;
}

static inline void link_in(struct request *request, MPI_Request handle)
{
    struct request **slot = slot_of(handle), *newest = *slot;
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

static inline void take_out(struct request **slot, struct request *request)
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
    recycle(request);
}

static bool shelve(struct request *request)
{
    struct shelved *place = unused_shelved             ? unused_shelved
                            : shelf_used < SHELF_LIMIT ? &shelf[shelf_used]
                                                       : NULL;
    if (!place || !map_set(&shelved_by_handle, HANDLE_KEY(request->handle), (uintptr_t)place))
        return false;
    shelf_used += place != unused_shelved;
    unused_shelved = place->next_unused;
    *place = (struct shelved){*request, *request->entry, NULL};
    request->transfer = NULL;
    request->transfer_needs_status = false;
    request->area.layout = NULL;
    return true;
}

enum loss { LOSS_NONE, LOSS_OF_SEND, LOSS_OF_RECEIVE, LOSS_OF_RECENT, LOSS_TOO_GREAT };

/* What a hang is least likely to be about is the cheapest. */
static enum loss loss_of(const struct request *request)
{
    const struct record_request *entry = request->entry;
    if (entry->state == RECORD_REQUEST_INACTIVE)
        return LOSS_NONE;
    if (request->is_persistent || entry->state != RECORD_REQUEST_PENDING)
        return LOSS_TOO_GREAT;
    if (entry->waiter || ever_counted - request->counted_as < MANY_REQUESTS)
        return LOSS_OF_RECENT;
    return entry->arguments.source != RECORD_NOBODY ? LOSS_OF_RECEIVE : LOSS_OF_SEND;
}

/* Makes room, roughly at the cost of the oldest. An evicted request is still counted. */
static void evict(void)
{
    static size_t hand;
    struct request *victim = &pool[hand++ % pool_used];
    for (int i = 1; i < SEARCH_LIMIT && loss_of(victim) > LOSS_OF_SEND; i++) {
        struct request *other = &pool[hand++ % pool_used];
        victim = loss_of(other) < loss_of(victim) ? other : victim;
    }
    if (loss_of(victim) == LOSS_TOO_GREAT)
        return;
    has_evicted = true;
    if (!victim->is_persistent || !shelve(victim))
        FETCH_ADD(record_header->lost.requests, 1);
    if (victim->transfer && victim->transfer_needs_status)
        fingerprinting->unfollowed++;
    if (victim->holding) {
        holding_take_over(victim->holding, HANDLE_KEY(victim->handle));
        victim->holding = NULL;
        counted--;
    }
    take_out(slot_of(victim->handle), victim);
}

__attribute__((noinline)) static void add_unused(void)
{
    if (pool_used >= MANY_REQUESTS)
        start_counting();
    if (pool_used < REQUEST_LIMIT && (pool[pool_used].entry = region_add(&table))) {
        unused = &pool[pool_used++];
        region_publish(unused->entry, RECORD_REQUEST_INACTIVE);
    } else if (pool_used) {
        start_counting();
        evict();
    }
}

/* The newest with that handle, still to be filled in; NULL if there is no room. */
static inline struct request *put_in(MPI_Request handle)
{
    if (UNLIKELY(!unused))
        add_unused();
    struct request *request = unused;
    if (UNLIKELY(!request)) {
        FETCH_ADD(record_header->lost.requests, 1);
        return NULL;
    }
    unused = request->next;
    link_in(request, handle);
    return request;
}

__attribute__((noinline)) static struct request *unshelve(MPI_Request handle)
{
    struct shelved *place = (struct shelved *)map_get(&shelved_by_handle, HANDLE_KEY(handle));
    struct request *request = place ? put_in(handle) : NULL;
    if (!request)
        return NULL;
    place->request.entry = request->entry;
    place->request.next = request->next;
    place->request.previous = request->previous;
    place->request.next_in_bucket = request->next_in_bucket;
    *request = place->request;
    *request->entry = place->entry;
    map_remove(&shelved_by_handle, HANDLE_KEY(handle));
    place->next_unused = unused_shelved;
    unused_shelved = place;
    return request;
}

/* Of several with one handle, the latest that was put into `variable`; NULL if none is known. */
static struct request *find_by_variable(struct request *newest, const MPI_Request *variable)
{
    struct request *request = *latest_in(variable);
    if (request && request->variable == variable && request->handle == newest->handle)
        return request;
    request = newest;
    for (int i = 0; i < SEARCH_LIMIT && (i == 0 || request != newest); i++) {
        if (request->variable == variable)
            return request;
        request = request->previous;
    }
    return NULL;
}

/* A handle that the program or a binding has copied is taken for the newest, as older ones are
 * likelier to have been forgotten. Those that stay inherit the doubt. */
__attribute__((noinline)) static struct request *choose(struct request *newest,
                                                        const MPI_Request *variable)
{
    struct request *request = find_by_variable(newest, variable);
    if (!request) {
        /* Another thread may have been given the handle before this one's wait has returned. */
        request = mpi.is_threaded && newest->previous->entry->waiter ? newest->previous : newest;
        request->rival = request->rival ? request->rival : request->entry->path;
        request->is_released = true;
    }
    struct request *heir = request->previous;
    request->is_released |= heir->variable == variable;
    heir->is_released |= request->is_released;
    if (!heir->rival || heir->rival == heir->entry->path)
        heir->rival = request->rival;
    return request;
}

/* The one that a call completes or frees. */
static inline struct request *meant_by(struct request *newest, const MPI_Request *variable)
{
    return newest->next == newest ? newest : choose(newest, variable);
}

/* ---- What calls do to requests ---- */

static inline void activate(struct request *request, record_ticks now)
{
    request->is_cancelled = request->is_excused = request->is_released = false;
    set_needs_status(request,
                     is_wildcard(&request->entry->arguments) || request->transfer_needs_status);
    request->entry->waiter = 0;
    request->entry->start = now;
    STORE(request->entry->state, RECORD_REQUEST_PENDING);
    if (request->area.end)
        area_open(&request->area);
    if (UNLIKELY(is_counting))
        count_in(request);
}

void request_add(const struct call *call, const MPI_Request *variable)
{
    if (UNLIKELY(call_is_flagged(call, RECORD_CALL_PERSISTENT)))
        handles_note_made(call);
    struct request *request = put_in(*variable);
    if (UNLIKELY(!request))
        return;
    struct request **latest = latest_in(variable);
    if (*latest && (*latest)->variable == variable && !(*latest)->overwriter)
        (*latest)->overwriter = call->site.path;
    *latest = request;
    request->variable = variable;
    request->buffer = call->args[1];
    request->overwriter = request->rival = 0;

    const struct record_arguments *arguments = &call->entry->arguments;
    request->entry->path = call->site.path;
    request->entry->arguments = *arguments;
    request->communicator = call->communicator;
    if (arguments->source != RECORD_NOBODY) {
        request->receiving = call->receiving;
        area_set(&request->area, call);
    } else {
        request->reduction = call_is(call, TRAIT_REDUCES) ? call->reduction : 0;
    }
    request->is_persistent = call_is_flagged(call, RECORD_CALL_PERSISTENT);
    if (!request->is_persistent) {
        activate(request, call->start);
        return;
    }
    bool sends = function_class(call->function) == RECORD_CALL_SEND;
    request->sending = sends ? call->sending : (struct route){0};
    /* Starting a persistent collective takes no new place in its communicator's history. */
    request->entry->arguments.position = 0;
    STORE(request->entry->state, RECORD_REQUEST_INACTIVE);
}

bool request_is_known(MPI_Request handle)
{
    return *slot_of(handle) || map_get(&shelved_by_handle, HANDLE_KEY(handle));
}

const struct record_request *request_with_address(uintptr_t address, uintptr_t *buffer)
{
    for (size_t i = 0; i < pool_used; i++) {
        const struct record_request *entry = pool[i].entry;
        *buffer = pool[i].buffer;
        if (entry->state == RECORD_REQUEST_PENDING && (void *)*buffer != MPI_IN_PLACE &&
            address - *buffer < entry->arguments.bytes)
            return entry;
    }
    return NULL;
}

bool request_keep_transfer(MPI_Request handle, struct transfer *transfer, bool needs_status)
{
    struct request *newest = newest_with(handle);
    if (!newest || newest->transfer)
        return false;
    newest->transfer = transfer;
    newest->transfer_needs_status = needs_status;
    if (needs_status && !newest->is_persistent)
        set_needs_status(newest, true);
    return true;
}

struct transfer *request_transfer(MPI_Request handle)
{
    struct request *request = newest_with(handle);
    return request ? request->transfer : NULL;
}

uint64_t request_start(MPI_Request handle, record_ticks now)
{
    struct request *request = newest_with(handle);
    if (UNLIKELY(!request))
        request = unshelve(handle);
    if (!request || !request->is_persistent)
        return 0;
    activate(request, now);
    const struct record_request *entry = request->entry;
    if (entry->arguments.source == RECORD_NOBODY && UNLIKELY(request->reduction))
        reduction_start(request->reduction, now);
    route_count(&request->sending, &entry->arguments, entry->arguments.send_tag, now);
    return entry->arguments.bytes;
}

void request_rename(MPI_Request old_handle, MPI_Request handle)
{
    struct request **slot = slot_of(old_handle), *request = *slot;
    handles_rename(RECORD_HELD_PERSISTENT, HANDLE_KEY(old_handle), HANDLE_KEY(handle));
    if (!request || request->next != request || newest_with(handle))
        return;
    *slot = request->next_in_bucket;
    link_in(request, handle);
}

const struct record_arguments *request_await(MPI_Request handle, const struct thread *thread)
{
    struct request *request = newest_with(handle);
    if (!request || request->entry->state != RECORD_REQUEST_PENDING)
        return NULL;
    request->entry->waiter_progress = thread->entry->progress;
    request->entry->waiter = region_reference(thread->entry);
    return &request->entry->arguments;
}

static inline void count_receive(const struct request *request, const MPI_Status *status)
{
    const struct record_request *entry = request->entry;
    if (LIKELY(!request->needs_status) || !status) {
        route_count(&request->receiving, &entry->arguments, entry->arguments.receive_tag,
                    entry->start);
        return;
    }
    int was_cancelled = 0;
    if (request->is_cancelled)
        mpi.Test_cancelled(status, &was_cancelled);
    const struct communicator *communicator = request->communicator;
    bool is_reused = communicator && communicator->entry->id != entry->arguments.communicator;
    if (!was_cancelled)
        route_count_match(&request->receiving, is_reused ? NULL : communicator, &entry->arguments,
                          status, entry->start);
}

static void forget_evicted(MPI_Request handle)
{
    if (UNLIKELY(has_evicted) && handle != mpi.null_request)
        handles_remove(RECORD_HELD_REQUESTS, HANDLE_KEY(handle));
}

bool request_complete(MPI_Request handle, const MPI_Request *variable, const MPI_Status *status)
{
    struct request **slot = slot_of(handle);
    if (!*slot) {
        forget_evicted(handle);
        return handle != mpi.null_request;
    }
    struct request *request = meant_by(*slot, variable);
    if (request->entry->state != RECORD_REQUEST_PENDING)
        return false;
    if (request->entry->arguments.source != RECORD_NOBODY)
        count_receive(request, status);
    else if (UNLIKELY(request->reduction) && !request->is_released)
        reduction_complete(request->reduction, arch_ticks());
    if (UNLIKELY(request->transfer)) {
        if (!request->is_released)
            transfer_check_given(request->transfer);
        transfer_complete(request->transfer, status, request->is_cancelled);
    }
    if (request->is_persistent) {
        settle(request);
        set_needs_status(request, false);
        STORE(request->entry->state, RECORD_REQUEST_INACTIVE);
    } else {
        take_out(slot, request);
    }
    return true;
}

void request_release(MPI_Request handle)
{
    struct request *newest = newest_with(handle), *request = newest;
    while (request && !request->is_released) {
        request->is_released = true;
        request = request->previous;
    }
    if (newest)
        area_close(&newest->area);
}

void request_cancel(MPI_Request handle)
{
    struct request *request = newest_with(handle);
    if (request && request->entry->arguments.source != RECORD_NOBODY) {
        request->is_cancelled = true;
        area_close(&request->area);
        set_needs_status(request, true);
    } else if (request && request->entry->arguments.destination >= 0) {
        channels_doubt();
    }
}

void request_free(const MPI_Request *variable)
{
    struct request **slot = slot_of(*variable);
    if (UNLIKELY(!*slot) && unshelve(*variable))
        slot = slot_of(*variable);
    struct request *request = *slot ? meant_by(*slot, variable) : NULL;
    if (!request || request->is_persistent)
        handles_remove(RECORD_HELD_PERSISTENT, HANDLE_KEY(*variable));
    if (!request) {
        forget_evicted(*variable);
        return;
    }
    /* A receive that is freed while pending still takes a message, at a time that nobody sees. */
    if (request->entry->state == RECORD_REQUEST_PENDING &&
        request->entry->arguments.source != RECORD_NOBODY) {
        if (request->is_cancelled)
            channels_doubt();
        else
            count_receive(request, NULL);
    }
    take_out(slot, request);
}

static void excuse(MPI_Request handle)
{
    struct request *newest = newest_with(handle), *request = newest;
    if (!newest) {
        forget_evicted(handle);
        return;
    }
    while (request->is_excused && request->previous != newest)
        request = request->previous;
    request->is_excused = true;
    settle(request);
    request_release(handle);
}

void requests_excuse(const MPI_Request *handles, int count)
{
    if (!library_try_lock()) {
        STORE(has_missed_callback, true);
        return;
    }
    for (int i = 0; i < count; i++)
        excuse(handles[i]);
    library_unlock();
}
