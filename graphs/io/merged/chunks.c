#include "graphs/io/merged/chunks.h"

#include <gio/gio.h>
#include <string.h>

#include "graphs/base/pipeline.h"
#include "graphs/io/merged/format.h"

/* A reader stays only a little ahead, since a merge may have a thousand of them. */
enum { FASTEST = 1, READ_AHEAD = 6, ZLIB_BEST_RATIO = 1032 };

struct chunk {
    GBytes *bytes; /* NULL if they could not be inflated */
    struct merged_chunk head;
};

struct chunk_writer {
    FILE *stream;
    pipeline *deflating;
};

struct chunk_reader {
    FILE *stream;
    const char *name;
    size_t size, read, handed_out;
    pipeline *inflating;
    GError *trouble; /* with what follows the chunks that are under way */
};

static void free_chunk(void *data)
{
    struct chunk *chunk = data;
    g_bytes_unref(chunk->bytes);
    g_free(chunk);
}

/* Takes the converter, and replaces the chunk's bytes by at most `room` converted ones. */
static void convert(struct chunk *chunk, GConverter *converter, size_t room)
{
    g_autoptr(GBytes) input = g_steal_pointer(&chunk->bytes);
    g_autofree char *output = g_malloc(room);
    gsize size, read, written;
    const void *data = g_bytes_get_data(input, &size);
    if (g_converter_convert(converter, data, size, output, room, G_CONVERTER_INPUT_AT_END, &read,
                            &written, NULL) == G_CONVERTER_FINISHED &&
        read == size)
        chunk->bytes = g_bytes_new_take(g_steal_pointer(&output), written);
    g_object_unref(converter);
}

static void deflate_chunk(void *data)
{
    struct chunk *chunk = data;
    convert(chunk, G_CONVERTER(g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB, FASTEST)),
            (size_t)chunk->head.size + chunk->head.size / 4 + 1024);
    chunk->head.stored_size = (uint32_t)g_bytes_get_size(chunk->bytes);
}

static void inflate_chunk(void *data)
{
    struct chunk *chunk = data;
    if (chunk->head.size == 0)
        return;
    convert(chunk, G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB)),
            chunk->head.size);
    if (chunk->bytes && g_bytes_get_size(chunk->bytes) != chunk->head.size)
        g_clear_pointer(&chunk->bytes, g_bytes_unref);
}

/* ---- Writing ---- */

chunk_writer *chunk_writer_new(FILE *stream)
{
    struct merged_header header = {.byte_order = RECORD_BYTE_ORDER, .version = MERGED_VERSION};
    memcpy(header.magic, MERGED_MAGIC, sizeof header.magic);
    fwrite(&header, sizeof header, 1, stream);
    chunk_writer *writer = g_new(chunk_writer, 1);
    *writer = (chunk_writer){stream, pipeline_new(deflate_chunk, free_chunk)};
    return writer;
}

static void write_down_to(chunk_writer *writer, guint under_way)
{
    while (pipeline_length(writer->deflating) > under_way) {
        struct chunk *chunk = pipeline_take(writer->deflating);
        fwrite(&chunk->head, sizeof chunk->head, 1, writer->stream);
        fwrite(g_bytes_get_data(chunk->bytes, NULL), 1, chunk->head.stored_size, writer->stream);
        free_chunk(chunk);
    }
}

void chunk_writer_add(chunk_writer *writer, GString *sections)
{
    struct chunk *chunk = g_new(struct chunk, 1);
    chunk->head.size = (uint32_t)sections->len;
    chunk->bytes = g_string_free_to_bytes(sections);
    pipeline_push(writer->deflating, chunk);
    write_down_to(writer, 2 * g_get_num_processors());
}

void chunk_writer_close(chunk_writer *writer)
{
    write_down_to(writer, 0);
    pipeline_free(writer->deflating);
    g_free(writer);
}

/* ---- Reading ---- */

