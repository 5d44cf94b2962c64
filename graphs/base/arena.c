#include "graphs/base/arena.h"

#include <string.h>

#include "graphs/base/asan.h"

enum { ALIGNMENT = sizeof(guint64), LARGEST_BLOCK = UNDER_ASAN ? 0 : 1 << 20 };

void *arena_copy(struct arena *arena, const void *thing, size_t size)
{
    size_t room = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->blocks || room > arena->size - arena->used) {
        arena->size = MIN(2 * arena->size, LARGEST_BLOCK) + room;
        arena->used = 0;
        arena->blocks = g_slist_prepend(arena->blocks, g_malloc(arena->size));
    }
    char *place = (char *)arena->blocks->data + arena->used;
    arena->used += room;
    return memcpy(place, thing, size);
}

void arena_clear(struct arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}
