/* Finds a record's published entries, by type or by reference. */
#ifndef ODDRANK_IO_RECORD_ENTRIES_H
#define ODDRANK_IO_RECORD_ENTRIES_H

#include "graphs/io/record/file.h"

struct entry {
    record_ref offset;
    uint32_t size;
};

struct entries {
    const struct record_file *file;
    struct entry *all; /* by type, and then in the file's order */
    uint32_t first[RECORD_SECTION_TYPES], count[RECORD_SECTION_TYPES];
    uint32_t *by_offset; /* the number, among its type, of what starts at each aligned place */
    size_t broken_references;
};

/* Fails if the chain of sections is broken. */
gboolean entries_index(struct entries *entries, const struct record_file *file, GError **error);
void entries_clear(struct entries *entries);

static inline size_t entries_count(const struct entries *entries, enum record_section_type type)
{
    return entries->count[type];
}

static inline struct entry entries_at(const struct entries *entries, enum record_section_type type,
                                      size_t index)
{
    return entries->all[entries->first[type] + index];
}

/* Copies an entry into a struct of `size` bytes, whatever size the writer gave it. */
void entries_copy(const struct entries *entries, enum record_section_type type, size_t index,
                  void *copy, size_t size);

/* The index plus 1 of the entry referred to, or 0. Following also counts a broken reference. */
uint32_t entries_find(const struct entries *entries, enum record_section_type type,
                      record_ref reference);
uint32_t entries_follow(struct entries *entries, enum record_section_type type,
                        record_ref reference);

/* Nanoseconds: of a span, and from the rank's start to a moment (0 stays 0). */
int64_t entries_duration(const struct entries *entries, int64_t ticks);
uint64_t entries_moment(const struct entries *entries, record_ticks ticks);

#endif
