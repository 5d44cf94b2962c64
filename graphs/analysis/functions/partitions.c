#include "graphs/analysis/functions/partitions.h"

/* A function's frame has no callers, which is all that makes unnamed code look like start-up. */
static bool is_startup(const struct function_subtree *subtree)
{
    for (; subtree; subtree = subtree->parent) {
        const struct profile_frame *frame = subtree->function->frame;
        bool could_be = frame->kind == PROFILE_FRAME_FUNCTION
                            ? frame->startup
                            : !subtree->parent || frame_is_system(frame);
        if (!could_be)
            return false;
    }
    return true;
}

static int by_instructions(const void *a, const void *b)
{
    uint64_t left = (*(struct function_subtree *const *)a)->usage.work.instructions;
    uint64_t right = (*(struct function_subtree *const *)b)->usage.work.instructions;
    return (left < right) - (left > right);
}

GPtrArray *partitions_find(const function_table *table, uint64_t budget)
{
    GPtrArray *partitions = g_ptr_array_new();
    g_autofree bool *is_covered = g_new0(bool, table->subtrees->len + 1);
    for (guint i = 0; i < table->subtrees->len; i++) {
        struct function_subtree *subtree = table->subtrees->pdata[i];
        if (subtree->parent && is_covered[subtree->parent->index]) {
            is_covered[i] = true;
        } else if (partition_bytes(subtree) <= budget && !is_startup(subtree)) {
            is_covered[i] = true;
            g_ptr_array_add(partitions, subtree);
        }
    }
    g_ptr_array_sort(partitions, by_instructions);
    return partitions;
}

GPtrArray *partition_chain(const struct function_subtree *subtree)
{
    GPtrArray *chain = g_ptr_array_new();
    for (; !is_startup(subtree); subtree = subtree->parent)
        g_ptr_array_insert(chain, 0, (void *)subtree->function);
    return chain;
}
