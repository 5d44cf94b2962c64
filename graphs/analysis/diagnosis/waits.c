#include "graphs/analysis/diagnosis/waits.h"

#include "graphs/analysis/diagnosis/epochs.h"
#include "graphs/analysis/diagnosis/joins.h"
#include "graphs/analysis/diagnosis/locks.h"

struct builder {
    const struct facts *facts;
    GArray *graph;
    GHashTable *shared; /* the indices of nodes that are no rank, by struct node */
    const struct rank_state *waiter;
    GArray *unmet;   /* of struct edge: what the waiter still lacks */
    GArray *doubted; /* what it seems to have been given, in case it lacks nothing else */
};

static void clear_node(void *node)
{
    g_array_unref(((struct node *)node)->edges);
}

static guint hash_node(const void *key)
{
    const struct node *node = key;
    return g_int64_hash(&node->communicator) ^ (guint)(node->position * 31 + node->kind);
}

static gboolean is_same_node(const void *first, const void *second)
{
    const struct node *a = first, *b = second;
    return a->kind == b->kind && a->communicator == b->communicator && a->position == b->position;
}

static uint32_t add_node(GArray *graph, struct node node)
{
    if (!node.edges)
        node.edges = g_array_new(false, false, sizeof(struct edge));
    g_array_append_val(graph, node);
    return graph->len - 1;
}

static bool find_shared(struct builder *builder, struct node node, uint32_t *index)
{
    *index = GPOINTER_TO_UINT(g_hash_table_lookup(builder->shared, &node));
    if (*index)
        return true;
    *index = add_node(builder->graph, node);
    struct node *key = g_new(struct node, 1);
    *key = node;
    g_hash_table_insert(builder->shared, key, GUINT_TO_POINTER(*index));
    return false;
}

static uint32_t unrecorded_node(struct builder *builder)
{
    uint32_t index;
    find_shared(builder, (struct node){.kind = NODE_UNRECORDED}, &index);
    return index;
}

static uint32_t node_of(struct builder *builder, const struct rank_state *state)
{
    return state ? (uint32_t)(state - builder->facts->states) : unrecorded_node(builder);
}

static uint32_t members_node(struct builder *builder, struct node node)
{
    uint32_t index;
    if (find_shared(builder, node, &index))
        return index;
    GArray *edges = waits_node(builder->graph, index)->edges;
    const struct members *members = members_find(builder->facts->communicators, node.communicator);
    struct edge edge = {.kind = EDGE_MEMBER, .is_certain = true};
    for (size_t i = 0; members && i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        edge.to = node_of(builder, member->state);
        if (node.kind == NODE_ANY_MEMBER || member->view->common->entered < node.position)
            g_array_append_val(edges, edge);
    }
    /* Ranks without a record are blamed only when no other is late. */
    bool is_incomplete = !members || members->list->len < members->size;
    if (is_incomplete && !facts_are_whole(builder->facts) &&
        (node.kind == NODE_ANY_MEMBER || !edges->len)) {
        edge.to = unrecorded_node(builder);
        edge.is_certain = false;
        g_array_append_val(edges, edge);
    }
    return index;
}

static void add_edge(struct builder *builder, struct edge edge, bool is_unmet)
{
    edge.is_certain &= is_unmet;
    GArray *edges = is_unmet ? builder->unmet : builder->doubted;
    if (edges->len < WAITS_EDGE_LIMIT)
        g_array_append_val(edges, edge);
}

/* False if the peer is nobody, or cannot be told. `peer` is NULL if it has no record. */
static bool find_peer(const struct builder *builder, uint64_t communicator, int32_t number,
                      const struct rank_state **peer)
{
    const struct facts *facts = builder->facts;
    int32_t rank = members_world_rank(facts->communicators, builder->waiter, communicator, number);
    *peer = facts_find(facts, rank);
    return *peer || (number >= 0 && communicator && !facts_are_whole(facts));
}

