/* Spells call paths as stacks: printable names, outermost first, with ";" between and in none of
 * them. All stacks together may have gigabytes, so they are put in order without being spelt. */
#ifndef ODDRANK_GRAPHS_EXPORT_STACK_NAMES_H
#define ODDRANK_GRAPHS_EXPORT_STACK_NAMES_H

#include "graphs/cstg/cstg.h"

typedef struct stack_names stack_names;

stack_names *stack_names_new(const profile *job, enum cstg_nodes nodes);
void stack_names_free(stack_names *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stack_names, stack_names_free)

/* These numbers compare as strcmp() would compare the stacks. */
uint32_t stack_names_order(const stack_names *stacks, profile_path_id path);

/* Empty for PROFILE_ROOT. Valid until the next call. */
const char *stack_names_spell(stack_names *stacks, profile_path_id path);

#endif
