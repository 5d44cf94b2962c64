/* Reads types, tuples, numbers and the module sys. Safe in signal handlers; may change errno. */
#ifndef ODDRANK_PYTHON_OBJECTS_H
#define ODDRANK_PYTHON_OBJECTS_H

#include "plugin/python/interpreter.h"
#include "plugin/python/object_layout.h"
#include "plugin/python/reader.h"

extern struct python_objects {
    struct python_object_layout at;
    uintptr_t none, traceback_type, function_type;
    uintptr_t base_exception, system_exit, keyboard_interrupt, generator_exit, key_error, os_error;
} python_objects;

/* Fills that in. False if there is no interpreter that can be read; nothing else serves then. */
bool python_objects_find(void);

/* The bits of a type's flags that tell its built-in base. */
enum python_kind {
    PYTHON_INTEGER = 1 << 24,
    PYTHON_TUPLE = 1 << 26,
    PYTHON_STRING = 1 << 28,
    PYTHON_EXCEPTION = 1 << 30,
    PYTHON_TYPE = INT32_MIN,
};

/* 0 for 0. */
uintptr_t python_type_of(struct python_reader *reader, uintptr_t object);
bool python_type_is(struct python_reader *reader, uintptr_t type, enum python_kind kind);
bool python_type_extends(struct python_reader *reader, uintptr_t type, uintptr_t base);

static inline bool python_is(struct python_reader *reader, uintptr_t object, enum python_kind kind)
{
    return python_type_is(reader, python_type_of(reader, object), kind);
}

/* Copies a C string, cut to fit. */
void python_read_name(struct python_reader *reader, uintptr_t name, char *text, size_t size);

/* 0 past the end, or if it is no tuple. */
uintptr_t python_tuple_item(struct python_reader *reader, uintptr_t tuple, size_t index);

/* False if it is no int, or takes more than 60 bits. */
bool python_read_integer(struct python_reader *reader, uintptr_t object, int64_t *value);

/* Remembers how far the search has got, so that each name in sys is read only once. */
struct python_sys_search {
    uintptr_t keys;
    uint64_t next;
};

/* An attribute of the main interpreter's sys, or 0. `search` starts as zeros, and serves one name.
 */
uintptr_t python_sys_get(struct python_reader *reader, struct python_sys_search *search,
                         const char *name);

#endif
