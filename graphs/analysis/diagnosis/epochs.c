#include "graphs/analysis/diagnosis/epochs.h"

struct key {
    const struct rank_state *state; /* NULL for what all ranks share */
    uint64_t communicator;
    uint64_t count;
    uint32_t kind;
    int32_t peer;
};

struct epochs {
    GHashTable *entries; /* struct record_epoch */
    GHashTable *lists;   /* struct list */
};

/* The first few ranks that hold a lock, or lag behind some start. */
struct list {
    GArray *edges;
    bool is_wanted_exclusively;
};

static guint hash_key(const void *pointer)
{
    const struct key *key = pointer;
    return (g_direct_hash(key->state) * 31 + g_int64_hash(&key->communicator)) * 31 +
           (guint)key->count * 8191 + (guint)key->peer * 16 + key->kind;
}

static gboolean is_same_key(const void *first, const void *second)
{
    const struct key *a = first, *b = second;
    return a->state == b->state && a->communicator == b->communicator && a->count == b->count &&
           a->kind == b->kind && a->peer == b->peer;
}

static void insert(GHashTable *table, struct key key, const void *value)
{
    struct key *copy = g_new(struct key, 1);
    *copy = key;
    g_hash_table_insert(table, copy, (void *)value);
}

static void free_list(void *list)
{
    g_array_unref(((struct list *)list)->edges);
    g_free(list);
}

static struct list *list_for(struct epochs *epochs, struct key key)
{
    struct list *list = g_hash_table_lookup(epochs->lists, &key);
    if (!list) {
        list = g_new(struct list, 1);
        *list = (struct list){g_array_new(false, false, sizeof(struct edge)), false};
        insert(epochs->lists, key, list);
    }
    return list;
}

static void append(const struct facts *facts, GArray *edges, struct edge edge,
                   const struct rank_state *to)
{
    edge.to = (uint32_t)(to - facts->states);
    if (edges->len < WAITS_EDGE_LIMIT)
        g_array_append_val(edges, edge);
}

static const struct record_epoch *entries_of(const struct rank_state *state, size_t *count)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_EPOCHS);
    *count = entries.count;
    return entries.start;
}

static bool is_open(const struct record_epoch *epoch, enum record_epoch_kind kind)
{
    return epoch->kind == kind && epoch->begun > epoch->ended;
}

static const struct rank_state *peer_of(const struct facts *facts, const struct rank_state *state,
                                        uint64_t communicator, int32_t peer)
{
    return facts_find(facts, members_world_rank(facts->communicators, state, communicator, peer));
}

static struct key key_of(const struct rank_state *state, uint32_t kind, uint64_t communicator,
                         int32_t peer)
{
    bool is_single =
        kind == RECORD_EPOCH_WINDOW || kind == RECORD_EPOCH_LATEST || kind == RECORD_EPOCH_FURTHEST;
    return (struct key){state, communicator, 0, kind, is_single ? 0 : peer};
}

const struct record_epoch *epochs_find(const struct facts *facts, const struct rank_state *state,
                                       enum record_epoch_kind kind, uint64_t communicator,
                                       int32_t key)
{
    struct key wanted = key_of(state, kind, communicator, key);
    return g_hash_table_lookup(facts->epochs->entries, &wanted);
}

/* ---- Locks ---- */

/* MPI may put a lock off, so any call towards its target may be the one that waits for it. */
static bool may_wait_for(const profile *job, profile_path_id path,
                         const struct record_arguments *arguments, const struct record_epoch *lock)
{
    if (path_call_class(job, path) != RECORD_CALL_ONE_SIDED ||
        arguments->communicator != lock->communicator)
        return false;
    if (lock->begun - lock->ended == 1 &&
        lock->flags & (RECORD_EPOCH_GRANTED | RECORD_EPOCH_UNCHECKED))
        return false;
    if (arguments->destination < 0)
        return g_str_has_suffix(words_callee(job, path), "_all");
    return lock->peer == RECORD_ANY || lock->peer == arguments->destination;
}

static bool is_held(const profile *job, const struct rank_state *state,
                    const struct record_epoch *lock)
{
    const struct profile_rank *record = state->record;
    if (lock->begun - lock->ended > 1)
        return true;
    for (size_t i = 0; i < record->thread_count; i++) {
        const struct record_call *call = rank_state_wait_of(state, &record->threads[i]);
        if (call && may_wait_for(job, call->path, &call->arguments, lock))
            return false;
    }
    for (size_t i = 0; state->call && i < record->request_count; i++) {
        const struct record_request *request = &record->requests[i];
        if (request->state == RECORD_REQUEST_PENDING && request->waiter &&
            may_wait_for(job, request->path, &request->arguments, lock))
            return false;
    }
    return true;
}

/* Under RECORD_ANY are the locks on all targets, and under RECORD_NOBODY all exclusive ones. */
static struct key key_of_lock(uint64_t window, int32_t target)
{
    return key_of(NULL, RECORD_EPOCH_LOCK, window, target);
}

