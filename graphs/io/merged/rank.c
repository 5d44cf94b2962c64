#include "graphs/io/merged/rank.h"

#include <string.h>

#include "graphs/io/record/file.h"
#include "graphs/model/validate.h"

/* Entries may be shorter than their struct, which must not let a small file fill the memory. */
enum { MOST_GROWTH = 8 };

/* Keys apart from values repeat from rank to rank, and so compress to almost nothing. */
enum { KEY_SIZE = MERGED_KEY_SIZE, VALUE_AT = offsetof(struct record_value, value) };

/* ---- Writing ---- */

/* An entry with parts is a section of its own, and its parts follow it. */
static void write_section(GString *bytes, const struct section_descriptor *section,
                          const void *owner)
{
    struct profile_entries entries = descriptor_entries(section, owner);
    if (!section->parts)
        section_put(bytes, section->merged_type, entries.start, entries.count, section->entry_size);
    for (size_t i = 0; section->parts && i < entries.count; i++) {
        const void *entry = descriptor_entry(section, entries, i);
        section_put(bytes, section->merged_type, entry, 1, section->stored_size);
        for (const struct section_descriptor *part = section->parts; part->entry_size; part++)
            write_section(bytes, part, entry);
    }
}

static void write_evidence(GString *bytes, const struct rank_evidence *rank, bool is_last)
{
    for (const struct section_descriptor *section = section_descriptors + 1; section->entry_size;
         section++)
        if (section->is_merged_last == is_last)
            write_section(bytes, section, rank);
}

/* `size` bytes at `offset` of each value. */
static inline void write_column(GString *bytes, uint16_t type, const record *named, size_t offset,
                                size_t size)
{
    char *column = section_add(bytes, type, named->value_count, size);
    for (size_t i = 0; i < named->value_count; i++)
        memcpy(column + i * size, (const char *)&named->values[i] + offset, size);
}

void merged_rank_write(GString *bytes, const record *named)
{
    const struct rank_evidence *rank = &named->rank;
    write_section(bytes, section_descriptors, rank);
    section_put_texts(bytes, MERGED_COMMAND, (const char *const[]){rank->common.command, NULL});
    section_put_texts(bytes, MERGED_MPI_LIBRARY,
                      (const char *const[]){rank->common.mpi_library, NULL});
    section_put_texts(bytes, MERGED_SETTINGS, (const void *)rank->common.settings);
    section_put_texts(bytes, MERGED_BUILDS, (const void *)rank->common.builds);
    section_put(bytes, MERGED_METRICS, named->metrics, named->metric_count, sizeof *named->metrics);
    if (named->value_count) {
        write_column(bytes, MERGED_VALUE_KEYS, named, 0, KEY_SIZE);
        write_column(bytes, MERGED_VALUES, named, VALUE_AT, sizeof(int64_t));
    }
    write_evidence(bytes, rank, false);
    write_evidence(bytes, rank, true);
    if (rank->common.texts)
        section_put_texts(bytes,
                          rank->common.functions.count ? MERGED_FUNCTION_TEXTS : MERGED_TEXTS,
                          (const void *)rank->common.texts);
}

/* ---- Reading ---- */

/* Fills `size` bytes at `offset` of each element of an array, which it makes if it is empty. */
__attribute__((always_inline)) static inline bool
read_column(struct arena *memory, const struct section *stored, struct profile_entries *array,
            size_t stride, size_t offset, size_t size)
{
    if (stored->entry_size * MOST_GROWTH < size || (array->count && array->count != stored->count))
        return false;
    if (!array->count)
        *array = (struct profile_entries){
            (size == stride ? arena_take : arena_zeros)(memory, stored->count * stride),
            stored->count};
    char *column = (char *)array->start + offset;
    if (stored->entry_size != size)
        for (size_t i = 0; i < stored->count; i++)
            section_copy(stored, i, column + i * stride, size);
    else if (stride != size)
        for (size_t i = 0; i < stored->count; i++)
            memcpy(column + i * stride, stored->entries + i * size, size);
    else
        memcpy(column, stored->entries, stored->count * size);
    return true;
}

/* Such an entry was never published, unless its first word is a reference that led nowhere. */
static bool is_blank(const struct section_descriptor *section, const void *entry)
{
    if (*(const uint32_t *)entry)
        return false;
    bool may_be_zero = !section->type;
    for (const struct section_field *field = section->fields; field && field->kind; field++)
        may_be_zero |= field->offset == 0;
    return !may_be_zero;
}

static bool read_entries(struct arena *memory, const struct section *stored,
                         const struct section_descriptor *section, void *owner)
{
    struct profile_entries entries = descriptor_entries(section, owner);
    if (section->is_single) {
        section_copy(stored, 0, entries.start, section->entry_size);
        return true;
    }
    size_t first = 0;
    if (section->parts) {
        first = entries.count++;
        if (!(first & entries.count)) /* 0, 1, 3, 7 and so on: the room is used up */
            entries.start = arena_extend(memory, entries.start, first * section->entry_size,
                                         (first + 1) * section->entry_size);
        void *entry = memset(descriptor_entry(section, entries, first), 0, section->entry_size);
        section_copy(stored, 0, entry, section->stored_size);
    } else if (!read_column(memory, stored, &entries, section->entry_size, 0,
                            section->entry_size)) {
        return false;
    }
    descriptor_set_entries(section, owner, entries);
    while (first < entries.count)
        if (is_blank(section, descriptor_entry(section, entries, first++)))
            return false;
    return true;
}

