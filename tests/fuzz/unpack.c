/* unpack <PROFILE: takes off zstd alone. Unlike inflate, it leaves the ranks as differences. */
#include <stdio.h>

#include "graphs/io/merged/format.h"
#include "tests/fuzz/plain_frame.h"

int main(void)
{
    struct merged_header header;
    if (!fread(&header, sizeof header, 1, stdin))
        return 2;
    fwrite(&header, sizeof header, 1, stdout);
    for (struct merged_chunk chunk; fread(&chunk, sizeof chunk, 1, stdin);) {
        g_autofree char *stored = g_malloc(chunk.stored_size);
        if (!fread(stored, chunk.stored_size, 1, stdin))
            return 2;
        size_t size = ZSTD_getFrameContentSize(stored, chunk.stored_size);
        g_autofree char *streams = g_malloc(size);
        if (ZSTD_decompress(streams, size, stored, chunk.stored_size) != size)
            return 2;
        g_autoptr(GString) frame = plain_frame_new(streams, size);
        chunk.stored_size = frame->len;
        fwrite(&chunk, sizeof chunk, 1, stdout);
        fwrite(frame->str, frame->len, 1, stdout);
    }
    return 0;
}
