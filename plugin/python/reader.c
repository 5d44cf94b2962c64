#include "plugin/python/reader.h"

#include "plugin/python/interpreter.h"
#include "plugin/support/peek.h"

/* NULL if it cannot be read. */
static const char *find_block(struct python_reader *reader, uintptr_t start)
{
    size_t slot = hash_add(0, start) % PYTHON_BLOCKS;
    if (reader->has_failed)
        return NULL;
    if (reader->starts[slot] != start)
        reader->has_failed = !peek(reader->blocks[slot], start, PYTHON_BLOCK_SIZE);
    reader->starts[slot] = start;
    return reader->has_failed ? NULL : reader->blocks[slot];
}

void python_read_safely(struct python_reader *reader, void *copy, uintptr_t address, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        size_t offset = (address + done) % PYTHON_BLOCK_SIZE;
        const char *block = find_block(reader, address + done - offset);
        if (!block) {
            memset(copy, 0, size);
            return;
        }
        part = MINIMUM(size - done, PYTHON_BLOCK_SIZE - offset);
        memcpy((char *)copy + done, block + offset, part);
    }
}

enum { LONGEST_CHARACTER = 4 };

static size_t encode(uint32_t character, char *text)
{
    /* The second is how Python keeps a byte of a file's name that is not UTF-8. */
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        *text = (char)character;
        return 1;
    }
    size_t length = character < 0x800 ? 2 : character < 0x10000 ? 3 : LONGEST_CHARACTER;
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        text[i] = (char)(0x80 | (character & 0x3f));
    *text = (char)(0xff00 >> length | character);
    return length;
}

size_t python_read_string(struct python_reader *reader, uintptr_t string, char *text, size_t size)
{
    enum { KIND = 7, IS_COMPACT = 8, IS_ASCII = 16 };
    const struct python_offsets *at = &python.layout.at;
    uint64_t state = python_read_number(reader, string + at->string_state, sizeof(uint32_t)) >>
                     python.layout.string_kind_shift;
    uint64_t count = python_read_word(reader, string + at->string_length);
    uintptr_t data = string + at->string_compact_size;
    if (!(state & IS_COMPACT))
        data = python_read_word(reader, data);
    else if (state & IS_ASCII)
        data = string + at->string_ascii_size;
    size_t width = state & KIND, length = 0;
    for (size_t i = 0; width && i < count && length + LONGEST_CHARACTER < size; i++)
        length += encode(python_read_number(reader, data + i * width, width), text + length);
    text[length] = '\0';
    return length;
}
