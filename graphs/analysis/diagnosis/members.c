#include "graphs/analysis/diagnosis/members.h"

#include <stdlib.h>

static void members_free(void *members)
{
    g_array_unref(((struct members *)members)->list);
    g_free(members);
}

static int compare_members(const void *first, const void *second)
{
    const struct profile_communicator *a = ((const struct member *)first)->view;
    const struct profile_communicator *b = ((const struct member *)second)->view;
    if (a->first_member != b->first_member)
        return a->first_member < b->first_member ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void add(GHashTable *table, struct member member)
{
    struct members *members = g_hash_table_lookup(table, &member.view->common->id);
    if (!members) {
        members = g_new(struct members, 1);
        *members =
            (struct members){member.view->common->id,
                             (int64_t)member.view->common->size + member.view->common->remote_size,
                             g_array_new(false, false, sizeof member)};
        g_hash_table_insert(table, &members->id, members);
    }
    g_array_append_val(members->list, member);
}

static void put_in_order(const struct members *members)
{
    size_t count = 1;
    while (count < members->list->len &&
           compare_members(members_at(members, count - 1), members_at(members, count)) <= 0)
        count++;
    if (count < members->list->len)
        g_array_sort(members->list, compare_members);
}

GHashTable *members_collect(const struct rank_state *states, size_t count)
{
    GHashTable *table = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, members_free);
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < states[i].record->communicator_count; c++)
            add(table, (struct member){&states[i], &states[i].record->communicators[c]});
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        put_in_order(members);
    return table;
}

const struct profile_communicator *members_view(const struct rank_state *state, uint64_t id)
{
    for (size_t i = 0; i < state->record->communicator_count; i++)
        if (state->record->communicators[i].common->id == id)
            return &state->record->communicators[i];
    return NULL;
}

const struct record_collective *members_collective(const struct profile_communicator *view,
                                                   uint64_t position)
{
    if (position > view->common->entered ||
        view->common->entered - position >= view->common->recent_count)
        return NULL;
    return &view->common
                ->recent[view->common->recent_count - 1 - (view->common->entered - position)];
}

const struct member *members_furthest(const struct members *members)
{
    const struct member *furthest = members_at(members, 0);
    for (size_t i = 1; i < members->list->len; i++)
        if (members_at(members, i)->view->common->entered > furthest->view->common->entered)
            furthest = members_at(members, i);
    return furthest;
}

int32_t members_world_rank(GHashTable *table, const struct rank_state *from, uint64_t id,
                           int32_t peer)
{
    if (peer < 0)
        return RECORD_NOBODY;
    if (id == RECORD_WORLD_ID)
        return peer < from->record->header.world_size ? peer : RECORD_NOBODY;
    const struct profile_communicator *view = members_view(from, id);
    if (!view)
        return RECORD_NOBODY;
    const struct members *members = members_find(table, id);
    struct profile_communicator wanted = {.first_member = view->common->remote_size
                                                              ? view->common->remote_first_member
                                                              : view->first_member,
                                          .rank = peer};
    const struct member *found = bsearch(&(struct member){NULL, &wanted}, members->list->data,
                                         members->list->len, sizeof *found, compare_members);
    if (found)
        return found->state->rank;
    return peer == 0 && wanted.first_member >= 0 ? wanted.first_member : RECORD_NOBODY;
}
