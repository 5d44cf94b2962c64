#include "pmpi/communicators.h"

#include "plugin/runtime/bus_errors.h"
#include "pmpi/connections.h"
#include "pmpi/groups.h"
#include "pmpi/identities.h"
#include "pmpi/misuses.h"

/* A few freed ones are kept, since other ranks may still be waiting in them. */
enum { COMMUNICATOR_LIMIT = 1 << 16, ENTRY_LIMIT = 2048, FREED_KEPT = 16 };

struct communicator *world_communicator;

static struct communicator *pool;
static size_t pool_used;
static struct communicator *spare;
static struct communicator *oldest_freed, *newest_freed;
static size_t freed_count;
static size_t entry_count;
static struct record_communicator lent = {.freed = true};

static struct map by_handle; /* handles of different kinds never have the same value */
static struct map made_by_key;
static struct region_table table = {RECORD_COMMUNICATORS, sizeof(struct record_communicator),
                                    REGION_ESSENTIAL, 0};

static void recycle(struct communicator *communicator)
{
    communicator->entry = &lent;
    communicator->next_freed = spare;
    spare = communicator;
}

static struct record_communicator *take_from_freed(void)
{
    struct communicator *freed = oldest_freed;
    struct record_communicator *entry = freed->entry;
    oldest_freed = freed->next_freed;
    freed_count--;
    recycle(freed);
    return entry;
}

/* The hand of a clock goes round, and stops at one that has not been used since it last passed. */
static struct record_communicator *take_from_idle(void)
{
    enum { PREDEFINED = 2 }; /* they come first, and stay */
    static size_t hand;
    library_end_epoch(); /* so that all in use are found again */
    for (size_t steps = 2 * pool_used; steps > 0; steps--) {
        hand = (hand + 1) % pool_used;
        struct communicator *idle = &pool[hand];
        struct record_communicator *entry = idle->entry;
        if (hand < PREDEFINED || entry == &lent || EXCHANGE(idle->is_in_use, false))
            continue;
        memcpy(idle->saved.head, entry, sizeof idle->saved.head);
        idle->saved.last = entry->recent[entry->entered % RECORD_RECENT_COLLECTIVES];
        idle->entry = &lent;
        FETCH_ADD(record_header->lost.communicators, 1);
        return entry;
    }
    return NULL;
}

/* Zeroed; NULL if there is none. */
static struct record_communicator *take_entry(void)
{
    struct record_communicator *entry;
    if (freed_count <= FREED_KEPT && entry_count < ENTRY_LIMIT && (entry = region_add(&table))) {
        entry_count++;
        return entry;
    }
    entry = freed_count ? take_from_freed() : take_from_idle();
    if (entry) {
        STORE(entry->kind, 0);
        memset(entry, 0, sizeof *entry);
    }
    return entry;
}

/* Of its earlier collectives, only the last comes back. */
__attribute__((noinline, cold)) static struct communicator *
give_entry_back(struct communicator *communicator)
{
    struct record_communicator *entry = take_entry();
    if (!entry)
        return NULL;
    uint32_t kind;
    memcpy(&kind, communicator->saved.head, sizeof kind);
    memcpy((char *)entry + sizeof kind, communicator->saved.head + sizeof kind,
           sizeof communicator->saved.head - sizeof kind);
    entry->recent[entry->entered % RECORD_RECENT_COLLECTIVES] = communicator->saved.last;
    communicator->entry = entry;
    region_publish(entry, kind);
    return communicator;
}

static inline struct communicator *find(uint64_t key)
{
    struct communicator *found = key ? (struct communicator *)map_get(&by_handle, key) : NULL;
    if (UNLIKELY(!found))
        return NULL;
    found->is_in_use = true;
    return LIKELY(found->entry != &lent) ? found : give_entry_back(found);
}

struct communicator *communicator_find(uint64_t key)
{
    return find(key);
}

static struct communicator *allocate(void)
{
    if (!pool)
        pool = pages_new(COMMUNICATOR_LIMIT * sizeof *pool);
    if (!spare && pool && pool_used < COMMUNICATOR_LIMIT)
        recycle(&pool[pool_used++]);
    struct record_communicator *entry = spare ? take_entry() : NULL;
    if (!entry)
        return NULL;
    struct communicator *communicator = spare;
    spare = communicator->next_freed;
    communicator->entry = entry;
    return communicator;
}

