/* Notes the call path of each heap block that is allocated from now on, in blocks.h. */
#ifndef ODDRANK_WATCH_SHARING_ALLOCATIONS_H
#define ODDRANK_WATCH_SHARING_ALLOCATIONS_H

#include <stddef.h>

/* Smaller ones are left out. */
void allocations_start(size_t smallest);

#endif
