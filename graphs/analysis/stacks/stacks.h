/* Ranks grouped by where they are, and those stacks merged into one tree. */
#ifndef ODDRANK_STACKS_STACKS_H
#define ODDRANK_STACKS_STACKS_H

#include "graphs/analysis/diagnosis/verdict.h"

/* Compares two struct place. */
gboolean place_equal(const void *first, const void *second);

struct stack_group {
    struct place place;
    rankset *ranks;
    bool has_suspect; /* the first suspect */
};

/* The groups of the `shown` ranks: the suspect's, then the others from the largest down. */
GPtrArray *stack_groups_find(const profile *job, const struct verdict *verdict,
                             const rankset *shown);

/* Each group is a leaf below its innermost frame. The root has neither frame nor group. */
typedef struct stack_node {
    const struct profile_frame *frame;
    const struct stack_group *group;
    rankset *ranks;
    bool has_suspect;
    GPtrArray *children; /* in the order of their first groups */
} stack_node;

/* Merges the first `most` of `groups`, which must outlive the tree. */
stack_node *stack_tree_new(const profile *job, const GPtrArray *groups, size_t most);
void stack_tree_free(stack_node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_node, stack_tree_free)

/* `node` and its descendants, as far as they do not branch. */
GPtrArray *stack_tree_chain(const stack_node *node);

/* The ranks of the groups past the first `most`. */
rankset *stack_groups_rest(const GPtrArray *groups, size_t most);

#endif