static void retire(uint64_t key)
{
    struct communicator *communicator = (struct communicator *)map_get(&by_handle, key);
    if (!communicator)
        return;
    map_remove(&by_handle, key);
    library_end_epoch();
    link_release(communicator->link, false);
    segment_remove(communicator->segment);
    map_clear(&communicator->subgroups_made);
    if (communicator->entry == &lent) {
        recycle(communicator);
        return;
    }
    STORE(communicator->entry->freed, true);
    communicator->next_freed = NULL;
    if (freed_count++)
        newest_freed->next_freed = communicator;
    else
        oldest_freed = communicator;
    newest_freed = communicator;
}

/* The fields of a record_communicator that are known when it is made. */
struct description {
    enum record_communicator_kind kind;
    uint64_t id, parent, group;
    int rank, size, first_member, remote_size, remote_first_member;
    record_ref made_at;
    const char *name;
};

static void set_name(struct record_communicator *entry, const char *name)
{
    entry->name[0] = '\0';
    strncat(entry->name, name ? name : "", sizeof entry->name - 1);
}

static struct communicator *add(uint64_t key, const struct description *new)
{
    retire(key); /* it was freed out of sight, in a callback */
    struct communicator *communicator = allocate();
    if (!communicator || !map_set(&by_handle, key, (uintptr_t)communicator)) {
        FETCH_ADD(record_header->lost.communicators, 1);
        return NULL;
    }
    struct record_communicator *entry = communicator->entry;
    *communicator = (struct communicator){.entry = entry,
                                          .id = new->id,
                                          .handle = (MPI_Comm)key,
                                          .group = new->group ? new->group : new->id,
                                          .checkpoint_stride = 1,
                                          .out_degree = -1};
    entry->id = new->id;
    entry->parent = new->parent;
    entry->rank = new->rank;
    entry->size = new->size;
    entry->first_member = new->first_member;
    entry->remote_size = new->remote_size;
    entry->remote_first_member = new->remote_first_member;
    entry->made_at = new->made_at;
    set_name(entry, new->name);
    region_publish(entry, new->kind);
    return communicator;
}

static int translate(MPI_Comm comm, bool is_remote, int rank)
{
    MPI_Group group;
    if ((is_remote ? mpi.Comm_remote_group : mpi.Comm_group)(comm, &group) != MPI_SUCCESS)
        return RECORD_NOBODY;
    int world_rank = group_world_rank(group, rank);
    mpi.Group_free(&group);
    return world_rank;
}

static struct description describe(MPI_Comm comm)
{
    struct description new = {.kind = RECORD_INTRACOMMUNICATOR,
                              .first_member = translate(comm, false, 0),
                              .remote_first_member = RECORD_NOBODY};
    int is_inter = 0;
    mpi.Comm_rank(comm, &new.rank);
    mpi.Comm_size(comm, &new.size);
    mpi.Comm_test_inter(comm, &is_inter);
    if (is_inter) {
        new.kind = RECORD_INTERCOMMUNICATOR;
        mpi.Comm_remote_size(comm, &new.remote_size);
        new.remote_first_member = translate(comm, true, 0);
    }
    return new;
}

/* Asks MPI nothing: the result of MPI_Comm_idup may not be used yet. */
static struct description describe_copy(const struct communicator *parent)
{
    const struct record_communicator *entry = parent->entry;
    return (struct description){.kind = entry->kind,
                                .group = parent->group,
                                .rank = entry->rank,
                                .size = entry->size,
                                .first_member = entry->first_member,
                                .remote_size = entry->remote_size,
                                .remote_first_member = entry->remote_first_member};
}

/* No handle has this value. */
#define KEY_OF_NO_HANDLE UINT64_C(1)

