/* Two 32-bit numbers as the key of a GHashTable, with nothing to allocate. */
#ifndef ODDRANK_MODEL_PAIR_H
#define ODDRANK_MODEL_PAIR_H

#include <glib.h>
#include <stdint.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

static inline void *pair_key(uint32_t first, uint32_t second)
{
    return GSIZE_TO_POINTER((uint64_t)second << 32 | first);
}

static inline guint pair_hash(const void *key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15U >> 32);
}

#endif