/* Whether some members belong to a spawned or connected job, or are otherwise not known. */
static bool has_strangers(const struct facts *facts, uint64_t communicator)
{
    const struct members *members = members_find(facts->communicators, communicator);
    return members && members->list->len < members->size && facts_are_whole(facts);
}

static void add_receive(struct builder *builder, struct edge edge)
{
    const struct record_arguments *receive = edge.arguments;
    const struct rank_state *source;
    edge.kind = EDGE_RECEIVE;
    if (receive->source == RECORD_ANY && receive->communicator) {
        source = messages_find_supplier(builder->facts, builder->waiter, receive, &edge.supply);
        struct node any = {.kind = NODE_ANY_MEMBER, .communicator = receive->communicator};
        /* Of several such receives, one may already have taken the message. */
        bool is_served = edge.supply == SUPPLY_FITS && edge.path == builder->waiter->call->path;
        if (!is_served && has_strangers(builder->facts, receive->communicator))
            return;
        edge.to = is_served ? node_of(builder, source) : members_node(builder, any);
        edge.is_certain &= edge.supply <= SUPPLY_OTHER;
        add_edge(builder, edge, !is_served);
    } else if (find_peer(builder, receive->communicator, receive->source, &source)) {
        edge.to = node_of(builder, source);
        if (source)
            edge.supply = messages_supply(builder->facts, source, builder->waiter, receive);
        /* One message cannot serve two receives. */
        if (edge.supply >= SUPPLY_UNKNOWN &&
            messages_unreceived(source, builder->waiter) <
                messages_expected(builder->facts, source, builder->waiter)) {
            edge.is_certain = false;
            edge.supply = SUPPLY_NONE;
        }
        add_edge(builder, edge, edge.supply <= SUPPLY_OTHER);
    }
}

static void add_send(struct builder *builder, struct edge edge, bool lacks_no_receive)
{
    const struct rank_state *destination;
    if (!find_peer(builder, edge.arguments->communicator, edge.arguments->destination,
                   &destination))
        return;
    edge.kind = EDGE_SEND;
    edge.to = node_of(builder, destination);
    add_edge(builder, edge,
             lacks_no_receive &&
                 (!destination || !messages_is_wanted(builder->facts, builder->waiter, destination,
                                                      edge.arguments)));
}

/* A target holds a one-sided call up only while it is outside MPI. Where epochs are not on record,
 * the holder of a lock is guessed. */
static void add_one_sided(struct builder *builder, struct edge edge)
{
    enum { MEMBERS_ASKED = 1024 };
    const struct record_arguments *arguments = edge.arguments;
    const struct rank_state *target;
    if (!find_peer(builder, arguments->communicator, arguments->destination, &target))
        return;
    edge.is_certain = false;
    if (!target || !target->call || target->fate == FATE_STOPPED || rank_state_has_failed(target)) {
        edge.kind = EDGE_ONE_SIDED;
        edge.to = node_of(builder, target);
        add_edge(builder, edge, true);
    }
    if (epochs_find(builder->facts, builder->waiter, RECORD_EPOCH_WINDOW, arguments->communicator,
                    0))
        return;
    const struct members *members =
        members_find(builder->facts->communicators, arguments->communicator);
    const struct rank_state *holder = NULL;
    for (size_t i = 0; members && i < MIN(members->list->len, MEMBERS_ASKED); i++) {
        const struct rank_state *state = members_at(members, i)->state;
        if (state == builder->waiter || !locks_held(builder->facts->job, state, arguments))
            continue;
        /* A lock that several hold is shared, and nothing tells which of them is at fault. */
        if (holder)
            return;
        holder = state;
    }
    if (holder) {
        edge.kind = EDGE_LOCK;
        edge.to = node_of(builder, holder);
        add_edge(builder, edge, true);
    }
}

