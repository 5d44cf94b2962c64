#include "graphs/io/merged/sections.h"

#include <string.h>

static void put_head(GString *bytes, uint16_t type, size_t count, size_t size)
{
    struct merged_section head = {type, (uint16_t)size, (uint32_t)count};
    g_string_append_len(bytes, (const char *)&head, sizeof head);
}

char *section_add(GString *bytes, uint16_t type, size_t count, size_t size)
{
    put_head(bytes, type, count, size);
    size_t start = bytes->len;
    return g_string_set_size(bytes, start + count * size)->str + start;
}

void section_put(GString *bytes, uint16_t type, const void *entries, size_t count, size_t size)
{
    if (count)
        memcpy(section_add(bytes, type, count, size), entries, count * size);
}

void section_put_texts(GString *bytes, uint16_t type, const char *const *texts)
{
    size_t size = 0;
    for (const char *const *text = texts; *text; text++)
        size += strlen(*text) + 1;
    if (size)
        put_head(bytes, type, size, 1);
    for (const char *const *text = texts; *text; text++)
        g_string_append_len(bytes, *text, (gssize)strlen(*text) + 1);
}

bool section_next(struct section_cursor *cursor, struct section *section)
{
    struct merged_section head;
    if (cursor->left < sizeof head)
        return false;
    memcpy(&head, cursor->at, sizeof head);
    size_t size = sizeof head + (size_t)head.count * head.entry_size;
    if (size == sizeof head || size > cursor->left)
        return false;
    *section = (struct section){head.type, head.entry_size, head.count, cursor->at + sizeof head};
    cursor->at += size;
    cursor->left -= size;
    return true;
}

void section_copy(const struct section *section, size_t index, void *copy, size_t size)
{
    size_t known = MIN(size, section->entry_size);
    memcpy(copy, section->entries + index * section->entry_size, known);
    memset((char *)copy + known, 0, size - known);
}

char *section_join_planes(const struct section *section)
{
    char *entries = g_malloc_n(section->count, section->entry_size);
    for (size_t byte = 0; byte < section->entry_size; byte++)
        for (size_t i = 0; i < section->count; i++)
            entries[i * section->entry_size + byte] = section->entries[byte * section->count + i];
    return entries;
}

char **section_texts(const struct section *section, struct arena *memory)
{
    char *bytes = arena_text(memory, section->entries, section->count);
    size_t count = 0;
    for (size_t at = 0; at < section->count; at += strlen(bytes + at) + 1)
        count++;
    char **texts = arena_take(memory, (count + 1) * sizeof *texts);
    for (size_t i = 0; i < count; i++, bytes += strlen(bytes) + 1)
        texts[i] = bytes;
    texts[count] = NULL;
    return texts;
}
