/* Stores an array of 64-bit words as its difference from a like one. docs/formats.md has the code.
 * The words need no alignment, and those that `like` lacks count as 0. */
#ifndef ODDRANK_BASE_DIFFERENCE_H
#define ODDRANK_BASE_DIFFERENCE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Which words differ, a byte that says how, and the bits that are mere noise. They are apart
 * because each compresses in its own way. */
enum difference_stream { DIFFERENCE_MAP, DIFFERENCE_CODES, DIFFERENCE_BITS, DIFFERENCE_STREAMS };

struct words {
    const void *start;
    size_t count;
};

void difference_write(GString *streams[DIFFERENCE_STREAMS], struct words words, struct words like);

/* So many bytes behind the bits must be there to read. */
enum { DIFFERENCE_SLACK = 16 };

struct byte_cursor {
    const uint8_t *at;
    size_t left;
};

/* The next `size` bytes; NULL if there are fewer. */
static inline const uint8_t *byte_cursor_take(struct byte_cursor *cursor, size_t size)
{
    if (size > cursor->left)
        return NULL;
    cursor->left -= size;
    return (cursor->at += size) - size;
}

/* False if the streams make no sense. */
bool difference_read(struct byte_cursor streams[DIFFERENCE_STREAMS], void *words, size_t count,
                     struct words like);

#endif
