#include "plugin/record/region.h"

#include <string.h>

enum { SECTION_SIZE = 2048, GROWTH_STEP = 64 * 1024, TEXT_LIMIT = 4096 };

LASTING struct record_header *record_header;

static uint32_t size_limit;
static uint32_t backed_size;
static bool (*back_memory)(uint32_t size);
static bool cannot_grow;
static bool turned_away;

static uint32_t round_up(size_t size, uint32_t unit)
{
    return (uint32_t)((size + unit - 1) / unit * unit);
}

static void raise_to(uint32_t *place, uint32_t value)
{
    uint32_t seen = LOAD(*place);
    while (seen < value && !COMPARE_SWAP(*place, seen, value))
        continue;
}

/* Backing is taken a step ahead, so that a disk that fills up leaves some for the essentials. */
static bool make_room(uint32_t end, enum region_priority priority)
{
    uint32_t wanted = round_up(end + GROWTH_STEP / 2, GROWTH_STEP);
    if (wanted > LOAD(backed_size) && !LOAD(cannot_grow) && wanted <= size_limit) {
        if (back_memory(wanted))
            raise_to(&backed_size, wanted);
        else
            STORE(cannot_grow, true);
    }
    if (priority == REGION_ESSENTIAL)
        return end <= LOAD(backed_size);
    return wanted <= LOAD(backed_size) &&
           end <= size_limit - size_limit / (priority == REGION_SAMPLES ? 2 : 8);
}

/* A section is claimed by writing its header in one step, so the chain is never broken. */
static record_ref add_section(struct record_section section, enum region_priority priority)
{
    uint64_t claim;
    memcpy(&claim, &section, sizeof claim);
    for (;;) {
        uint32_t start = LOAD(record_header->used);
        /* Only a file that was cut and has grown again, out of sight, reads so. */
        if (start < sizeof *record_header)
            region_close();
        if (!make_room(start + section.size, priority)) {
            if (priority != REGION_SAMPLES)
                STORE(turned_away, true);
            return 0;
        }
        uint64_t *place = region_entry(start);
        uint64_t found = 0;
        bool claimed = COMPARE_SWAP(*place, found, claim);
        uint32_t size = ((struct record_section *)place)->size;
        if (!size || size > size_limit)
            region_close();
        raise_to(&record_header->used, start + size);
        if (claimed)
            return start + sizeof section;
    }
}

bool region_create(void *memory, uint32_t limit, bool (*back)(uint32_t size))
{
    size_limit = limit;
    back_memory = back;
    if (!make_room(sizeof *record_header, REGION_ESSENTIAL))
        return false;
    struct record_header *header = memory;
    header->byte_order = RECORD_BYTE_ORDER;
    header->version = RECORD_VERSION;
    header->header_size = header->used = sizeof *header;
    memcpy(header->magic, RECORD_MAGIC, RECORD_MAGIC_SIZE);
    record_header = header;
    return true;
}

void region_close(void)
{
    STORE(cannot_grow, true);
    STORE(backed_size, 0);
}

bool region_reopen(uint32_t limit, bool (*back)(uint32_t size))
{
    size_limit = limit;
    back_memory = back;
    STORE(cannot_grow, false);
    STORE(turned_away, false);
    return back_memory(LOAD(backed_size));
}

bool region_is_full(void)
{
    return LOAD(turned_away);
}

void *region_add(struct region_table *table)
{
    uint64_t cursor = LOAD(table->cursor);
    while ((uint32_t)cursor != cursor >> 32)
        if (COMPARE_SWAP(table->cursor, cursor, cursor + table->entry_size))
            return region_entry((record_ref)cursor);

    uint32_t size = round_up(SECTION_SIZE, table->entry_size);
    struct record_section section = {table->type, table->entry_size, sizeof section + size};
    record_ref first = add_section(section, table->priority);
    if (!first)
        return NULL;
    /* If another thread did the same meanwhile, the rest of one section stays empty. */
    STORE(table->cursor, (uint64_t)(first + size) << 32 | (first + table->entry_size));
    return region_entry(first);
}

record_ref region_publish(void *entry, uint32_t first_word)
{
    STORE(*(uint32_t *)entry, first_word);
    FETCH_ADD(record_header->changes, 1);
    return region_reference(entry);
}

record_ref region_add_text(const char *text, size_t length, enum region_priority priority)
{
    length = MINIMUM(length, TEXT_LIMIT);
    uint16_t size = round_up(sizeof(struct record_text) + length + 1, RECORD_ALIGNMENT);
    struct record_section section = {RECORD_TEXT, size, sizeof section + size};
    record_ref reference = add_section(section, priority);
    if (!reference)
        return 0;
    struct record_text *entry = region_entry(reference);
    memcpy(entry->bytes, text, length);
    return region_publish(entry, (uint32_t)length + 1);
}