/* The calls that empty the buffer of MPI_Bsend wait for the messages in it. */
static void add_buffered(struct builder *builder, struct edge edge)
{
    const struct facts *facts = builder->facts;
    const struct profile_rank *record = builder->waiter->record;
    const char *function = words_callee(facts->job, edge.path);
    if (!g_str_has_prefix(function, "MPI_Buffer_") && !g_str_has_suffix(function, "_buffer"))
        return;
    edge.kind = EDGE_BUFFER;
    edge.is_certain = false;
    for (size_t i = 0; i < record->peer_count && builder->unmet->len < WAITS_EDGE_LIMIT; i++) {
        const struct rank_state *peer = facts_find(facts, record->peers[i].world_rank);
        const char *send = words_callee(facts->job, record->peers[i].sent.last_path);
        if (peer && (g_str_has_prefix(send, "MPI_Bsend") || g_str_equal(send, "MPI_Ibsend")) &&
            messages_unreceived(builder->waiter, peer)) {
            edge.to = node_of(builder, peer);
            add_edge(builder, edge, true);
        }
    }
}

static void add_collective(struct builder *builder, struct edge edge, uint32_t flags)
{
    const struct record_arguments *arguments = edge.arguments;
    edge.is_certain &= !(flags & RECORD_CALL_NEIGHBOURS);
    if (arguments->position) {
        edge.kind = EDGE_COLLECTIVE;
        edge.to = members_node(builder, (struct node){NODE_COLLECTIVE, arguments->communicator,
                                                      arguments->position, NULL});
        bool lacks_members = waits_node(builder->graph, edge.to)->edges->len > 0;
        add_edge(builder, edge, lacks_members);
        if (lacks_members)
            return;
    }
    joins_add_waits(builder->facts, builder->waiter, edge, builder->unmet);
}

/* A small send completes without its receiver, so sends are looked at only in a second pass, and
 * count only if no receive explains the wait. */
enum pass { PASS_RECEIVES, PASS_SENDS_ALONE, PASS_SENDS_TOO };

static void add_operation(struct builder *builder, struct edge edge, enum pass pass)
{
    const struct record_arguments *arguments = edge.arguments;
    uint32_t flags = path_call_flags(builder->facts->job, edge.path);
    enum record_call_class class = flags & RECORD_CALL_CLASS_MASK;
    if (pass != PASS_RECEIVES) {
        if (class == RECORD_CALL_SEND || class == RECORD_CALL_SEND_RECEIVE)
            add_send(builder, edge, pass == PASS_SENDS_ALONE);
        return;
    }
    guint known = builder->unmet->len;
    epochs_add_waits(builder->facts, builder->waiter, edge, builder->unmet);
    if (builder->unmet->len > known)
        return;
    if (arguments->position || class == RECORD_CALL_COLLECTIVE) {
        add_collective(builder, edge, flags);
    } else if (class == RECORD_CALL_OTHER) {
        add_buffered(builder, edge);
    } else if (class == RECORD_CALL_INIT && !facts_are_whole(builder->facts)) {
        add_edge(builder,
                 (struct edge){unrecorded_node(builder), EDGE_COLLECTIVE, SUPPLY_NONE, false,
                               arguments, edge.path, PROFILE_ROOT, NULL},
                 true);
    } else if (class == RECORD_CALL_ONE_SIDED) {
        add_one_sided(builder, edge);
    } else {
        add_receive(builder, edge);
    }
}

static bool is_completion(const profile *job, const struct record_call *call)
{
    enum record_call_class class = path_call_class(job, call->path);
    return class == RECORD_CALL_WAIT_ALL || class == RECORD_CALL_WAIT_ANY;
}

/* Of the failed polls that end with `last`: the test of just that request, or else one of several.
 */
static profile_path_id find_test(const profile *job, const struct profile_thread *thread,
                                 const struct record_call *last,
                                 const struct record_request *request)
{
    profile_path_id found = PROFILE_ROOT;
    for (size_t i = (size_t)(last - thread->recent) + 1;
         i-- > 0 && thread->recent[i].failed_poll;) {
        const struct record_call *poll = &thread->recent[i];
        if (!is_completion(job, poll))
            continue;
        if (memcmp(&poll->arguments, &request->arguments, sizeof poll->arguments) == 0)
            return poll->path;
        if (!found && !poll->arguments.communicator)
            found = poll->path;
    }
    return found;
}