static gboolean check_room(const chunk_reader *reader, size_t size, GError **error)
{
    return size <= reader->size - reader->read ||
           graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                       "%s: truncated after %zu bytes; if it is a copy, copy it again",
                       reader->name, reader->size);
}

static gboolean read_bytes(chunk_reader *reader, void *buffer, size_t size, GError **error)
{
    if (!check_room(reader, size, error))
        return FALSE;
    reader->read += size;
    if (fread(buffer, 1, size, reader->stream) == size)
        return TRUE;
    return ferror(reader->stream) ? graphs_fail_errno(error, reader->name, "read")
                                  : merged_damaged(reader->name, error, "it shrank");
}

static gboolean read_header(chunk_reader *reader, GError **error)
{
    off_t size = fseeko(reader->stream, 0, SEEK_END) == 0 ? ftello(reader->stream) : -1;
    if (size < 0 || fseeko(reader->stream, 0, SEEK_SET) != 0)
        return graphs_fail_errno(error, reader->name, "read");
    reader->size = (size_t)size;
    struct merged_header header;
    if (!read_bytes(reader, &header, sizeof header, error))
        return FALSE;
    reader->handed_out = sizeof header;
    if (memcmp(header.magic, MERGED_MAGIC, sizeof header.magic) != 0)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: not an oddrank profile", reader->name);
    if (header.byte_order == GUINT32_SWAP_LE_BE(RECORD_BYTE_ORDER))
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written in the other byte order; read it on a machine like the "
                           "one that merged it",
                           reader->name);
    if (header.byte_order != RECORD_BYTE_ORDER || header.version == 0)
        return merged_damaged(reader->name, error, "its header makes no sense");
    return header.version <= MERGED_VERSION ||
           graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                       "%s: written by format %u, this build reads up to %u; upgrade oddrank",
                       reader->name, header.version, MERGED_VERSION);
}

chunk_reader *chunk_reader_new(FILE *stream, const char *name, GError **error)
{
    chunk_reader *reader = g_new(chunk_reader, 1);
    *reader = (chunk_reader){stream, name, .inflating = pipeline_new(inflate_chunk, free_chunk)};
    if (!read_header(reader, error))
        g_clear_pointer(&reader, chunk_reader_free);
    return reader;
}

void chunk_reader_free(chunk_reader *reader)
{
    if (!reader)
        return;
    pipeline_free(reader->inflating);
    fclose(reader->stream);
    g_clear_error(&reader->trouble);
    g_free(reader);
}

static gboolean start_chunk(chunk_reader *reader, GError **error)
{
    struct merged_chunk head;
    if (!read_bytes(reader, &head, sizeof head, error) ||
        !check_room(reader, head.stored_size, error))
        return FALSE;
    if (head.stored_size == 0 || head.size > MERGED_CHUNK_LIMIT ||
        head.size / ZLIB_BEST_RATIO > head.stored_size)
        return merged_damaged(reader->name, error, "a chunk has an impossible size");
    g_autofree char *stored = g_malloc(head.stored_size);
    if (!read_bytes(reader, stored, head.stored_size, error))
        return FALSE;
    struct chunk *chunk = g_new(struct chunk, 1);
    *chunk = (struct chunk){g_bytes_new_take(g_steal_pointer(&stored), head.stored_size), head};
    pipeline_push(reader->inflating, chunk);
    return TRUE;
}

GBytes *chunk_reader_next(chunk_reader *reader, GError **error)
{
    while (!reader->trouble && pipeline_length(reader->inflating) < READ_AHEAD)
        start_chunk(reader, &reader->trouble);
    g_autofree struct chunk *chunk = pipeline_take(reader->inflating);
    if (!chunk) {
        g_propagate_error(error, g_error_copy(reader->trouble));
        return NULL;
    }
    reader->handed_out += sizeof chunk->head + chunk->head.stored_size;
    if (!chunk->bytes)
        (void)merged_damaged(reader->name, error, "a chunk does not match its checksum");
    return chunk->bytes;
}

double chunk_reader_share(const chunk_reader *reader)
{
    return (double)reader->handed_out / (double)reader->size;
}
