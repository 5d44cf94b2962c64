/* gather RECORD RECORD: writes a host file of two ranks. The first one's sections are also the
 * dictionary, and lie in their frame as they are, where a fuzzer can change them. */
#include "plugin/record/format_hosts.h"
#include "tests/fuzz/plain_frame.h"

enum { RANKS = 2 };

int main(int argc, char **argv)
{
    struct {
        struct host_header header;
        struct host_entry entries[RANKS];
        uint32_t padding[1]; /* so that the sections are aligned */
    } __attribute__((packed)) start = {.header = {HOST_MAGIC,
                                                  RECORD_BYTE_ORDER,
                                                  HOST_VERSION,
                                                  sizeof start.header,
                                                  sizeof *start.entries,
                                                  RANKS,
                                                  0,
                                                  {0}}};
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(g_free);
    const char *sections[RANKS];
    uint32_t sizes[RANKS];
    for (int i = 0; i < RANKS; i++) {
        char *bytes;
        if (argc != 1 + RANKS || !g_file_get_contents(argv[1 + i], &bytes, NULL, NULL))
            return 2;
        g_ptr_array_add(records, bytes);
        const struct record_header *header = (const void *)bytes;
        start.entries[i].header = *header;
        sections[i] = bytes + header->header_size;
        sizes[i] = header->used - header->header_size;
    }
    g_autoptr(GString) plain = plain_frame_new(sections[0], sizes[0]);
    size_t room = ZSTD_compressBound(sizes[1]);
    g_autofree char *packed = g_malloc(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    size_t size = ZSTD_compress_usingDict(context, packed, room, sections[1], sizes[1], sections[0],
                                          sizes[0], 1);
    ZSTD_freeCCtx(context);
    start.header.dictionary = start.entries[0].sections =
        (struct host_frame){sizeof start, plain->len, sizes[0]};
    start.entries[1].sections = (struct host_frame){sizeof start + plain->len, size, sizes[1]};
    fwrite(&start, sizeof start, 1, stdout);
    fwrite(plain->str, plain->len, 1, stdout);
    return fwrite(packed, size, 1, stdout) != 1;
}
