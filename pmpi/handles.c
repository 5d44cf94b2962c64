#include "pmpi/handles.h"

#include <string.h>
#include <sys/resource.h>

#include "plugin/record/paths.h"
#include "plugin/runtime/bus_errors.h"
#include "pmpi/library.h"

/* Most paths free what they make, or make it once. They take no room in the record. */
enum { PUBLISHED_FROM = 4 };

/* In `by_handle`, a value is a holding's index, and above it how many have that handle. */
enum { INDEX_BITS = 14, HOLDING_LIMIT = 1 << INDEX_BITS };

/* Requests of so many paths may share a handle. */
enum { SHARER_LIMIT = 16 };

struct holding {
    struct record_handles *entry; /* `own`, until it is in the record */
    struct record_handles own;
    uint64_t peak;
    uint64_t work_at_peak;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct holding holdings[HOLDING_LIMIT];
static size_t holding_count;
static struct map by_site, by_handle;
static uint64_t own_calls; /* recorded calls that only made or freed a handle */
static struct region_table table = {RECORD_HANDLES, sizeof(struct record_handles), REGION_ESSENTIAL,
                                    0};

/* No handle uses the top bits. */
static uint64_t key_of(enum record_handle_kind kind, uint64_t handle, uint64_t sharer)
{
    return handle ^ (uint64_t)kind << 60 ^ sharer << 56;
}

static struct holding *holding_in(uint64_t value)
{
    return &holdings[value % HOLDING_LIMIT];
}

/* `site` is a path, or the hash of a stack. */
static struct holding *holding_at(enum record_handle_kind kind, uint64_t site)
{
    uint64_t key = hash_add(site, kind) | 1;
    struct holding *holding = (struct holding *)map_get(&by_site, key);
    if (holding || holding_count == HOLDING_LIMIT ||
        !map_set(&by_site, key, (uintptr_t)&holdings[holding_count]))
        return holding;
    holding = &holdings[holding_count++];
    holding->own.kind = kind;
    holding->entry = &holding->own;
    return holding;
}

static void publish(struct holding *holding, record_ref path)
{
    struct record_handles *entry = path ? region_add(&table) : NULL;
    if (!entry)
        return;
    holding->own.path = path;
    memcpy(&entry->path, &holding->own.path, sizeof *entry - offsetof(struct record_handles, path));
    region_publish(entry, holding->own.kind);
    holding->entry = entry;
}

/* True if it has just become worth publishing. */
static bool grow(struct holding *holding)
{
    struct record_handles *entry = holding->entry;
    if (++entry->count <= holding->peak)
        return false;
    entry->grown_at = threads_progress();
    uint64_t work = entry->grown_at - own_calls;
    entry->rounds += holding->peak && work != holding->work_at_peak;
    holding->work_at_peak = work;
    holding->peak = entry->count;
    return holding->peak == (holding->own.kind == RECORD_HELD_REQUESTS ? 1 : PUBLISHED_FROM);
}

static bool remove_key(uint64_t key)
{
    struct map_slot *slot = by_handle.slots ? map_slot_for(&by_handle, key) : NULL;
    if (!slot || !slot->value)
        return false;
    holding_in(slot->value)->entry->count--;
    slot->value -= HOLDING_LIMIT;
    if (slot->value < HOLDING_LIMIT)
        map_remove_slot(&by_handle, slot);
    return true;
}

/* False if the key is another holding's, or there is no room. */
static bool add_key(struct holding *holding, uint64_t key)
{
    struct map_slot *slot = map_claim(&by_handle, key);
    if (!slot || (slot->value && holding_in(slot->value) != holding))
        return false;
    slot->value = (slot->value ? slot->value : (uint64_t)(holding - holdings)) + HOLDING_LIMIT;
    return true;
}

/* Returns the holding if it is to be published. */
static struct holding *add(enum record_handle_kind kind, uint64_t handle, uint64_t site)
{
    remove_key(key_of(kind, handle, 0)); /* it was freed out of sight, or is predefined */
    struct holding *holding = holding_at(kind, site);
    if (!holding)
        return NULL;
    if (add_key(holding, key_of(kind, handle, 0)))
        return grow(holding) ? holding : NULL;
    holding->entry->is_short = true;
    holding->entry->grown_at = threads_progress();
    return NULL;
}

/* The handle that an argument points to, and its kind; 0 if there is none. */
static uint64_t handle_at(const struct call *call, const enum role roles[4],
                          enum record_handle_kind *kind)
{
#define TAKE(index, type, its_kind)                                                                \
    if (call_word(call, roles[index]))                                                             \
    return *kind = (its_kind), HANDLE_KEY(*(const type *)call_pointer(call, roles[index]))
    TAKE(0, MPI_Comm, RECORD_HELD_COMMUNICATORS);
    TAKE(1, MPI_Win, RECORD_HELD_WINDOWS);
    TAKE(2, MPI_File, RECORD_HELD_FILES);
    TAKE(3, MPI_Request, RECORD_HELD_PERSISTENT);
    return 0;
}

void handles_note_made(const struct call *call)
{
    static const enum role roles[] = {ROLE_NEW_COMM, ROLE_NEW_WINDOW, ROLE_NEW_FILE,
                                      ROLE_NEW_REQUEST};
    enum record_handle_kind kind = 0;
    uint64_t handle = handle_at(call, roles, &kind);
    pthread_mutex_lock(&lock);
    struct holding *holding =
        handle && handle != HANDLE_KEY(mpi.null_comm) ? add(kind, handle, call->site.path) : NULL;
    if (holding)
        publish(holding, call->site.path);
    own_calls++;
    pthread_mutex_unlock(&lock);
}

void handles_note_freed(const struct call *call)
{
    static const enum role roles[] = {ROLE_COMM, ROLE_WINDOW, ROLE_FILE, ROLE_REQUESTS};
    enum record_handle_kind kind = 0;
    uint64_t handle = handle_at(call, roles, &kind);
    pthread_mutex_lock(&lock);
    if (handle)
        remove_key(key_of(kind, handle, 0));
    own_calls += call->thread != NULL;
    pthread_mutex_unlock(&lock);
}

/* Tells call paths apart without adding them to the record. The memo keeps it as its values. */
static uint64_t hash_stack(struct thread *thread, const struct callee *callee,
                           const struct registers *caller)
{
    const struct memo_result *known = memo_find(&thread->memo, (uintptr_t)callee, caller);
    if (known)
        return (uintptr_t)known->values;
    struct walk *walk = &thread->walk;
    walk_stack(walk, caller, WALK_FROM_CALL);
    uint64_t hash = hash_add(walk_hash(walk), (uintptr_t)callee);
    memo_add(&thread->memo, (uintptr_t)callee, caller, walk,
             (struct memo_result){.values = (int64_t *)hash});
    return hash;
}

static record_ref take_path(struct thread *thread, struct callee *callee,
                            const struct registers *caller)
{
    if (!callee->text)
        callee->text = region_add_text(callee->name, strlen(callee->name), REGION_BULK);
    walk_stack(&thread->walk, caller, WALK_FROM_CALL);
    struct record_frame leaf = {.kind = RECORD_FRAME_CALL,
                                .parent = walk_to_path(&thread->walk, REGION_BULK),
                                .object = callee->text};
    return leaf.parent && leaf.object ? paths_extend(leaf, REGION_BULK) : 0;
}

void handles_add_local(struct thread *thread, enum record_handle_kind kind, uint64_t key,
                       struct callee *callee, const struct registers *caller)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    uint64_t site = hash_stack(thread, callee, caller);
    pthread_mutex_lock(&lock);
    struct holding *holding = add(kind, key, site);
    pthread_mutex_unlock(&lock);
    if (!holding)
        return;
    /* A walk may wait for the loader, whose callers may be waiting for the lock. */
    record_ref path = take_path(thread, callee, caller);
    pthread_mutex_lock(&lock);
    publish(holding, path);
    pthread_mutex_unlock(&lock);
}

