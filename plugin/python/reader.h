/* Reads the interpreter's objects without the GIL. Safe in signal handlers; may change errno. */
#ifndef ODDRANK_PYTHON_READER_H
#define ODDRANK_PYTHON_READER_H

#include <string.h>

#include "plugin/support/basics.h"

enum { PYTHON_BLOCK_SIZE = 2048, PYTHON_BLOCKS = 8 };

/* A bad address gives zeros and no fault. Large: keep it off the stack.
 *
 * NULL in its place reads directly. That serves for the frames of this thread and their code, while
 * it is in a function that the interpreter has called: no other thread changes those. */
struct python_reader {
    bool has_failed;
    uintptr_t starts[PYTHON_BLOCKS];
    char blocks[PYTHON_BLOCKS][PYTHON_BLOCK_SIZE]; /* spare most system calls */
};

/* Before each use: forgets what it has read. */
static inline struct python_reader *python_reader_start(struct python_reader *reader)
{
    reader->has_failed = false;
    memset(reader->starts, 0xff, sizeof reader->starts);
    return reader;
}

static inline bool python_reader_has_failed(const struct python_reader *reader)
{
    return reader && reader->has_failed;
}

void python_read_safely(struct python_reader *reader, void *copy, uintptr_t address, size_t size);

/* An unsigned integer of up to 8 bytes. */
static inline uint64_t python_read_number(struct python_reader *reader, uintptr_t address,
                                          size_t size)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low bytes must come first");
    uint64_t value = 0;
    if (reader)
        python_read_safely(reader, &value, address, size);
    else
        memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t python_read_word(struct python_reader *reader, uintptr_t address)
{
    return python_read_number(reader, address, sizeof(uintptr_t));
}

/* Copies a str as UTF-8, cut to fit and ended with a NUL. Returns the length. */
size_t python_read_string(struct python_reader *reader, uintptr_t string, char *text, size_t size);

#endif