static bool read_planes(struct arena *memory, struct section stored,
                        const struct section_descriptor *section, void *owner)
{
    g_autofree char *entries = section_join_planes(&stored);
    stored.entries = entries;
    return read_entries(memory, &stored, section, owner);
}

/* Skips a type that no descriptor has. `owner` is NULL for parts that follow no entry. */
static bool read_evidence(struct rank_evidence *rank, const struct section *stored,
                          const struct section_descriptor *section, void *owner, uint32_t version)
{
    for (; section->entry_size; section++) {
        struct arena *memory = section->is_packed ? &rank->unpacked : &rank->memory;
        if (section->merged_type == stored->type)
            return owner && (section->is_bulky && version == 1
                                 ? read_planes(memory, *stored, section, owner)
                                 : read_entries(memory, stored, section, owner));
        if (!section->parts || !owner)
            continue;
        struct profile_entries entries = descriptor_entries(section, owner);
        void *last = entries.count ? descriptor_entry(section, entries, entries.count - 1) : NULL;
        if (!read_evidence(rank, stored, section->parts, last, version))
            return false;
    }
    return true;
}

static bool read_text(struct arena *memory, const struct section *stored, const char **text)
{
    return !*text && (*text = arena_text(memory, stored->entries, stored->count));
}

static bool read_texts(struct arena *memory, const struct section *stored, char ***texts)
{
    return !*texts && (*texts = section_texts(stored, memory));
}

static bool read_section(const struct section *stored, struct rank_evidence *rank,
                         struct profile_entries *metrics, struct profile_entries *values,
                         uint32_t version)
{
    struct arena *memory = &rank->memory;
    switch (stored->type) {
    case MERGED_COMMAND:
        return read_text(memory, stored, &rank->common.command);
    case MERGED_MPI_LIBRARY:
        return read_text(memory, stored, &rank->common.mpi_library);
    case MERGED_SETTINGS:
        return read_texts(memory, stored, &rank->common.settings);
    case MERGED_BUILDS:
        return read_texts(memory, stored, &rank->common.builds);
    case MERGED_TEXTS:
    case MERGED_FUNCTION_TEXTS:
        return read_texts(memory, stored, &rank->common.texts);
    case MERGED_METRICS:
        return read_column(memory, stored, metrics, sizeof(struct record_metric), 0,
                           sizeof(struct record_metric));
    case MERGED_VALUE_KEYS:
        return read_column(memory, stored, values, sizeof(struct record_value), 0, KEY_SIZE);
    case MERGED_VALUES:
        return read_column(memory, stored, values, sizeof(struct record_value), VALUE_AT,
                           sizeof(int64_t));
    default:
        return read_evidence(rank, stored, section_descriptors, rank, version);
    }
}

/* Also finds the highest path among them. */
static bool has_sound_values(const record *named, uint32_t *highest_path)
{
    bool is_sound = named->metric_count <= RECORD_METRIC_LIMIT;
    uint32_t highest = 0;
    for (size_t i = 0; i < named->value_count; i++) {
        const struct record_value *value = &named->values[i];
        is_sound &= value->metric - 1 < named->metric_count;
        highest = MAX(highest, MAX(value->path, value->second_path));
    }
    *highest_path = highest;
    return is_sound;
}

record *merged_rank_read(struct section_cursor cursor, uint32_t version)
{
    g_autoptr(record) named = record_new(cursor.left);
    struct profile_entries metrics = {NULL, 0}, values = {NULL, 0};
    bool fits = true;
    for (struct section stored; fits && section_next(&cursor, &stored);)
        fits = read_section(&stored, &named->rank, &metrics, &values, version);
    named->metrics = metrics.start, named->metric_count = metrics.count;
    named->values = values.start, named->value_count = values.count;

    const struct record_header *header = &named->rank.header;
    if (!fits || cursor.left || !has_sound_values(named, &named->highest_path) ||
        header->rank < 0 || header->rank >= header->world_size ||
        header->world_size > RECORD_RANK_LIMIT)
        return NULL;
    for (size_t i = 0; i < named->metric_count; i++)
        validate_metric(&named->metrics[i]);
    named->flaws = validate_rank(&named->rank, UINT32_MAX, true, &named->highest_path);
    return g_steal_pointer(&named);
}

bool merged_rank_check_paths(record *named, uint32_t last_path)
{
    if (named->highest_path <= last_path)
        return true;
    has_sound_values(named, &named->highest_path);
    named->flaws += validate_rank(&named->rank, last_path, true, &named->highest_path);
    return named->highest_path <= last_path;
}
