#include "graphs/base/arena.h"

#include <string.h>

#include "graphs/base/asan.h"

enum { ALIGNMENT = sizeof(guint64), LARGEST_BLOCK = UNDER_ASAN ? 0 : 1 << 20 };

static void add_block(struct arena *arena, size_t size)
{
    arena->size = size;
    arena->used = 0;
    arena->blocks = g_slist_prepend(arena->blocks, g_malloc(size));
}

void arena_expect(struct arena *arena, size_t size)
{
    if (!UNDER_ASAN)
        add_block(arena, size);
}

void *arena_take(struct arena *arena, size_t size)
{
    size_t room = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (room > arena->size - arena->used)
        add_block(arena, MIN(2 * arena->size, LARGEST_BLOCK) + room);
    arena->used += room;
    return (char *)arena->blocks->data + arena->used - room;
}

void *arena_extend(struct arena *arena, const void *thing, size_t size, size_t more)
{
    void *place = arena_take(arena, size + more);
    return size ? memcpy(place, thing, size) : place;
}

void *arena_copy(struct arena *arena, const void *thing, size_t size)
{
    return arena_extend(arena, thing, size, 0);
}

void *arena_zeros(struct arena *arena, size_t size)
{
    return memset(arena_take(arena, size), 0, size);
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_extend(arena, text, length, 1);
    copy[length] = '\0';
    return copy;
}

char **arena_texts(struct arena *arena, char *const *texts)
{
    char **copy = arena_copy(arena, texts, (g_strv_length((char **)texts) + 1) * sizeof *texts);
    for (char **text = copy; *text; text++)
        *text = arena_text(arena, *text, strlen(*text));
    return copy;
}

void arena_clear(struct arena *arena)
{
    g_slist_free_full(arena->blocks, g_free);
    *arena = (struct arena){0};
}
