/* The live heap blocks, in a table of fixed size. Lock-free and safe in signal handlers. */
#ifndef ODDRANK_WATCH_SHARING_BLOCKS_H
#define ODDRANK_WATCH_SHARING_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

#include "plugin/record/format.h"

struct block {
    uintptr_t start;
    size_t size;
    record_ref path; /* of its allocation */
};

/* Where there is no room, blocks of a path that has many give way to those of other paths. */
void blocks_add(struct block block);

/* Fetches what blocks_add will need, while the caller finds the path. */
void blocks_expect(uintptr_t start, size_t size);

/* False if it was not there. Else `removed` is what it was. */
bool blocks_remove(uintptr_t start, struct block *removed);

/* The one that holds `address`. */
bool blocks_find(uintptr_t address, struct block *found);

/* Marks the blocks by a hash of their start, so that most calls of free need no search, and the
 * rest a short one. 0 where no block starts. */
enum {
    BLOCK_FILTER_BITS = 18,
    BLOCK_FILTER_SIZE = 1 << BLOCK_FILTER_BITS,
    BLOCK_ALIGNMENT_BITS = 4
};
extern uint8_t blocks_marks[BLOCK_FILTER_SIZE];

static inline uint8_t *blocks_mark(uintptr_t start)
{
    start >>= BLOCK_ALIGNMENT_BITS;
    return &blocks_marks[(start + (start >> BLOCK_FILTER_BITS)) % BLOCK_FILTER_SIZE];
}

#endif