static void index_lock(struct epochs *epochs, const struct facts *facts,
                       const struct rank_state *state, const struct record_epoch *lock)
{
    struct list *list = list_for(epochs, key_of_lock(lock->communicator, lock->peer));
    bool is_exclusive = lock->flags & RECORD_EPOCH_EXCLUSIVE;
    if (!is_held(facts->job, state, lock)) {
        list->is_wanted_exclusively |= is_exclusive;
        return;
    }
    struct edge edge = {.epoch = lock};
    append(facts, list->edges, edge, state);
    if (is_exclusive)
        append(facts, list_for(epochs, key_of_lock(lock->communicator, RECORD_NOBODY))->edges, edge,
               state);
}

/* A shared lock is held up by a shared one too, if it is in line behind an exclusive one. */
static void add_holders(const struct facts *facts, struct edge edge,
                        const struct record_epoch *wanted, GArray *edges)
{
    int32_t target = wanted->peer == RECORD_ANY ? edge.arguments->destination : wanted->peer;
    struct key keys[] = {key_of_lock(wanted->communicator, target),
                         key_of_lock(wanted->communicator, RECORD_ANY)};
    const struct list *lists[] = {g_hash_table_lookup(facts->epochs->lists, &keys[0]),
                                  g_hash_table_lookup(facts->epochs->lists, &keys[1])};
    bool needs_all_gone =
        wanted->flags & RECORD_EPOCH_EXCLUSIVE || (lists[0] && lists[0]->is_wanted_exclusively);
    /* An MPI that blocks in MPI_Win_lock has not put the others' locks off either. */
    bool is_eager = g_str_equal(words_callee(facts->job, edge.path), "MPI_Win_lock");
    bool is_certain = edge.is_certain;
    edge.kind = EDGE_HOLDER;
    for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
        for (guint i = 0; lists[l] && i < lists[l]->edges->len; i++) {
            const struct edge *holder = &g_array_index(lists[l]->edges, struct edge, i);
            const struct record_epoch *lock = edge.epoch = holder->epoch;
            bool conflicts = (wanted->flags | lock->flags) & RECORD_EPOCH_EXCLUSIVE;
            edge.is_certain = is_certain && conflicts &&
                              (lock->flags & RECORD_EPOCH_GRANTED || (is_eager && lock->peer >= 0));
            if (conflicts || needs_all_gone)
                append(facts, edges, edge, &facts->states[holder->to]);
        }
}

/* ---- Post, start, complete and wait ---- */

const struct record_epoch *epochs_counterpart(const struct facts *facts,
                                              const struct rank_state *state,
                                              const struct record_epoch *epoch,
                                              const struct rank_state *peer)
{
    const struct record_epoch *own =
        epochs_find(facts, state, RECORD_EPOCH_WINDOW, epoch->communicator, 0);
    enum record_epoch_kind kind =
        epoch->kind == RECORD_EPOCH_ACCESS ? RECORD_EPOCH_EXPOSURE : RECORD_EPOCH_ACCESS;
    return own ? epochs_find(facts, peer, kind, epoch->communicator, own->peer) : NULL;
}

static void add_partner(const struct facts *facts, const struct rank_state *waiter,
                        struct edge edge, const struct record_epoch *epoch, GArray *edges)
{
    const struct rank_state *peer = peer_of(facts, waiter, epoch->communicator, epoch->peer);
    const struct record_epoch *window =
        peer ? epochs_find(facts, peer, RECORD_EPOCH_WINDOW, epoch->communicator, 0) : NULL;
    if (!window || window->flags & RECORD_EPOCH_PARTIAL)
        return;
    const struct record_epoch *theirs = epochs_counterpart(facts, waiter, epoch, peer);
    edge.kind = EDGE_PARTNER;
    edge.epoch = epoch;
    if (!theirs ||
        (epoch->kind == RECORD_EPOCH_ACCESS ? theirs->begun : theirs->ended) < epoch->begun)
        append(facts, edges, edge, peer);
}

static void add_one_sided(const struct facts *facts, const struct rank_state *waiter,
                          struct edge edge, GArray *edges)
{
    const char *function = words_callee(facts->job, edge.path);
    bool is_target = g_str_equal(function, "MPI_Win_wait") || g_str_equal(function, "MPI_Win_test");
    int32_t target = edge.arguments->destination;
    size_t count;
    const struct record_epoch *epoch = entries_of(waiter, &count);
    for (; count-- > 0; epoch++) {
        if (epoch->communicator != edge.arguments->communicator)
            continue;
        if (is_open(epoch, RECORD_EPOCH_LOCK) &&
            may_wait_for(facts->job, edge.path, edge.arguments, epoch))
            add_holders(facts, edge, epoch, edges);
        else if (is_open(epoch, is_target ? RECORD_EPOCH_EXPOSURE : RECORD_EPOCH_ACCESS) &&
                 (target < 0 || target == epoch->peer))
            add_partner(facts, waiter, edge, epoch, edges);
    }
}

