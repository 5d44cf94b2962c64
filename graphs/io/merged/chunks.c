#include "graphs/io/merged/chunks.h"

#include <string.h>

#include "graphs/base/pipeline.h"
#include "graphs/io/merged/compression.h"

/* A chunk that is under way takes some megabytes. */
enum { MOST_UNDER_WAY = 32 };

/* A digest may be many times as large as its section, and nobody has checked the sections before
 * it yet. So in a chunk that is far larger than ours, the later ones wait for their turn. */
enum { MOST_DIGESTED_AHEAD = 4 << 20, LEAST_DIGEST_SIZE = 1024 };

struct chunk {
    struct merged_chunk head;
    GBytes *bytes;
    const chunk_reader *reader; /* this and the rest are for reading */
    GString *sections;          /* one that has a digest is a head, and a pointer to that */
    GArray *has_digest;         /* a bool for each that was offered to the digester */
    size_t digested_size;
    struct section_cursor rest;
    guint taken;
    const char *trouble;
};

struct chunk_writer {
    FILE *stream;
    pipeline *compressing;
    guint most_ahead;
};

struct chunk_reader {
    FILE *stream;
    const char *name;
    uint32_t version;
    size_t size, read, handed_out;
    struct chunk_digester digester;
    pipeline *expanding;
    guint most_ahead;
    guint ahead; /* grows with use, since a merge may have a thousand readers that wait */
    struct chunk *chunk;
    GError *trouble; /* with what follows the chunks that are under way */
};

static guint most_under_way(void)
{
    return MIN(2 * g_get_num_processors(), MOST_UNDER_WAY);
}

static void *digest_section(const chunk_reader *reader, const struct section *section)
{
    const struct chunk_digester *digester = &reader->digester;
    return digester->digest ? digester->digest(digester->context, reader->version, section) : NULL;
}

static bool take_section(struct chunk *chunk, struct section *section, void **digest)
{
    if (!chunk || !section_next(&chunk->rest, section))
        return false;
    *digest = NULL;
    if (chunk->taken == chunk->has_digest->len)
        *digest = digest_section(chunk->reader, section);
    else if (g_array_index(chunk->has_digest, bool, chunk->taken++))
        memcpy(digest, g_steal_pointer(&section->entries), sizeof *digest);
    return true;
}

static void free_chunk(void *data)
{
    struct chunk *chunk = data;
    if (chunk && chunk->sections) {
        struct section section;
        for (void *digest;
             chunk->taken < chunk->has_digest->len && take_section(chunk, &section, &digest);)
            if (digest)
                chunk->reader->digester.free(digest);
        g_string_free(chunk->sections, TRUE);
        g_array_unref(chunk->has_digest);
    }
    if (chunk)
        g_bytes_unref(chunk->bytes);
    g_free(chunk);
}

/* ---- Writing ---- */

static void compress_chunk(void *data)
{
    struct chunk *chunk = data;
    g_autoptr(GBytes) sections = chunk->bytes;
    chunk->bytes =
        chunk_compress((struct section_cursor){g_bytes_get_data(sections, NULL), chunk->head.size});
    chunk->head.stored_size = (uint32_t)g_bytes_get_size(chunk->bytes);
}

chunk_writer *chunk_writer_new(FILE *stream)
{
    struct merged_header header = {.byte_order = RECORD_BYTE_ORDER, .version = MERGED_VERSION};
    memcpy(header.magic, MERGED_MAGIC, sizeof header.magic);
    fwrite(&header, sizeof header, 1, stream);
    chunk_writer *writer = g_new(chunk_writer, 1);
    *writer = (chunk_writer){stream, pipeline_new(compress_chunk, free_chunk), most_under_way()};
    return writer;
}

static void write_down_to(chunk_writer *writer, guint under_way)
{
    while (pipeline_length(writer->compressing) > under_way) {
        struct chunk *chunk = pipeline_take(writer->compressing);
        fwrite(&chunk->head, sizeof chunk->head, 1, writer->stream);
        fwrite(g_bytes_get_data(chunk->bytes, NULL), 1, chunk->head.stored_size, writer->stream);
        free_chunk(chunk);
    }
}