void handles_remove(enum record_handle_kind kind, uint64_t key)
{
    if (!LOAD(by_handle.count))
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    pthread_mutex_lock(&lock);
    uint64_t sharers = kind == RECORD_HELD_REQUESTS ? SHARER_LIMIT : 1;
    for (uint64_t i = 0; i < sharers && !remove_key(key_of(kind, key, i)); i++)
        continue;
    pthread_mutex_unlock(&lock);
}

void handles_rename(enum record_handle_kind kind, uint64_t old_key, uint64_t key)
{
    pthread_mutex_lock(&lock);
    uint64_t value = map_get(&by_handle, key_of(kind, old_key, 0));
    remove_key(key_of(kind, old_key, 0));
    if (value && add_key(holding_in(value), key_of(kind, key, 0)))
        holding_in(value)->entry->count++;
    pthread_mutex_unlock(&lock);
}

void handles_note_memory(void)
{
    struct rusage usage;
    struct record_handles *entry = getrusage(RUSAGE_SELF, &usage) == 0 ? region_add(&table) : NULL;
    if (entry) {
        entry->count = (uint64_t)usage.ru_maxrss * 1024;
        region_publish(entry, RECORD_HELD_MEMORY);
    }
}

struct holding *holding_add_request(record_ref path, record_ref overwriter, record_ref rival)
{
    pthread_mutex_lock(&lock);
    struct holding *holding = holding_at(RECORD_HELD_REQUESTS, path);
    if (holding && grow(holding))
        publish(holding, path);
    if (holding && overwriter)
        holding->entry->overwriter = overwriter;
    if (holding && rival && rival != path)
        holding->entry->rival = rival;
    pthread_mutex_unlock(&lock);
    return holding;
}

void holding_remove_request(struct holding *holding)
{
    pthread_mutex_lock(&lock);
    holding->entry->count--;
    pthread_mutex_unlock(&lock);
}

void holding_take_over(struct holding *holding, uint64_t key)
{
    pthread_mutex_lock(&lock);
    uint64_t i = 0;
    while (i < SHARER_LIMIT && !add_key(holding, key_of(RECORD_HELD_REQUESTS, key, i)))
        i++;
    if (i == SHARER_LIMIT) {
        holding->entry->count--;
        holding->entry->is_short = true;
    }
    pthread_mutex_unlock(&lock);
}
