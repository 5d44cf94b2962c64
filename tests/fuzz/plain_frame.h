/* A zstd frame in which the bytes lie as they are, with no checksum, so a fuzzer can change them.
 */
#ifndef ODDRANK_TESTS_FUZZ_PLAIN_FRAME_H
#define ODDRANK_TESTS_FUZZ_PLAIN_FRAME_H

#include <glib.h>
#include <stdint.h>
#include <zstd.h>

/* As RFC 8878 has it: a single segment with four bytes of size, and raw blocks. */
static inline GString *plain_frame_new(const char *bytes, uint32_t size)
{
    const uint32_t magic = ZSTD_MAGICNUMBER;
    GString *frame = g_string_new_len((const char *)&magic, sizeof magic);
    g_string_append_c(frame, '\xa0');
    g_string_append_len(frame, (const char *)&size, sizeof size);
    for (uint32_t length; size; bytes += length, size -= length) {
        length = MIN(size, ZSTD_BLOCKSIZE_MAX);
        uint32_t block = length << 3U | (length == size);
        g_string_append_len(frame, (const char *)&block, 3);
        g_string_append_len(frame, bytes, length);
    }
    return frame;
}

#endif
