#include "graphs/io/record/host_file.h"

#include <zstd.h>

#include "graphs/base/error.h"

/* A later release's entries may be longer, but not by this much. */
enum {
    ENTRY_SIZE_LIMIT = 4096,
    SMALLEST_ENTRY = sizeof(struct host_frame) + RECORD_SMALLEST_HEADER
};

static gboolean read_whole(struct record_file *file, void *buffer, size_t size, uint64_t offset,
                           GError **error)
{
    ssize_t found = record_file_read(file, buffer, size, offset);
    if (found < 0)
        return graphs_fail_errno(error, file->path, "read");
    return (size_t)found == size || record_file_truncated(file, file->size, offset + size, error);
}

static gboolean read_host_header(struct record_file *file, struct host_header *header,
                                 GError **error)
{
    *header = (struct host_header){0};
    ssize_t size = record_file_read(file, header, sizeof *header, 0);
    if (size < 0)
        return graphs_fail_errno(error, file->path, "read");
    const struct file_format format = {HOST_MAGIC, HOST_VERSION, sizeof *header, sizeof *header};
    if (!record_file_check_format(file, &format, header, (size_t)size, error))
        return FALSE;
    if (header->header_size < sizeof *header || header->entry_size < SMALLEST_ENTRY ||
        header->entry_size > ENTRY_SIZE_LIMIT || !header->rank_count ||
        header->rank_count > HOST_RANK_LIMIT)
        return record_file_damaged(file, error, "%u entries of %u bytes from byte %u",
                                   header->rank_count, header->entry_size, header->header_size);
    return TRUE;
}

static GArray *read_ranks(struct record_file *file, GError **error)
{
    struct host_header header;
    if (!read_host_header(file, &header, error))
        return NULL;
    size_t size = (size_t)header.rank_count * header.entry_size;
    g_autofree char *entries = g_malloc(size);
    if (!read_whole(file, entries, size, header.header_size, error))
        return NULL;
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (size_t at = 0; at < size; at += header.entry_size)
        g_array_append_vals(ranks, entries + at + offsetof(struct host_entry, header.rank), 1);
    return ranks;
}

GArray *host_file_ranks(const char *path, GError **error)
{
    struct record_file file;
    GArray *ranks = NULL;
    if (record_file_open_plainly(&file, path, error))
        while (!(ranks = read_ranks(&file, error)) && record_file_may_retry(&file, error))
            continue;
    record_file_close(&file);
    return ranks;
}

gboolean host_file_seek(struct record_file *file, GError **error)
{
    struct host_header header;
    if (!read_host_header(file, &header, error))
        return FALSE;
    for (uint64_t i = 0; i < header.rank_count; i++) {
        struct host_entry entry = {0};
        uint64_t position = (file->position + i) % header.rank_count;
        if (!read_whole(file, &entry, MIN(sizeof entry, header.entry_size),
                        header.header_size + position * header.entry_size, error))
            return FALSE;
        if (entry.header.rank == file->rank || file->rank < 0) {
            file->header = entry.header;
            file->sections = entry.sections;
            file->dictionary = header.dictionary;
            return TRUE;
        }
    }
    file->has_lost_rank = true;
    return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: no longer holds rank %d", file->path,
                       file->rank);
}

/* A thread mostly reads the ranks of a host in a row, and keeps their dictionary meanwhile. */
struct inflater {
    ZSTD_DCtx *context;
    GBytes *stored; /* the frame that the dictionary came from, or NULL */
    size_t size;
    char dictionary[HOST_DICTIONARY_LIMIT];
};

static void free_inflater(void *data)
{
    struct inflater *inflater = data;
    ZSTD_freeDCtx(inflater->context);
    g_clear_pointer(&inflater->stored, g_bytes_unref);
    g_free(inflater);
}

static struct inflater *own_inflater(void)
{
    static GPrivate own = G_PRIVATE_INIT(free_inflater);
    struct inflater *inflater = g_private_get(&own);
    if (!inflater) {
        inflater = g_new0(struct inflater, 1);
        inflater->context = ZSTD_createDCtx();
        g_private_set(&own, inflater);
    }
    return inflater;
}

/* Nothing is allocated for a size that the file does not bear out. */
static GBytes *read_frame(struct record_file *file, const struct host_frame *frame, GError **error)
{
    if (frame->stored_size > ZSTD_compressBound(frame->size) || frame->offset > INT64_MAX / 2) {
        (void)record_file_damaged(file, error, "%u bytes stand for %u", frame->stored_size,
                                  frame->size);
        return NULL;
    }
    if (frame->offset + frame->stored_size > file->size) {
        record_file_truncated(file, file->size, frame->offset + frame->stored_size, error);
        return NULL;
    }
    g_autofree char *bytes = g_malloc(frame->stored_size);
    if (!read_whole(file, bytes, frame->stored_size, frame->offset, error))
        return NULL;
    if (ZSTD_getFrameContentSize(bytes, frame->stored_size) != frame->size) {
        (void)record_file_damaged(file, error, "no frame of %u bytes at byte %" G_GUINT64_FORMAT,
                                  frame->size, frame->offset);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), frame->stored_size);
}

static gboolean inflate_frame(const struct record_file *file, GBytes *stored, void *bytes,
                              size_t size, GError **error)
{
    const struct inflater *inflater = own_inflater();
    size_t result =
        ZSTD_decompress_usingDict(inflater->context, bytes, size, g_bytes_get_data(stored, NULL),
                                  g_bytes_get_size(stored), inflater->dictionary, inflater->size);
    return result == size || record_file_damaged(file, error, "rank %d cannot be inflated: %s",
                                                 file->rank, ZSTD_getErrorName(result));
}

static gboolean load_dictionary(struct record_file *file, GError **error)
{
    if (file->dictionary.size > HOST_DICTIONARY_LIMIT)
        return record_file_damaged(file, error, "a dictionary of %u bytes", file->dictionary.size);
    g_autoptr(GBytes) stored = read_frame(file, &file->dictionary, error);
    struct inflater *inflater = own_inflater();
    if (!stored)
        return FALSE;
    if (inflater->stored && g_bytes_equal(stored, inflater->stored))
        return TRUE;
    g_clear_pointer(&inflater->stored, g_bytes_unref);
    inflater->size = 0;
    if (!inflate_frame(file, stored, inflater->dictionary, file->dictionary.size, error))
        return FALSE;
    inflater->size = file->dictionary.size;
    inflater->stored = g_steal_pointer(&stored);
    return TRUE;
}

gboolean host_file_inflate(struct record_file *file, GError **error)
{
    const struct record_header *header = &file->header;
    if (file->sections.size != header->used - header->header_size)
        return record_file_damaged(file, error, "sections of %u bytes in a record of %u",
                                   file->sections.size, header->used);
    g_autoptr(GBytes) stored =
        load_dictionary(file, error) ? read_frame(file, &file->sections, error) : NULL;
    if (!stored)
        return FALSE;
    file->bytes = g_realloc(file->bytes, header->used);
    memset(file->bytes, 0, header->header_size);
    memcpy(file->bytes, header, MIN(header->header_size, sizeof *header));
    return inflate_frame(file, stored, file->bytes + header->header_size, file->sections.size,
                         error);
}
