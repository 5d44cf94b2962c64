/* A hash map of bounded size, from non-zero keys to non-zero values, for one thread at a time.
 * A zeroed struct is an empty map. */
#ifndef ODDRANK_SUPPORT_MAP_H
#define ODDRANK_SUPPORT_MAP_H

#include "plugin/support/basics.h"

struct map {
    struct map_slot {
        uint64_t key;
        uint64_t value;
    } * slots;
    size_t capacity;
    size_t count;
};

/* Only the top bytes of the product depend on all of the key, so they are brought to the bottom. */
static inline size_t map_home(uint64_t key)
{
    return __builtin_bswap64(key * UINT64_C(0x9e3779b97f4a7c15));
}

static inline struct map_slot *map_slot_for(const struct map *map, uint64_t key)
{
    size_t index = map_home(key);
    for (;; index++) {
        struct map_slot *slot = &map->slots[index & (map->capacity - 1)];
        if (LIKELY(slot->key == key) || !slot->key)
            return slot;
    }
}

/* 0 if the key is absent. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    return LIKELY(map->slots) ? map_slot_for(map, key)->value : 0;
}

/* The key's slot, whose value is 0 if it is new and must then be set. NULL if the map is at its
 * limit or there is no memory. */
struct map_slot *map_claim(struct map *map, uint64_t key);

static inline bool map_set(struct map *map, uint64_t key, uint64_t value)
{
    struct map_slot *slot = map_claim(map, key);
    if (slot)
        slot->value = value;
    return slot != NULL;
}

/* Empties a slot that is in use. Others may move. */
void map_remove_slot(struct map *map, struct map_slot *slot);

static inline void map_remove(struct map *map, uint64_t key)
{
    if (map_get(map, key))
        map_remove_slot(map, map_slot_for(map, key));
}

void map_clear(struct map *map);

#endif
