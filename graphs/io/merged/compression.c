#include "graphs/io/merged/compression.h"

#include <gio/gio.h>
#include <string.h>
#include <zstd.h>

enum { LEVEL = 3 };

#define BAD_CHECKSUM "a chunk does not match its checksum"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)
G_STATIC_ASSERT(G_N_ELEMENTS(((struct merged_streams *)NULL)->sizes) == DIFFERENCE_STREAMS);

/* ---- Writing ---- */

/* The frame gets a block of its own for each call, with the statistics of just those bytes. */
static void compress_part(ZSTD_CCtx *context, GString *stored, const void *bytes, size_t size,
                          ZSTD_EndDirective end)
{
    ZSTD_inBuffer input = {bytes, size, 0};
    for (size_t left = 1; left;) {
        size_t filled = stored->len;
        g_string_set_size(stored, filled + ZSTD_compressBound(size));
        ZSTD_outBuffer output = {stored->str, stored->len, filled};
        left = ZSTD_compressStream2(context, &output, &input, end);
        if (ZSTD_isError(left))
            g_error("out of memory"); /* as g_malloc() does */
        g_string_truncate(stored, output.pos);
    }
}

GBytes *chunk_compress(struct section_cursor sections)
{
    GString *streams[DIFFERENCE_STREAMS], *stored = g_string_new(NULL);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        streams[i] = g_string_new(NULL);
    squeeze_sections(streams, sections);
    struct merged_streams head;
    size_t size = sizeof head;
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        size += head.sizes[i] = (uint32_t)streams[i]->len;

    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    if (!context)
        g_error("out of memory");
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context, size);
    g_string_prepend_len(streams[0], (const char *)&head, sizeof head);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++) {
        compress_part(context, stored, streams[i]->str, streams[i]->len,
                      i + 1 < DIFFERENCE_STREAMS ? ZSTD_e_flush : ZSTD_e_end);
        g_string_free(streams[i], TRUE);
    }
    while (stored->len < sections.left / MERGED_BEST_RATIO)
        g_string_append_c(stored, 0);
    return g_string_free_to_bytes(stored);
}

/* ---- Reading ---- */

static const char *take_plain(struct section_cursor cursor, section_taker *take, void *context)
{
    for (struct section section; section_next(&cursor, &section);)
        take(context, &section);
    return cursor.left ? "a section does not fit its chunk" : NULL;
}

static const char *expand_zlib(struct merged_chunk head, const char *stored, section_taker *take,
                               void *context)
{
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
    g_autofree char *plain = g_malloc(head.size);
    gsize read, written;
    if (g_converter_convert(G_CONVERTER(zlib), stored, head.stored_size, plain, head.size,
                            G_CONVERTER_INPUT_AT_END, &read, &written,
                            NULL) != G_CONVERTER_FINISHED ||
        read != head.stored_size || written != head.size)
        return BAD_CHECKSUM;
    return take_plain((struct section_cursor){plain, written}, take, context);
}

static bool split_streams(struct byte_cursor all, struct byte_cursor *streams)
{
    struct merged_streams head;
    memcpy(&head, byte_cursor_take(&all, sizeof head), sizeof head);
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++) {
        streams[i] = (struct byte_cursor){byte_cursor_take(&all, head.sizes[i]), head.sizes[i]};
        if (!streams[i].at)
            return false;
    }
    return !all.left;
}

static const char *expand_zstd(struct merged_chunk head, const char *stored, section_taker *take,
                               void *context)
{
    size_t frame_size = ZSTD_findFrameCompressedSize(stored, head.stored_size);
    unsigned long long size = ZSTD_getFrameContentSize(stored, head.stored_size);
    /* Squeezing adds a little to what it cannot shrink. */
    if (ZSTD_isError(frame_size) || size < sizeof(struct merged_streams) ||
        size > sizeof(struct merged_streams) + 2 * (uint64_t)head.size)
        return BAD_CHECKSUM;
    for (size_t i = frame_size; i < head.stored_size; i++)
        if (stored[i])
            return BAD_CHECKSUM;
    g_autofree uint8_t *content = g_malloc(size + DIFFERENCE_SLACK);
    memset(content + size, 0, DIFFERENCE_SLACK);
    if (ZSTD_decompress(content, size, stored, frame_size) != size)
        return BAD_CHECKSUM;
    struct byte_cursor streams[DIFFERENCE_STREAMS];
    return split_streams((struct byte_cursor){content, size}, streams) &&
                   unsqueeze_sections(streams, head.size, take, context)
               ? NULL
               : "a chunk makes no sense";
}

const char *chunk_expand(uint32_t version, struct merged_chunk head, const char *stored,
                         section_taker *take, void *context)
{
    if (head.size == 0)
        return take_plain((struct section_cursor){stored, head.stored_size}, take, context);
    return (version == 1 ? expand_zlib : expand_zstd)(head, stored, take, context);
}
