/* Keeps one copy of things that are equal, as far as it remembers them: it knows a fixed number, so
 * that things that all differ cost no more than their own room. A zeroed pool is empty. */
#ifndef ODDRANK_BASE_POOL_H
#define ODDRANK_BASE_POOL_H

#include "graphs/base/arena.h"

struct pool {
    struct arena memory;
    struct pooled *known;
};

/* Copies for reading only, which last until pool_clear(). NULL stays NULL. */
void *pool_keep(struct pool *pool, const void *thing, size_t size);
char *pool_keep_text(struct pool *pool, const char *text);

void pool_clear(struct pool *pool);

#endif