void communicators_start(void)
{
    /* Sessions that came and went before need not have been the same on all ranks. */
    if (world_communicator && map_get(&by_handle, KEY_OF_NO_HANDLE)) {
        struct record_communicator *entry = world_communicator->entry;
        STORE(entry->entered, 0);
        entry->recent[0].hash = 0;
        memset(entry->checkpoints, 0, sizeof entry->checkpoints);
        set_name(entry, "MPI_COMM_WORLD");
        world_communicator->handle = mpi.world;
        world_communicator->checkpoint_stride = 1;
        map_set(&by_handle, HANDLE_KEY(mpi.world), (uintptr_t)world_communicator);
    } else {
        struct description world = describe(mpi.world);
        world.id = RECORD_WORLD_ID;
        world.name = "MPI_COMM_WORLD";
        world_communicator = add(HANDLE_KEY(mpi.world), &world);
    }
    struct description self = describe(mpi.self);
    self.id = hash_add(RECORD_WORLD_ID, (uint32_t)self.first_member);
    self.name = "MPI_COMM_SELF";
    add(HANDLE_KEY(mpi.self), &self);
    if (self.first_member == 0)
        connection_to_parent();
}

void communicators_start_session(struct job_place place)
{
    if (!world_communicator)
        world_communicator =
            add(KEY_OF_NO_HANDLE, &(struct description){.kind = RECORD_INTRACOMMUNICATOR,
                                                        .id = RECORD_WORLD_ID,
                                                        .rank = place.rank,
                                                        .size = place.size,
                                                        .remote_first_member = RECORD_NOBODY,
                                                        .name = "mpi://WORLD"});
}

/* The handle in argument `role`, or at the address in it; 0 if there is none. */
#define KEY_AT(type, call, role)                                                                   \
    (call_word(call, role) ? HANDLE_KEY(*(type *)call_pointer(call, role)) : 0)
#define KEY_IN(type, call, role)                                                                   \
    (call_is(call, TRAIT_FREES) ? KEY_AT(type, call, role)                                         \
                                : HANDLE_KEY((type)call_word(call, role)))

static inline uint64_t key_of(const struct call *call)
{
    if (call_has(call, ROLE_COMM))
        return KEY_IN(MPI_Comm, call, ROLE_COMM);
    if (call_has(call, ROLE_WINDOW))
        return KEY_IN(MPI_Win, call, ROLE_WINDOW);
    return KEY_IN(MPI_File, call, ROLE_FILE);
}

struct communicator *communicator_search(const struct call *call)
{
    return find(key_of(call));
}

record_ref communicator_freed_at(uint64_t key)
{
    record_ref path = 0;
    const struct communicator *freed = oldest_freed;
    for (size_t i = 0; freed && i < freed_count; i++, freed = freed->next_freed)
        if (HANDLE_KEY(freed->handle) == key)
            path = freed->entry->recent[freed->entry->entered % RECORD_RECENT_COLLECTIVES].path;
    return path;
}

void communicator_forget(struct call *call)
{
    /* The call itself waits for the other side, so it holds the link until it returns. */
    if (call_is(call, TRAIT_DISCONNECTS))
        call->link = call->communicator ? EXCHANGE(call->communicator->link, NULL) : NULL;
    if (call->communicator != world_communicator)
        retire(key_of(call));
}

static uint64_t hash_side(MPI_Comm comm, bool is_remote)
{
    MPI_Group group;
    if ((is_remote ? mpi.Comm_remote_group : mpi.Comm_group)(comm, &group) != MPI_SUCCESS)
        return 0;
    uint64_t hash = group_hash(group);
    mpi.Group_free(&group);
    return hash;
}

static uint64_t derive_id(const struct call *call, MPI_Comm comm, const struct description *new)
{
    struct communicator *parent = call->communicator;
    /* The others are made by all of the parent's members and no more, in groups that are apart. */
    bool is_join = !parent || call->function->step == STEP_JOIN;
    uint64_t sides = identity_of_sides(
        identity_of_group(new->first_member, new->size, is_join ? hash_side(comm, false) : 0),
        identity_of_group(new->remote_first_member, new->remote_size,
                          is_join && new->remote_size ? hash_side(comm, true) : 0));
    if (!is_join)
        return identity_of_child(parent->id, parent->made, sides);
    uint64_t tag =
        (uint32_t)call_int(call, ROLE_MAKING_TAG) + call_hash_text(call, ROLE_STRING_TAG);
    if (parent && call_is(call, TRAIT_SUBGROUP))
        return identity_of_next(&parent->subgroups_made, identity_add(parent->id, sides), tag);
    return identity_of_next(&made_by_key, sides, tag);
}

