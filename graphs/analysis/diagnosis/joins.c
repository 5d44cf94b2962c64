#include "graphs/analysis/diagnosis/joins.h"

struct joins {
    GHashTable *absent;  /* by any join of a group: an array of the members that have not come */
    GHashTable *ends[2]; /* by a port's hash: the root that accepts there, or connects to it */
};

const struct record_join *joins_of(const struct rank_state *state)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_JOINS);
    const struct record_join *joins = entries.start;
    for (size_t i = 0; state->thread && i < entries.count; i++)
        if (joins[i].tid == state->thread->tid)
            return &joins[i];
    return entries.count ? joins : NULL;
}

bool joins_agree(const struct record_join *one, const struct record_join *other)
{
    return one->through == other->through && one->tag == other->tag && one->name == other->name;
}

static bool has_port(const struct record_join *join)
{
    return join->kind == RECORD_JOIN_ACCEPT || join->kind == RECORD_JOIN_CONNECT;
}

bool joins_are_mutual(const struct rank_state *one, const struct rank_state *other)
{
    const struct record_join *a = joins_of(one), *b = joins_of(other);
    if (one == other || !joins_leads(one, a) || !joins_leads(other, b))
        return false;
    if (has_port(a) && has_port(b))
        return a->kind != b->kind && a->name == b->name;
    return a->remote_leader == other->rank && b->remote_leader == one->rank;
}

static guint hash_party(const void *join)
{
    const struct record_join *party = join;
    return g_int64_hash(&party->group) ^ g_int64_hash(&party->name) ^ (guint)party->tag;
}

static gboolean is_same_party(const void *first, const void *second)
{
    const struct record_join *a = first, *b = second;
    return a->group == b->group && joins_agree(a, b);
}

static bool has_come(const struct rank_state *state, const struct record_join *party)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_JOINS);
    for (size_t i = 0; i < entries.count; i++)
        if (is_same_party((const struct record_join *)entries.start + i, party))
            return true;
    return false;
}

/* A member knows only its neighbours, so of several in a row that are absent the ends are found. */
static void index_member(struct joins *joins, const struct facts *facts,
                         const struct record_join *join)
{
    GPtrArray *absent = g_hash_table_lookup(joins->absent, join);
    if (!absent)
        g_hash_table_insert(joins->absent, (void *)join, absent = g_ptr_array_new());
    const int32_t neighbours[] = {join->next, join->previous};
    for (size_t i = 0; i < G_N_ELEMENTS(neighbours) && absent->len < WAITS_EDGE_LIMIT; i++) {
        const struct rank_state *state = facts_find(facts, neighbours[i]);
        if (state && !has_come(state, join) && !g_ptr_array_find(absent, state, NULL))
            g_ptr_array_add(absent, (void *)state);
    }
}

struct joins *joins_index(const struct facts *facts)
{
    struct joins *joins = g_new(struct joins, 1);
    joins->absent =
        g_hash_table_new_full(hash_party, is_same_party, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(joins->ends); i++)
        joins->ends[i] = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_join *join = joins_of(&facts->states[i]);
        if (join && join->group_size)
            index_member(joins, facts, join);
        else if (joins_leads(&facts->states[i], join) && has_port(join))
            g_hash_table_insert(joins->ends[join->kind == RECORD_JOIN_CONNECT], (void *)&join->name,
                                (void *)&facts->states[i]);
    }
    return joins;
}

void joins_free(struct joins *joins)
{
    g_hash_table_unref(joins->absent);
    for (size_t i = 0; i < G_N_ELEMENTS(joins->ends); i++)
        g_hash_table_unref(joins->ends[i]);
    g_free(joins);
}

const struct rank_state *joins_find_other_end(const struct joins *joins,
                                              const struct record_join *join)
{
    return g_hash_table_lookup(joins->ends[join->kind == RECORD_JOIN_ACCEPT], &join->name);
}

void joins_add_waits(const struct facts *facts, const struct rank_state *waiter, struct edge edge,
                     GArray *edges)
{
    const struct record_join *join = joins_of(waiter);
    const struct record_call *call =
        join && waiter->call ? rank_state_wait_of(waiter, waiter->thread) : NULL;
    if (!call || edge.arguments != &call->arguments || join->tid != waiter->thread->tid)
        return;
    const struct joins *joins = facts->joins;
    edge.kind = EDGE_JOIN;
    const GPtrArray *absent = join->group_size ? g_hash_table_lookup(joins->absent, join) : NULL;
    for (guint i = 0; absent && i < absent->len; i++) {
        edge.to = (uint32_t)((const struct rank_state *)absent->pdata[i] - facts->states);
        g_array_append_val(edges, edge);
    }
    const struct rank_state *leader = facts_find(facts, join->leader);
    const struct record_join *led = leader ? joins_of(leader) : NULL;
    if ((absent && absent->len) || !led || !joins_leads(leader, led))
        return;
    const struct rank_state *other =
        has_port(led) ? joins_find_other_end(joins, led) : facts_find(facts, led->remote_leader);
    if (!other)
        return;
    edge.is_certain &= !joins_are_mutual(leader, other) || !joins_agree(led, joins_of(other));
    edge.to = (uint32_t)((leader == waiter ? other : leader) - facts->states);
    g_array_append_val(edges, edge);
}
