#include "graphs/analysis/diagnosis/places.h"

static guint hash_place(const void *place)
{
    return ((const struct place *)place)->path;
}

gboolean place_equal(const void *first, const void *second)
{
    const struct place *a = first, *b = second;
    return a->path == b->path && a->is_last_call == b->is_last_call &&
           g_str_equal(a->state, b->state);
}

static void free_group(void *group)
{
    rankset_free(((struct stack_group *)group)->ranks);
    g_free(group);
}

static int compare_groups(const void *first, const void *second)
{
    const struct stack_group *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->has_suspect != b->has_suspect)
        return b->has_suspect - a->has_suspect;
    size_t a_count = rankset_count(a->ranks), b_count = rankset_count(b->ranks);
    return (a_count < b_count) - (a_count > b_count);
}

GPtrArray *stack_groups_find(const profile *job, const struct verdict *verdict,
                             const rankset *shown)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) by_place = g_hash_table_new(hash_place, place_equal);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        int32_t rank = profile_rank_at(job, i)->header.rank;
        if (!rankset_contains(shown, rank))
            continue;
        struct stack_group *group = g_hash_table_lookup(by_place, &verdict->places[i]);
        if (!group) {
            group = g_new(struct stack_group, 1);
            *group = (struct stack_group){verdict->places[i], rankset_new(), false};
            g_hash_table_insert(by_place, &group->place, group);
            g_ptr_array_add(groups, group);
        }
        rankset_add(group->ranks, rank);
        group->has_suspect |= verdict->suspects->len &&
                              g_array_index(verdict->suspects, struct suspect, 0).rank == rank;
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

json_t *place_json(json_t *object, const profile *job, const struct place *place)
{
    json_object_set_new(object, "state", json_string(place->state));
    if (place->is_last_call)
        json_object_set_new(object, "last_call_only", json_true());
    json_object_set_new(object, "stack", render_json_stack(job, place->path));
    return object;
}
