#include "plugin/python/objects.h"

enum { WORD = sizeof(uintptr_t) };

struct python_objects python_objects;

static uintptr_t find_class(const char *name)
{
    const uintptr_t *variable = (const uintptr_t *)python_variable(name);
    return variable ? *variable : 0;
}

bool python_objects_find(void)
{
    static bool is_found;
    if (!LOAD(python.is_known))
        return false;
    if (LOAD(is_found))
        return true;
    /* Threads that get here at once write the same values. */
    struct python_objects found = {
        .at = python_object_layout_find(&python.layout, (const void *)python.runtime),
        .none = python_variable("_Py_NoneStruct"),
        .traceback_type = python_variable("PyTraceBack_Type"),
        .function_type = python_variable("PyCFunction_Type"),
        .base_exception = find_class("PyExc_BaseException"),
        .system_exit = find_class("PyExc_SystemExit"),
        .keyboard_interrupt = find_class("PyExc_KeyboardInterrupt"),
        .generator_exit = find_class("PyExc_GeneratorExit"),
        .key_error = find_class("PyExc_KeyError"),
        .os_error = find_class("PyExc_OSError")};
    if (!found.traceback_type || !found.system_exit)
        return false;
    python_objects = found;
    STORE(is_found, true);
    return true;
}

uintptr_t python_type_of(struct python_reader *reader, uintptr_t object)
{
    return object ? python_read_word(reader, object + python.layout.at.object_type) : 0;
}

bool python_type_is(struct python_reader *reader, uintptr_t type, enum python_kind kind)
{
    return type && python_read_word(reader, type + python_objects.at.type_flags) & (uint32_t)kind;
}

bool python_type_extends(struct python_reader *reader, uintptr_t type, uintptr_t base)
{
    enum { MOST_BASES = 64 };
    for (size_t i = 0; type && type != base && i < MOST_BASES; i++)
        type = python_read_word(reader, type + python_objects.at.type_base);
    return type == base;
}

void python_read_name(struct python_reader *reader, uintptr_t name, char *text, size_t size)
{
    size_t length = 0;
    while (length + 1 < size && (text[length] = (char)python_read_number(reader, name + length, 1)))
        length++;
    text[length] = '\0';
}

uintptr_t python_tuple_item(struct python_reader *reader, uintptr_t tuple, size_t index)
{
    const struct python_object_layout *at = &python_objects.at;
    return python_is(reader, tuple, PYTHON_TUPLE) &&
                   index < python_read_word(reader, tuple + at->tuple_size)
               ? python_read_word(reader, tuple + at->tuple_items + index * WORD)
               : 0;
}

bool python_read_integer(struct python_reader *reader, uintptr_t object, int64_t *value)
{
    enum { DIGIT_BITS = 30, DIGIT_SIZE = 4, TAG_BITS = 3, IS_NEGATIVE = 2 };
    const struct python_object_layout *at = &python_objects.at;
    if (!python_is(reader, object, PYTHON_INTEGER))
        return false;
    /* The count of digits has the number's sign, or from 3.12 on a tag. */
    uint64_t size = python_read_word(reader, object + at->integer_size);
    bool has_tag = python.layout.minor >= 12;
    bool is_negative = has_tag ? size & IS_NEGATIVE : (int64_t)size < 0;
    uint64_t count = has_tag ? size >> TAG_BITS : is_negative ? -size : size, magnitude = 0;
    if (count > 2)
        return false;
    while (count-- > 0)
        magnitude = magnitude << DIGIT_BITS |
                    python_read_number(reader, object + at->integer_digits + count * DIGIT_SIZE,
                                       DIGIT_SIZE);
    *value = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

/* A dict's entries, in the order in which they were added. Each ends in its key and its value. */
struct entries {
    uintptr_t first_key;
    uint64_t count, size;
};

static struct entries find_entries(struct python_reader *reader, uintptr_t keys)
{
    if (python.layout.minor < 11) {
        enum { SLOTS = 8, COUNT = 32, INDICES = 40 };
        uint64_t slots = python_read_word(reader, keys + SLOTS);
        uint64_t width = slots <= UINT8_MAX ? 1 : slots <= UINT16_MAX ? 2 : 4;
        return (struct entries){keys + INDICES + slots * width + WORD,
                                python_read_word(reader, keys + COUNT), (uint64_t)3 * WORD};
    }
    enum { INDEX_BITS = 9, HAS_ONLY_STRINGS = 10, COUNT = 24, INDICES = 32 };
    uint64_t hash_size = python_read_number(reader, keys + HAS_ONLY_STRINGS, 1) ? 0 : WORD;
    uint64_t index_size = UINT64_C(1) << python_read_number(reader, keys + INDEX_BITS, 1) % 64;
    return (struct entries){keys + INDICES + index_size + hash_size,
                            python_read_word(reader, keys + COUNT), hash_size + (uint64_t)2 * WORD};
}

uintptr_t python_sys_get(struct python_reader *reader, struct python_sys_search *search,
                         const char *name)
{
    enum { MOST_ENTRIES = 4096, MOST_INTERPRETERS = 64, LONGEST_NAME = 32 };
    const struct python_offsets *at = &python.layout.at;
    uintptr_t oldest = 0,
              next = python_read_word(reader, python.runtime + at->runtime_interpreters);
    for (size_t i = 0; next && i < MOST_INTERPRETERS; i++)
        next = python_read_word(reader, (oldest = next) + at->interpreter_next);
    uintptr_t sys =
        oldest ? python_read_word(reader, oldest + python_objects.at.interpreter_sys) : 0;
    if (!sys)
        return 0;
    uintptr_t keys = python_read_word(reader, sys + python_objects.at.dict_keys);
    struct entries entries = find_entries(reader, keys);
    if (search->keys != keys || search->next > entries.count)
        *search = (struct python_sys_search){keys, 0};
    for (; search->next < MINIMUM(entries.count, MOST_ENTRIES); search->next++) {
        uintptr_t entry = entries.first_key + search->next * entries.size;
        uintptr_t key = python_read_word(reader, entry);
        char text[LONGEST_NAME] = "";
        if (python_is(reader, key, PYTHON_STRING))
            python_read_string(reader, key, text, sizeof text);
        if (python_reader_has_failed(reader))
            return 0;
        if (strcmp(text, name) == 0)
            return python_read_word(reader, entry + WORD);
    }
    return 0;
}
