#include "graphs/base/pool.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* A thing may lie in either place of a pair, so two that are both common never oust each other. */
enum { PAIRS = 512 };

struct pooled {
    void *start;
    size_t size;
    uint64_t hash;
};

static inline gboolean is_same(const struct pooled *known, const struct pooled *wanted)
{
    return known->hash == wanted->hash && known->size == wanted->size && known->start &&
           memcmp(known->start, wanted->start, wanted->size) == 0;
}

void *pool_keep(struct pool *pool, const void *thing, size_t size)
{
    if (!thing)
        return NULL;
    if (!pool->known)
        pool->known = g_new0(struct pooled, (size_t)2 * PAIRS);
    struct pooled wanted = {(void *)thing, size, XXH3_64bits(thing, size)};
    struct pooled *pair = pool->known + wanted.hash % PAIRS * 2;
    if (!is_same(&pair[0], &wanted)) {
        wanted.start =
            is_same(&pair[1], &wanted) ? pair[1].start : arena_copy(&pool->memory, thing, size);
        pair[1] = pair[0];
        pair[0] = wanted;
    }
    return pair[0].start;
}

char *pool_keep_text(struct pool *pool, const char *text)
{
    return pool_keep(pool, text, text ? strlen(text) + 1 : 0);
}

void pool_clear(struct pool *pool)
{
    arena_clear(&pool->memory);
    g_clear_pointer(&pool->known, g_free);
}
