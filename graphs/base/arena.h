/* Memory for many small things that all go at once. Freeing them one by one, in the order of a hash
 * table, would miss the cache for each. A zeroed arena is empty. */
#ifndef ODDRANK_BASE_ARENA_H
#define ODDRANK_BASE_ARENA_H

#include <glib.h>

struct arena {
    GSList *blocks;
    size_t size, used; /* of the latest block */
};

/* Each is aligned for 64-bit fields, and lasts until arena_clear(). */
void *arena_take(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *thing, size_t size);
void *arena_zeros(struct arena *arena, size_t size);
char *arena_text(struct arena *arena, const char *text, size_t length); /* adds a NUL */
char **arena_texts(struct arena *arena, char *const *texts);            /* which end in NULL */

/* A larger copy of `size` bytes, whose end is not filled. */
void *arena_extend(struct arena *arena, const void *thing, size_t size, size_t more);

/* Says about how much will be taken, so that one block holds it. */
void arena_expect(struct arena *arena, size_t size);

void arena_clear(struct arena *arena);
#define ARENA_SCOPED __attribute__((cleanup(arena_clear)))

#endif