static void add_thread(struct builder *builder, size_t thread_index, enum pass pass)
{
    const profile *job = builder->facts->job;
    const struct profile_rank *record = builder->waiter->record;
    const struct profile_thread *thread = &record->threads[thread_index];
    const struct record_call *last = rank_state_wait_of(builder->waiter, thread), *call = last;
    if (!call)
        return;
    /* A program may give up polling, and another thread may yet act for the rank. */
    struct edge edge = {.is_certain =
                            !call->failed_poll && !rank_state_is_threaded(builder->waiter)};
    bool awaits_requests = false, awaits_partitions = false;
    do {
        edge.arguments = &call->arguments;
        edge.path = call->path;
        edge.poll = call->failed_poll ? call->path : PROFILE_ROOT;
        awaits_partitions |= g_str_equal(words_callee(job, call->path), "MPI_Parrived");
        if (is_completion(job, call))
            awaits_requests = true;
        else
            add_operation(builder, edge, pass);
    } while (call->failed_poll && call > thread->recent && (--call)->failed_poll);

    for (size_t i = 0; (awaits_requests || awaits_partitions) && i < record->request_count; i++) {
        const struct record_request *request = &record->requests[i];
        edge.arguments = &request->arguments;
        edge.path = request->path;
        bool is_awaited =
            (request->waiter == thread_index + 1 && request->waiter_progress == thread->progress) ||
            (awaits_partitions && g_str_equal(words_callee(job, request->path), "MPI_Precv_init"));
        if (request->state == RECORD_REQUEST_PENDING && is_awaited &&
            builder->unmet->len < WAITS_EDGE_LIMIT) {
            edge.poll = find_test(job, thread, last, request);
            add_operation(builder, edge, pass);
        }
    }
}

static void add_rank(struct builder *builder, uint32_t index)
{
    const struct rank_state *waiter = builder->waiter = &builder->facts->states[index];
    if (!waiter->call || rank_state_has_failed(waiter) || waiter->fate == FATE_STOPPED)
        return;
    g_array_set_size(builder->unmet, 0);
    g_array_set_size(builder->doubted, 0);
    for (size_t i = 0; i < waiter->record->thread_count; i++)
        add_thread(builder, i, PASS_RECEIVES);
    enum pass pass = builder->unmet->len ? PASS_SENDS_TOO : PASS_SENDS_ALONE;
    for (size_t i = 0; i < waiter->record->thread_count; i++)
        add_thread(builder, i, pass);
    const GArray *edges = builder->unmet->len ? builder->unmet : builder->doubted;
    if (!edges->len)
        return;
    struct node *node = &g_array_index(builder->graph, struct node, index);
    clear_node(node);
    node->edges = g_array_append_vals(g_array_new(false, false, sizeof(struct edge)), edges->data,
                                      edges->len);
}

GArray *waits_build(const struct facts *facts)
{
    g_autoptr(GHashTable) shared = g_hash_table_new_full(hash_node, is_same_node, g_free, NULL);
    g_autoptr(GArray) unmet = g_array_new(false, false, sizeof(struct edge));
    g_autoptr(GArray) doubted = g_array_new(false, false, sizeof(struct edge));
    struct builder builder = {
        facts, g_array_new(false, false, sizeof(struct node)), shared, NULL, unmet, doubted};
    g_array_set_clear_func(builder.graph, clear_node);
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(struct edge));
    for (size_t i = 0; i < facts->count; i++)
        add_node(builder.graph, (struct node){.kind = NODE_RANK, .edges = g_array_ref(none)});
    for (uint32_t i = 0; i < facts->count; i++)
        add_rank(&builder, i);
    return builder.graph;
}
