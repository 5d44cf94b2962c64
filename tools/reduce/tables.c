#include "tools/reduce/tables.h"

#include "graphs/base/error.h"
#include "graphs/io/feed.h"
#include "graphs/io/merged/reader.h"

GBytes *table_of(const merged_writer *writer, GError **error)
{
    if (*error)
        return NULL;
    g_autoptr(merged_writer) table = merged_writer_new_in_memory(merged_writer_paths(writer));
    merged_writer_adopt_all(table);
    merged_writer_end(table, NULL, NULL);
    return merged_writer_take_bytes(table, error);
}

void table_adopt(merged_writer *writer, GBytes *table, const char *name, GError **error)
{
    if (!table || *error)
        return;
    gsize size;
    void *data = (void *)g_bytes_get_data(table, &size);
    FILE *stream = fmemopen(data, size, "rb");
    if (!stream) {
        graphs_set_errno(error, name, "read");
        return;
    }
    g_autoptr(feed) holder = feed_new(NULL, NULL);
    merged_reader *reader = merged_reader_new(stream, name, NULL, feed_facts(holder), NULL, error);
    if (reader && merged_reader_next(reader, &(struct feed_item){0}, error)) {
        merged_reader_name_all(reader);
        merged_writer_follow(writer, feed_facts(holder)->tree);
        merged_writer_adopt_all(writer);
    }
    merged_reader_free(reader);
}

GBytes *table_join(GBytes *earlier, GBytes *later, const char *name, GError **error)
{
    if (!earlier || !later)
        return earlier || later ? g_bytes_ref(earlier ? earlier : later) : NULL;
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    table_adopt(writer, earlier, name, error);
    table_adopt(writer, later, name, error);
    return table_of(writer, error);
}
