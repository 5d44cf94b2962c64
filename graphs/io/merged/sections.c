#include "graphs/io/merged/sections.h"

#include <string.h>

static void put_head(GString *bytes, uint16_t type, size_t count, size_t size)
{
    struct merged_section head = {type, (uint16_t)size, (uint32_t)count};
    g_string_append_len(bytes, (const char *)&head, sizeof head);
}

void section_put_column(GString *bytes, uint16_t type, const void *entries, size_t count,
                        size_t size, size_t stride)
{
    if (count == 0)
        return;
    put_head(bytes, type, count, size);
    size_t start = bytes->len;
    g_string_set_size(bytes, start + count * size);
    if (stride == size)
        memcpy(bytes->str + start, entries, count * size);
    for (size_t i = 0; stride != size && i < count; i++)
        memcpy(bytes->str + start + i * size, (const char *)entries + i * stride, size);
}

void section_put(GString *bytes, uint16_t type, const void *entries, size_t count, size_t size)
{
    section_put_column(bytes, type, entries, count, size, size);
}

static char *transposed(const char *bytes, size_t rows, size_t columns)
{
    char *copy = g_malloc_n(rows, columns);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            copy[column * rows + row] = bytes[row * columns + column];
    return copy;
}

void section_put_planes(GString *bytes, uint16_t type, const void *entries, size_t count,
                        size_t size)
{
    g_autofree char *planes = transposed(entries, count, size);
    section_put(bytes, type, planes, count, size);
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
    return transposed(section->entries, section->entry_size, section->count);
}

char **section_texts(const struct section *section)
{
    GPtrArray *texts = g_ptr_array_new();
    for (size_t at = 0, length; at < section->count; at += length + 1) {
        length = strnlen(section->entries + at, section->count - at);
        g_ptr_array_add(texts, g_strndup(section->entries + at, length));
    }
    g_ptr_array_add(texts, NULL);
    return (char **)g_ptr_array_free(texts, FALSE);
}