void chunk_writer_add(chunk_writer *writer, GString *sections)
{
    struct chunk *chunk = g_new0(struct chunk, 1);
    chunk->head.size = (uint32_t)sections->len;
    chunk->bytes = g_string_free_to_bytes(sections);
    pipeline_push(writer->compressing, chunk);
    write_down_to(writer, writer->most_ahead);
}

void chunk_writer_close(chunk_writer *writer)
{
    write_down_to(writer, 0);
    pipeline_free(writer->compressing);
    g_free(writer);
}

/* ---- Reading ---- */

static void keep_section(void *context, const struct section *section)
{
    struct chunk *chunk = context;
    void *digest = NULL;
    if (chunk->digested_size < MOST_DIGESTED_AHEAD) {
        digest = digest_section(chunk->reader, section);
        g_array_append_val(chunk->has_digest, (bool){digest != NULL});
        chunk->digested_size += MAX(section->count * section->entry_size, LEAST_DIGEST_SIZE);
    }
    if (digest)
        section_put(chunk->sections, section->type, &digest, 1, sizeof digest);
    else
        section_put(chunk->sections, section->type, section->entries, section->count,
                    section->entry_size);
}

static void expand_chunk(void *data)
{
    struct chunk *chunk = data;
    g_autoptr(GBytes) stored = g_steal_pointer(&chunk->bytes);
    chunk->sections = g_string_new(NULL);
    chunk->has_digest = g_array_new(FALSE, FALSE, sizeof(bool));
    chunk->trouble = chunk_expand(chunk->reader->version, chunk->head,
                                  g_bytes_get_data(stored, NULL), keep_section, chunk);
    chunk->rest = (struct section_cursor){chunk->sections->str, chunk->sections->len};
}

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
    reader->version = header.version;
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
    *reader = (chunk_reader){stream, name, .most_ahead = most_under_way() + 1,
                             .expanding = pipeline_new(expand_chunk, free_chunk)};
    if (!read_header(reader, error))
        g_clear_pointer(&reader, chunk_reader_free);
    return reader;
}

void chunk_reader_free(chunk_reader *reader)
{
    if (!reader)
        return;
    pipeline_free(reader->expanding);
    free_chunk(reader->chunk);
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
        head.size / MERGED_BEST_RATIO > head.stored_size)
        return merged_damaged(reader->name, error, "a chunk has an impossible size");
    g_autofree char *stored = g_malloc(head.stored_size);
    if (!read_bytes(reader, stored, head.stored_size, error))
        return FALSE;
    struct chunk *chunk = g_new(struct chunk, 1);
    *chunk = (struct chunk){head, g_bytes_new_take(g_steal_pointer(&stored), head.stored_size),
                            .reader = reader};
    pipeline_push(reader->expanding, chunk);
    return TRUE;
}

void chunk_reader_digest(chunk_reader *reader, struct chunk_digester digester)
{
    reader->digester = digester;
}

static gboolean next_chunk(chunk_reader *reader, GError **error)
{
    free_chunk(reader->chunk);
    reader->ahead = MIN(2 * reader->ahead + 1, reader->most_ahead);
    while (!reader->trouble && pipeline_length(reader->expanding) < reader->ahead)
        start_chunk(reader, &reader->trouble);
    const struct chunk *chunk = reader->chunk = pipeline_take(reader->expanding);
    if (!chunk) {
        g_propagate_error(error, g_error_copy(reader->trouble));
        return FALSE;
    }
    reader->handed_out += sizeof chunk->head + chunk->head.stored_size;
    return !chunk->trouble || merged_damaged(reader->name, error, chunk->trouble);
}

gboolean chunk_reader_next(chunk_reader *reader, struct section *section, void **digest,
                           GError **error)
{
    while (!take_section(reader->chunk, section, digest))
        if (!next_chunk(reader, error))
            return FALSE;
    return TRUE;
}

double chunk_reader_share(const chunk_reader *reader)
{
    size_t out = reader->handed_out - (reader->chunk && reader->chunk->rest.left);
    return (double)out / (double)reader->size;
}
