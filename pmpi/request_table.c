#include "pmpi/request_table.h"

#include "pmpi/handles.h"

enum { REQUEST_LIMIT = 1 << 14, SHELF_LIMIT = 1 << 15 };

/* Pending requests are counted by path only while there are many, and at the end. */
enum { MANY_REQUESTS = 1024 };

/* How many are looked at for one with a certain variable, or for one to evict. */
enum { SEARCH_LIMIT = 16 };

HOT struct request_table requests;
struct request_index request_index;

static struct request pool[REQUEST_LIMIT];
static size_t pool_used;
static struct region_table table = {RECORD_REQUESTS, sizeof(struct record_request),
                                    REGION_ESSENTIAL, 0};

/* Inactive persistent requests that have made room in the record. */
static struct shelved {
    struct request request;
    struct record_request entry;
    struct shelved *next_unused;
} shelf[SHELF_LIMIT], *unused_shelved;
static size_t shelf_used;
static struct map shelved_by_handle;

static size_t counted;
static uint64_t ever_counted;

/* ---- Counts by path ---- */

void request_count_in(struct request *request)
{
    if (request->holding || request->is_excused)
        return;
    request->holding =
        holding_add_request(request->entry->path, request->overwriter, request->rival);
    request->is_special = true;
    counted += request->holding != NULL;
    request->counted_as = ++ever_counted;
}

void request_count_out(struct request *request)
{
    holding_remove_request(request->holding);
    request->holding = NULL;
    if (--counted < MANY_REQUESTS / 2)
        requests.is_counting = false;
}

static void start_counting(void)
{
    for (size_t i = 0; !requests.is_counting && i < pool_used; i++)
        if (pool[i].entry->state == RECORD_REQUEST_PENDING)
            request_count_in(&pool[i]);
    requests.is_counting = true;
}

void requests_count_remaining(void)
{
    if (!LOAD(requests.has_missed_callback))
        start_counting();
}

/* ---- The table ---- */

void request_strip(struct request *request)
{
    request_settle(request);
    area_clear(&request->area);
    if (request->transfer) {
        transfer_free(request->transfer);
        request->transfer = NULL;
        request->transfer_needs_status = false;
    }
    request_set_needs_status(request, false);
    request->is_special = false;
    request->version = 0;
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
    requests.has_evicted = true;
    if (!victim->is_persistent || !shelve(victim))
        FETCH_ADD(record_header->lost.requests, 1);
    if (victim->transfer && victim->transfer_needs_status)
        fingerprinting->unfollowed++;
    if (victim->holding) {
        holding_take_over(victim->holding, HANDLE_KEY(victim->handle));
        victim->holding = NULL;
        counted--;
    }
    request_take_out(request_slot(victim->handle), victim);
}

void requests_add_unused(void)
{
    if (pool_used >= MANY_REQUESTS)
        start_counting();
    if (pool_used < REQUEST_LIMIT && (pool[pool_used].entry = region_add(&table))) {
        requests.unused = &pool[pool_used++];
        region_publish(requests.unused->entry, RECORD_REQUEST_INACTIVE);
    } else if (pool_used) {
        start_counting();
        evict();
    }
}

struct request *request_unshelve(MPI_Request handle)
{
    struct shelved *place = (struct shelved *)map_get(&shelved_by_handle, HANDLE_KEY(handle));
    struct request *request = place ? request_put_in(handle) : NULL;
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
    struct request *request = *request_latest_in(variable);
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
struct request *request_choose(struct request *newest, const MPI_Request *variable)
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

bool request_is_known(MPI_Request handle)
{
    return *request_slot(handle) || map_get(&shelved_by_handle, HANDLE_KEY(handle));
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
