/* inflate <PROFILE: writes the same profile with plain chunks, which a fuzzer can change. */
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/format.h"

int main(void)
{
    struct merged_header header = {MERGED_MAGIC, RECORD_BYTE_ORDER, MERGED_VERSION};
    chunk_reader *reader = chunk_reader_new(stdin, "input", NULL);
    if (!reader)
        return 2;
    fwrite(&header, sizeof header, 1, stdout);
    for (GBytes *sections; (sections = chunk_reader_next(reader, NULL)); g_bytes_unref(sections)) {
        struct merged_chunk chunk = {.stored_size = g_bytes_get_size(sections)};
        fwrite(&chunk, sizeof chunk, 1, stdout);
        fwrite(g_bytes_get_data(sections, NULL), 1, chunk.stored_size, stdout);
    }
    chunk_reader_free(reader);
    return 0;
}
