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

/* False if it was not there. Else `removed` is what it was. */
bool blocks_remove(uintptr_t start, struct block *removed);

/* The one that holds `address`. */
bool blocks_find(uintptr_t address, struct block *found);

#endif
