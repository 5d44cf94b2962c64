#include "plugin/python/places.h"

#include "plugin/python/deaths.h"
#include "plugin/python/interpreter.h"
#include "plugin/python/lines.h"
#include "plugin/record/region.h"

/* ---- Texts: code that is compiled again and again must not make new paths ---- */

enum { TEXT_SLOTS = 1 << 16, TEXT_PROBES = 64, TEXT_GROUP = 1 << 10, LONGEST_NAME = 2048 };

enum { MOST_GENERATED = 4096 };

static record_ref texts[TEXT_SLOTS];

/* The slots are searched in groups, the first group first, so that few texts touch few pages.
 * With a `count`, which is of new texts, there are at most MOST_GENERATED. */
static record_ref keep_text(const char *text, uint64_t *count)
{
    size_t length = strlen(text);
    uint64_t hash = hash_add_bytes(0, text, length);
    record_ref added = 0;
    for (size_t probe = 0; probe < TEXT_PROBES; probe++, hash = hash_add(hash, probe)) {
        record_ref *slot = &texts[probe * TEXT_GROUP + hash % TEXT_GROUP];
        record_ref known = LOAD(*slot);
        if (!known) {
            if (!added && count && FETCH_ADD(*count, 1) >= MOST_GENERATED)
                return 0;
            added = added ? added : region_add_text(text, length, REGION_BULK);
            if (!added || COMPARE_SWAP(*slot, known, added))
                return added;
        }
        if (strcmp(region_text(known), text) == 0)
            return known;
    }
    return added ? added : region_add_text(text, length, REGION_BULK);
}

static record_ref keep_name(const char *text, uint64_t *count)
{
    record_ref kept = keep_text(text, count);
    return kept || !count ? kept : keep_text("<generated>", NULL);
}

static bool read_text(struct python_reader *reader, uintptr_t field, char *text)
{
    python_read_string(reader, python_read_word(reader, field), text, LONGEST_NAME);
    return !python_reader_has_failed(reader);
}

/* Code without a file may have ever new names, as in "<lambdifygenerated-812>". */
static bool keep_names(struct python_reader *reader, uintptr_t code, char *text,
                       struct python_place *place)
{
    static uint64_t generated;
    const struct python_offsets *at = &python.layout.at;
    if (!read_text(reader, code + at->code_file, text))
        return false;
    uint64_t *count = *text == '<' ? &generated : NULL;
    place->file = keep_name(text, count);
    place->function = read_text(reader, code + at->code_name, text) ? keep_name(text, count) : 0;
    return place->file && place->function;
}

struct python_place python_place_named(const char *name)
{
    return (struct python_place){.function = keep_text(name, NULL)};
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
    return keep_names(reader, code, text, place);
}

bool python_place_in(struct python_reader *reader, uintptr_t code, int64_t offset, char *text,
                     struct python_place *place)
{
    /* An interrupted interpreter may point at code that is already dead. Calls never use that. */
    uint64_t key =
        hash_add(hash_add(0, python_instruction_key(code, (uint64_t)offset)), reader != NULL);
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
