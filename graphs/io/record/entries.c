#include "graphs/io/record/entries.h"

#include <string.h>

#include "graphs/base/error.h"

enum { NS_PER_SECOND = 1000000000 };

static void index_section(struct entries *entries, struct record_section section, uint32_t start)
{
    GArray *found = entries->of_type[section.type];
    struct entry entry = {start + sizeof section, section.entry_size};
    for (; entry.offset + entry.size <= start + section.size; entry.offset += entry.size) {
        if (!*(const uint32_t *)(entries->file->bytes + entry.offset))
            continue;
        g_array_append_val(found, entry);
        entries->by_offset[entry.offset / RECORD_ALIGNMENT] = found->len;
    }
}

gboolean entries_index(struct entries *entries, const struct record_file *file, GError **error)
{
    const uint32_t used = file->header.used;
    *entries = (struct entries){file, .by_offset = g_new0(uint32_t, used / RECORD_ALIGNMENT)};
    for (size_t type = 0; type < RECORD_SECTION_TYPES; type++)
        entries->of_type[type] = g_array_new(FALSE, FALSE, sizeof(struct entry));

    for (uint32_t start = file->header.header_size; start < used;) {
        struct record_section section = *(const struct record_section *)(file->bytes + start);
        bool is_known = section.type < RECORD_SECTION_TYPES;
        if (section.type == 0 || section.size < sizeof section || section.size > used - start ||
            section.size % RECORD_ALIGNMENT ||
            (is_known && (section.entry_size == 0 || section.entry_size % RECORD_ALIGNMENT)))
            return record_file_damaged(file, error, "no valid section at byte %u", start);
        if (is_known)
            index_section(entries, section, start);
        start += section.size;
    }
    return TRUE;
}

void entries_clear(struct entries *entries)
{
    for (size_t type = 0; type < RECORD_SECTION_TYPES; type++)
        g_array_unref(entries->of_type[type]);
    g_free(entries->by_offset);
}

size_t entries_count(const struct entries *entries, enum record_section_type type)
{
    return entries->of_type[type]->len;
}

struct entry entries_at(const struct entries *entries, enum record_section_type type, size_t index)
{
    return g_array_index(entries->of_type[type], struct entry, index);
}

void entries_copy(const struct entries *entries, enum record_section_type type, size_t index,
                  void *copy, size_t size)
{
    struct entry entry = entries_at(entries, type, index);
    memcpy(copy, entries->file->bytes + entry.offset, MIN(size, entry.size));
    if (entry.size < size)
        memset((char *)copy + entry.size, 0, size - entry.size);
}

uint32_t entries_find(const struct entries *entries, enum record_section_type type,
                      record_ref reference)
{
    if (reference >= entries->file->header.used)
        return 0;
    uint32_t number = entries->by_offset[reference / RECORD_ALIGNMENT];
    bool is_there = number && number <= entries_count(entries, type) &&
                    entries_at(entries, type, number - 1).offset == reference;
    return is_there ? number : 0;
}

uint32_t entries_follow(struct entries *entries, enum record_section_type type,
                        record_ref reference)
{
    uint32_t number = entries_find(entries, type, reference);
    entries->broken_references += reference && !number;
    return number;
}

char *entries_text(const struct entries *entries, uint32_t number)
{
    if (!number)
        return NULL;
    struct entry entry = entries_at(entries, RECORD_TEXT, number - 1);
    const struct record_text *text = (const void *)(entries->file->bytes + entry.offset);
    return g_strndup(text->bytes, MIN(text->size - 1, entry.size - sizeof *text));
}

int64_t entries_duration(const struct entries *entries, int64_t ticks)
{
    __int128 ns = (__int128)ticks * NS_PER_SECOND / entries->file->header.ticks_per_second;
    return (int64_t)CLAMP(ns, INT64_MIN, INT64_MAX);
}

uint64_t entries_moment(const struct entries *entries, record_ticks ticks)
{
    if (!ticks)
        return 0;
    int64_t ns = entries_duration(entries, (int64_t)(ticks - entries->file->header.start));
    return MAX(ns, 1);
}
