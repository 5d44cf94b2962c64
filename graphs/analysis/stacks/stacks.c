#include "graphs/analysis/stacks/stacks.h"

#include "graphs/render/words.h"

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

static stack_node *add_node(stack_node *parent, const struct profile_frame *frame)
{
    stack_node *node = g_new0(stack_node, 1);
    node->frame = frame;
    node->ranks = rankset_new();
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)stack_tree_free);
    if (parent)
        g_ptr_array_add(parent->children, node);
    return node;
}

static stack_node *find_child(stack_node *parent, const struct profile_frame *frame)
{
    for (guint i = 0; i < parent->children->len; i++)
        if (((stack_node *)parent->children->pdata[i])->frame == frame)
            return parent->children->pdata[i];
    return add_node(parent, frame);
}

static stack_node *join(stack_node *node, const struct stack_group *group)
{
    rankset_add_all(node->ranks, group->ranks);
    node->has_suspect |= group->has_suspect;
    return node;
}

stack_node *stack_tree_new(const profile *job, const GPtrArray *groups, size_t most)
{
    stack_node *root = add_node(NULL, NULL);
    for (guint g = 0; g < MIN(groups->len, most); g++) {
        const struct stack_group *group = groups->pdata[g];
        g_autoptr(GPtrArray) frames = words_frames(job, group->place.path);
        stack_node *node = join(root, group);
        for (guint f = 0; f < frames->len; f++)
            node = join(find_child(node, frames->pdata[f]), group);
        join(add_node(node, NULL), group)->group = group;
    }
    return root;
}

void stack_tree_free(stack_node *node)
{
    if (!node)
        return;
    rankset_free(node->ranks);
    g_ptr_array_unref(node->children);
    g_free(node);
}

GPtrArray *stack_tree_chain(const stack_node *node)
{
    GPtrArray *chain = g_ptr_array_new();
    g_ptr_array_add(chain, (void *)node);
    while (node->children->len == 1) {
        node = node->children->pdata[0];
        g_ptr_array_add(chain, (void *)node);
    }
    return chain;
}

rankset *stack_groups_rest(const GPtrArray *groups, size_t most)
{
    rankset *rest = rankset_new();
    for (size_t i = most; i < groups->len; i++)
        rankset_add_all(rest, ((const struct stack_group *)groups->pdata[i])->ranks);
    return rest;
}