/* ---- Persistent collectives and partitions ---- */

int64_t epochs_count_starts(const struct facts *facts, const struct member *member,
                            const struct record_epoch *starts)
{
    const struct record_epoch *own =
        epochs_find(facts, member->state, RECORD_EPOCH_STARTS, starts->communicator, starts->tag);
    if (own)
        return (int64_t)own->begun;
    return member->view->common->entered < (uint64_t)starts->tag ? 0 : -1;
}

static void add_late_starters(const struct facts *facts, const struct rank_state *waiter,
                              struct edge edge, GArray *edges)
{
    uint64_t id = edge.arguments->communicator;
    const struct members *members = members_find(facts->communicators, id);
    edge.kind = EDGE_START;
    edge.epoch = epochs_find(facts, waiter, RECORD_EPOCH_STARTS, id, edge.arguments->send_tag);
    edge.is_certain &= !(path_call_flags(facts->job, edge.path) & RECORD_CALL_NEIGHBOURS);
    if (!edge.epoch || !members)
        return;
    struct key key = {NULL, id, edge.epoch->begun, RECORD_EPOCH_STARTS, edge.epoch->tag};
    bool is_known = g_hash_table_contains(facts->epochs->lists, &key);
    GArray *late = list_for(facts->epochs, key)->edges;
    for (size_t i = 0; !is_known && i < members->list->len; i++) {
        int64_t starts = epochs_count_starts(facts, members_at(members, i), edge.epoch);
        if (starts >= 0 && (uint64_t)starts < edge.epoch->begun)
            append(facts, late, edge, members_at(members, i)->state);
    }
    for (guint i = 0; i < late->len; i++)
        append(facts, edges, edge, &facts->states[g_array_index(late, struct edge, i).to]);
}

static void add_unready(const struct facts *facts, const struct rank_state *waiter,
                        struct edge edge, GArray *edges)
{
    const struct record_arguments *arguments = edge.arguments;
    const struct profile_communicator *view = members_view(waiter, arguments->communicator);
    bool sends = path_sends(facts->job, edge.path);
    const struct rank_state *sender =
        sends ? waiter : peer_of(facts, waiter, arguments->communicator, arguments->source);
    size_t count = 0;
    edge.kind = EDGE_PARTITIONS;
    edge.epoch = sender && view ? entries_of(sender, &count) : NULL;
    for (; count-- > 0; edge.epoch++) {
        const struct record_epoch *send = edge.epoch;
        if (send->kind == RECORD_EPOCH_PARTITIONS && send->flags & RECORD_EPOCH_STARTED &&
            send->ready < send->partitions && send->communicator == arguments->communicator &&
            send->peer == (sends ? arguments->destination : view->rank) &&
            send->tag == (sends ? arguments->send_tag : arguments->receive_tag))
            append(facts, edges, edge, sender);
    }
}

void epochs_add_waits(const struct facts *facts, const struct rank_state *waiter, struct edge edge,
                      GArray *edges)
{
    uint32_t flags = path_call_flags(facts->job, edge.path);
    const char *function = words_callee(facts->job, edge.path);
    if ((flags & RECORD_CALL_CLASS_MASK) == RECORD_CALL_ONE_SIDED)
        add_one_sided(facts, waiter, edge, edges);
    else if (!(flags & RECORD_CALL_PERSISTENT) || edge.arguments->position)
        return;
    else if ((flags & RECORD_CALL_CLASS_MASK) == RECORD_CALL_COLLECTIVE)
        add_late_starters(facts, waiter, edge, edges);
    else if (g_str_equal(function, "MPI_Psend_init") || g_str_equal(function, "MPI_Precv_init"))
        add_unready(facts, waiter, edge, edges);
}

struct epochs *epochs_index(const struct facts *facts)
{
    struct epochs *epochs = g_new(struct epochs, 1);
    *epochs = (struct epochs){g_hash_table_new_full(hash_key, is_same_key, g_free, NULL),
                              g_hash_table_new_full(hash_key, is_same_key, g_free, free_list)};
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        size_t count;
        for (const struct record_epoch *epoch = entries_of(state, &count); count-- > 0; epoch++) {
            int32_t key = epoch->kind == RECORD_EPOCH_STARTS ? epoch->tag : epoch->peer;
            insert(epochs->entries, key_of(state, epoch->kind, epoch->communicator, key), epoch);
            if (is_open(epoch, RECORD_EPOCH_LOCK) && !(epoch->flags & RECORD_EPOCH_UNCHECKED))
                index_lock(epochs, facts, state, epoch);
        }
    }
    return epochs;
}

void epochs_free(struct epochs *epochs)
{
    g_hash_table_unref(epochs->entries);
    g_hash_table_unref(epochs->lists);
    g_free(epochs);
}
