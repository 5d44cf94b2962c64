#include "plugin/python/places.h"

#include "plugin/python/deaths.h"
#include "plugin/python/interpreter.h"
#include "plugin/python/lines.h"
#include "plugin/record/region.h"

/* ---- Texts: code that is compiled again and again must not make new paths ---- */

enum { TEXT_SLOTS = 1 << 16, TEXT_PROBES = 64, TEXT_GROUP = 1 << 10, LONGEST_NAME = 2048 };

static record_ref texts[TEXT_SLOTS];

/* The slots are searched in groups, the first group first, so that few texts touch few pages. */
static record_ref keep_text(const char *text, size_t length)
{
    uint64_t hash = hash_add_bytes(0, text, length);
    record_ref added = 0;
    for (size_t probe = 0; probe < TEXT_PROBES; probe++, hash = hash_add(hash, probe)) {
        record_ref *slot = &texts[probe * TEXT_GROUP + hash % TEXT_GROUP];
        record_ref known = LOAD(*slot);
        if (!known) {
            added = added ? added : region_add_text(text, length, REGION_BULK);
            if (!added || COMPARE_SWAP(*slot, known, added))
                return added;
        }
        if (strcmp(region_text(known), text) == 0)
            return known;
    }
    return added ? added : region_add_text(text, length, REGION_BULK);
}

static record_ref keep_string(struct python_reader *reader, uintptr_t field, char *text)
{
    python_read_string(reader, python_read_word(reader, field), text, LONGEST_NAME);
    return python_reader_has_failed(reader) ? 0 : keep_text(text, strlen(text));
}

struct python_place python_place_named(const char *name)
{
    return (struct python_place){.function = keep_text(name, strlen(name))};
}

/* ---- Places ---- */

/* `check` covers the key and the place, so a slot that two threads write at once matches none. */
static struct slot {
    uint64_t check;
    struct python_place place;
} slots[1 << 12];

static uint64_t check_of(uint64_t key, struct python_place place)
{
    return hash_add(hash_add(key, (uint64_t)place.function << 32 | place.file),
                    (uint64_t)place.line << 32 | (uint64_t)place.revision << 1 | place.is_prologue);
}

static bool describe(struct python_reader *reader, uintptr_t code, int64_t offset, char *text,
                     struct python_place *place)
{
    const struct python_offsets *at = &python.layout.at;
    if (python_read_word(reader, code + at->object_type) != python.code_type)
        return false;
    place->line = python_line_at(reader, code, offset);
    place->revision = python_lines_hash(reader, code) >> 33;
    place->is_prologue =
        at->code_first_traceable &&
        offset < 2 * (int64_t)python_read_number(reader, code + at->code_first_traceable, 4);
    place->function = keep_string(reader, code + at->code_name, text);
    place->file = keep_string(reader, code + at->code_file, text);
    return place->function && place->file;
}

bool python_place_in(struct python_reader *reader, uintptr_t code, int64_t offset, char *text,
                     struct python_place *place)
{
    /* An interrupted interpreter may point at code that is already dead. Calls never use that. */
    uint64_t key = hash_add(python_instruction_key(code, (uint64_t)offset), reader != NULL);
    struct slot *slot = &slots[key % COUNT_OF(slots)];
    struct slot known = *slot;
    __atomic_signal_fence(__ATOMIC_ACQUIRE);
    *place = known.place;
    if (known.check == check_of(key, known.place))
        return true;
    if (!describe(reader, code, offset, text, place))
        return false;
    *slot = (struct slot){check_of(key, *place), *place};
    return true;
}
