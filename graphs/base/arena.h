/* Memory for many small things that all go at once. Freeing them one by one, in the order of a hash
 * table, would miss the cache for each. A zeroed arena is empty. */
#ifndef ODDRANK_BASE_ARENA_H
#define ODDRANK_BASE_ARENA_H

#include <glib.h>

struct arena {
    GSList *blocks;
    size_t size, used; /* of the latest block */
};

/* A copy, aligned for 64-bit fields, that lasts until arena_clear(). */
void *arena_copy(struct arena *arena, const void *thing, size_t size);
void arena_clear(struct arena *arena);

#endif
