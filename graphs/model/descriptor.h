/* Describes each section of a rank's evidence once. Reading records, reading and writing merged
 * profiles, validating, naming call paths and keeping all work from the table in descriptors.c. */
#ifndef ODDRANK_MODEL_DESCRIPTOR_H
#define ODDRANK_MODEL_DESCRIPTOR_H

#include <string.h>

#include "graphs/base/asan.h"
#include "graphs/model/rank.h"

enum field_kind {
    FIELD_PATH = 1U << 0,
    FIELD_MOMENT = 1U << 1,    /* a record_ticks */
    FIELD_STRING = 1U << 2,    /* a fixed array of characters */
    FIELD_REFERENCE = 1U << 3, /* to a text, or to an entry of a section that has a descriptor */
};

/* A field of an entry that cannot be taken as it is stored. */
struct section_field {
    enum field_kind kind; /* 0 ends a list */
    size_t offset, size;
    enum record_section_type target;
    enum record_section_type (*target_of)(const void *entry); /* if it varies; 0 if unknown */
    bool may_dangle; /* a snapshot may end before its target, which is no damage */
};

struct validation {
    const struct rank_evidence *rank;
    size_t index;     /* of the entry at hand */
    const void *kept; /* the last entry before it that was not left out, or NULL */
    size_t flaws;
    size_t left_out; /* entries */
};

struct section_descriptor {
    enum record_section_type type; /* 0 for the header and for a part */
    uint16_t merged_type;
    size_t entry_size;           /* 0 ends a list */
    size_t stored_size;          /* less, if the entry ends in parts */
    size_t entries_at, count_at; /* in struct rank_evidence, or in the entry that has this part */
    const struct section_field *fields;
    const struct section_descriptor *parts; /* arrays that each entry has */

    /* Makes an entry keep the promises of rank.h, after its fields and parts do, and counts what
     * was wrong. False leaves it out: never do that in a section that others refer to. */
    bool (*validate)(void *entry, struct validation *check);
    int (*order)(const void *first, const void *second); /* to sort the entries by; may be NULL */

    enum record_section_type needs; /* an earlier section, without which this one is left out */
    bool is_single;                 /* one entry, which lies at entries_at itself */
    bool goes_stale;                /* is left out of a record that is RECORD_OUTDATED */
    bool is_log;                    /* is large, and kept only by profile_load_whole() */
    bool is_bulky;                  /* profile_load_totals() drops it; format 1 has it in planes */
    bool is_packed;                 /* takes kilobytes, which differ a little from rank to rank */
    bool is_spilled;                /* is large, and pointed into: lies in the file as it is */
    bool is_merged_last;            /* where profile format 1 has it */
};

/* The header comes first. The order decides the numbers that call paths get. */
extern const struct section_descriptor section_descriptors[];

const struct section_descriptor *descriptor_of(enum record_section_type type);

/* `owner` is the rank, or for a part the entry that has it. */
static inline struct profile_entries descriptor_entries(const struct section_descriptor *section,
                                                        const void *owner)
{
    struct profile_entries entries = {(char *)owner + section->entries_at, 1};
    if (!section->is_single) {
        memcpy(&entries.start, (const char *)owner + section->entries_at, sizeof entries.start);
        memcpy(&entries.count, (const char *)owner + section->count_at, sizeof entries.count);
    }
    return entries;
}

static inline void descriptor_set_entries(const struct section_descriptor *section, void *owner,
                                          struct profile_entries entries)
{
    memcpy((char *)owner + section->entries_at, &entries.start, sizeof entries.start);
    memcpy((char *)owner + section->count_at, &entries.count, sizeof entries.count);
}

static inline void *descriptor_entry(const struct section_descriptor *section,
                                     struct profile_entries entries, size_t index)
{
    return (char *)entries.start + index * section->entry_size;
}

/* ASan would not see a read beyond their end. */
static inline bool descriptor_is_spilled(const struct section_descriptor *section)
{
    return section->is_spilled && !UNDER_ASAN;
}

static inline enum record_section_type field_target(const struct section_field *field,
                                                    const void *entry)
{
    return field->target_of ? field->target_of(entry) : field->target;
}

#endif
