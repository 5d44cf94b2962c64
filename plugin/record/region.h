/* The memory that is this process's record, and the entries in it.
 * After region_create, all is lock-free and safe in signal handlers, but may change errno. */
#ifndef ODDRANK_RECORD_REGION_H
#define ODDRANK_RECORD_REGION_H

#include "plugin/record/format.h"
#include "plugin/support/basics.h"

/* The start of the region, which never moves. NULL before region_create. */
extern struct record_header *record_header;

/* Samples stop at half the record's limit and bulk near it, so that the evidence still has room. */
enum region_priority { REGION_BULK, REGION_ESSENTIAL, REGION_SAMPLES };

/* Hands out entries of one type, from sections that it adds as needed. */
struct region_table {
    uint16_t type;
    uint16_t entry_size;
    enum region_priority priority;
    uint64_t cursor; /* the next entry in the low half, the section's end in the high half */
};

/* Takes `limit` bytes of zeroed memory. `back` is asked for the first `size` bytes before they
 * are touched, and may refuse. False if not even the header fits. */
bool region_create(void *memory, uint32_t limit, bool (*back)(uint32_t size));

/* Adds no more sections. What the region holds may turn into zeros from now on. */
void region_close(void);

/* Asks for its backing anew, after that has been replaced. */
bool region_reopen(uint32_t limit, bool (*back)(uint32_t size));

/* Whether something has been turned away for want of room. */
bool region_is_full(void);

/* A zeroed entry, or NULL. Fill it, then publish it. */
void *region_add(struct region_table *table);

/* Sets the entry's first word, which makes it visible to readers. */
record_ref region_publish(void *entry, uint32_t first_word);

/* Adds and publishes a text, cut at a few thousand bytes; 0 if there is no room. */
record_ref region_add_text(const char *text, size_t length, enum region_priority priority);

static inline void region_set_flag(enum record_flag flag, bool is_set)
{
    if (is_set)
        SET_BITS(record_header->flags, flag);
    else
        __atomic_fetch_and(&record_header->flags, ~(uint32_t)flag, __ATOMIC_ACQ_REL);
}

static inline void *region_entry(record_ref reference)
{
    return (char *)record_header + reference;
}

static inline record_ref region_reference(const void *entry)
{
    return (record_ref)((const char *)entry - (const char *)record_header);
}

static inline const char *region_text(record_ref reference)
{
    return ((const struct record_text *)region_entry(reference))->bytes;
}

#endif
