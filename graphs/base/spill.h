/* Keeps data that no longer changes in a nameless temporary file, of which only the parts that were
 * used last take memory. What cannot be written stays in memory. Not for several threads. */
#ifndef ODDRANK_BASE_SPILL_H
#define ODDRANK_BASE_SPILL_H

#include <stddef.h>

typedef struct spill spill;

spill *spill_new(void);
void spill_free(spill *store);

/* A copy for reading only, which keeps its address until spill_free(). */
void *spill_add(spill *store, const void *data, size_t size);

/* Says that a copy is about to be read, so that others give up their memory. That is cheapest in
 * the order of their adding. */
void spill_use(spill *store, const void *copy);

#endif
