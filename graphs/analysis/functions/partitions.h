/* Finds the parts of a program that would fit a small local memory. */
#ifndef ODDRANK_FUNCTIONS_PARTITIONS_H
#define ODDRANK_FUNCTIONS_PARTITIONS_H

#include "graphs/analysis/functions/table.h"

static inline uint64_t partition_bytes(const struct function_subtree *subtree)
{
    return subtree->usage.code_bytes + subtree->usage.stack_bytes + subtree->usage.data_bytes;
}

/* The struct function_subtree that fit and lie in no other that does, by falling instructions. */
GPtrArray *partitions_find(const function_table *table, uint64_t budget);

/* Its struct function_row from the outermost inwards, without the C library's start-up. */
GPtrArray *partition_chain(const struct function_subtree *subtree);

#endif