void communicator_adopt(const struct call *call)
{
    struct communicator *parent = call->communicator;
    if (parent && !call_is(call, TRAIT_SUBGROUP))
        parent->made++;
    uint64_t key = KEY_AT(MPI_Comm, call, ROLE_NEW_COMM) | KEY_AT(MPI_Win, call, ROLE_NEW_WINDOW) |
                   KEY_AT(MPI_File, call, ROLE_NEW_FILE);
    if (key == HANDLE_KEY(mpi.null_comm))
        misuse_note(RECORD_MISUSE_NULL_COMMUNICATOR, call->site.path, 0, NULL);
    if (!key || key == HANDLE_KEY(mpi.null_comm))
        return;
    /* Other threads may have taken its entry meanwhile. */
    if (parent && parent->entry == &lent)
        parent = give_entry_back(parent);
    if (!parent && call_has(call, ROLE_COMM)) {
        retire(key);
        FETCH_ADD(record_header->lost.communicators, 1);
        return;
    }
    bool is_copy = parent && call_is(call, TRAIT_COPIES);
    struct description new = is_copy ? describe_copy(parent) : describe((MPI_Comm)key);
    if (!call_has(call, ROLE_NEW_COMM))
        new.kind = call_has(call, ROLE_NEW_WINDOW) ? RECORD_WINDOW : RECORD_FILE;
    new.parent = parent ? parent->id : 0;
    new.id = derive_id(call, (MPI_Comm)key, &new);
    new.made_at = call->site.path;
    new.name = call_pointer(call, ROLE_FILE_NAME);
    if (new.name && strrchr(new.name, '/'))
        new.name = strrchr(new.name, '/') + 1;
    struct link *link = connection_of(call, new.rank);
    struct communicator *added = add(key, &new);
    if (!added)
        return;
    added->link = link;
    if (call_word(call, ROLE_SEGMENT))
        added->segment = segment_add(*(void **)call_pointer(call, ROLE_SEGMENT),
                                     call_word(call, ROLE_WINDOW_SIZE));
}

int communicator_world_rank(const struct communicator *communicator, int rank)
{
    const struct record_communicator *entry = communicator->entry;
    bool is_inter = entry->kind == RECORD_INTERCOMMUNICATOR;
    if (rank < 0 || rank >= (is_inter ? entry->remote_size : entry->size))
        return RECORD_NOBODY;
    if (communicator->group == RECORD_WORLD_ID)
        return rank;
    return entry->freed ? RECORD_NOBODY : translate(communicator->handle, is_inter, rank);
}

static int query_out_degree(const struct communicator *communicator)
{
    int topology = MPI_UNDEFINED;
    int degree = 0;
    int unused;
    mpi.Topo_test(communicator->handle, &topology);
    if (topology == MPI_CART)
        mpi.Cartdim_get(communicator->handle, &degree);
    else if (topology == MPI_GRAPH)
        mpi.Graph_neighbors_count(communicator->handle, communicator->entry->rank, &degree);
    else if (topology == MPI_DIST_GRAPH)
        mpi.Dist_graph_neighbors_count(communicator->handle, &unused, &degree, &unused);
    return topology == MPI_CART ? 2 * degree : degree;
}

int communicator_out_degree(struct communicator *communicator)
{
    if (communicator->out_degree < 0)
        communicator->out_degree = query_out_degree(communicator);
    return communicator->out_degree;
}

static int note_name(intercepted_function *next, word comm, word name)
{
    int result = next(comm, name);
    if (result == MPI_SUCCESS && current_thread && !current_thread->call_sp && LOAD(mpi.is_ready)) {
        OPEN_BUS_ERRORS(bus_errors_open());
        library_lock();
        const struct communicator *named = communicator_find(HANDLE_KEY((MPI_Comm)comm));
        if (named)
            set_name(named->entry, (const char *)name);
        library_unlock();
    }
    return result;
}

INTERCEPT(Comm_set_name, note_name)
