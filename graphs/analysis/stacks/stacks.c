#include "graphs/analysis/stacks/stacks.h"

#include "graphs/render/words.h"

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
