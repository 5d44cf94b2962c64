#include "graphs/io/record/entries.h"

#include <string.h>

#include "graphs/base/error.h"

enum { NS_PER_SECOND = 1000000000 };

static const struct record_section *section_at(const struct record_file *file, uint32_t start)
{
    return (const void *)(file->bytes + start);
}

/* Adds up how many entries of each type the sections have room for. */
static gboolean measure_sections(const struct record_file *file, size_t *room, GError **error)
{
    const uint32_t used = file->header.used;
    for (uint32_t start = file->header.header_size; start < used;) {
        struct record_section section = *section_at(file, start);
        bool is_known = section.type < RECORD_SECTION_TYPES;
        if (section.type == 0 || section.size < sizeof section || section.size > used - start ||
            section.size % RECORD_ALIGNMENT ||
            (is_known && (section.entry_size == 0 || section.entry_size % RECORD_ALIGNMENT)))
            return record_file_damaged(file, error, "no valid section at byte %u", start);
        if (is_known)
            room[section.type] += (section.size - sizeof section) / section.entry_size;
        start += section.size;
    }
    return TRUE;
}

static void index_section(struct entries *entries, uint32_t start)
{
    struct record_section section = *section_at(entries->file, start);
    if (section.type >= RECORD_SECTION_TYPES)
        return;
    struct entry entry = {start + sizeof section, section.entry_size};
    for (; entry.offset + entry.size <= start + section.size; entry.offset += entry.size) {
        if (!*(const uint32_t *)(entries->file->bytes + entry.offset))
            continue;
        entries->all[entries->first[section.type] + entries->count[section.type]++] = entry;
        entries->by_offset[entry.offset / RECORD_ALIGNMENT] = entries->count[section.type];
    }
}

gboolean entries_index(struct entries *entries, const struct record_file *file, GError **error)
{
    size_t room[RECORD_SECTION_TYPES] = {0}, total = 0;
    if (!measure_sections(file, room, error))
        return FALSE;
    *entries = (struct entries){.file = file};
    for (size_t type = 0; type < RECORD_SECTION_TYPES; type++) {
        entries->first[type] = total;
        total += room[type];
    }
    entries->all = g_new(struct entry, total);
    entries->by_offset = g_new0(uint32_t, file->header.used / RECORD_ALIGNMENT);
    for (uint32_t start = file->header.header_size; start < file->header.used;
         start += section_at(file, start)->size)
        index_section(entries, start);
    return TRUE;
}

void entries_clear(struct entries *entries)
{
    g_free(entries->all);
    g_free(entries->by_offset);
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
