/* Call paths travel as a table: a merged profile with no rank, or NULL for none. After an error, a
 * process still takes its part in each step, or the others would wait for ever. */
#include "tools/reduce/paths.h"

#include "graphs/base/error.h"
#include "graphs/io/merged/reader.h"
#include "tools/reduce/team.h"

static void adopt_table(merged_writer *writer, GBytes *table, const char *name, GError **error)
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

static GBytes *take_table(merged_writer *writer, GError **error)
{
    merged_writer_end(writer, NULL, NULL);
    return *error ? NULL : merged_writer_take_bytes(writer, error);
}

static GBytes *find_table(const GArray *parts, const char *name, GError **error)
{
    if (!parts->len || team_place() == team_size() - 1)
        return NULL;
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    blocks_adopt_paths(parts, name, writer, error);
    return take_table(writer, error);
}

static GBytes *join_tables(GBytes *earlier, GBytes *later, const char *name, GError **error)
{
    if (!earlier || !later)
        return earlier || later ? g_bytes_ref(earlier ? earlier : later) : NULL;
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    adopt_table(writer, earlier, name, error);
    adopt_table(writer, later, name, error);
    return take_table(writer, error);
}

/* Gives a table to the process that is `distance` further on, and gets one in the same way. */
static GBytes *pass_on(GBytes *table, int64_t distance)
{
    int place = team_place();
    if (place + distance < team_size())
        team_post((int)(place + distance), 0, table);
    GBytes *received = place >= distance ? team_receive((int)(place - distance), NULL) : NULL;
    team_await_posts();
    return received;
}

merged_writer *paths_agree(const GArray *parts, const char *name, GError **error)
{
    g_autoptr(GBytes) own = find_table(parts, name, error);
    g_autoptr(GBytes) before = pass_on(own, 1);
    /* `before` has the paths of so many processes before this one. */
    for (int64_t count = 1; count < team_size() - 1; count *= 2) {
        g_autoptr(GBytes) later = before;
        g_autoptr(GBytes) earlier = pass_on(later, count);
        before = join_tables(earlier, later, name, error);
    }
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    adopt_table(writer, parts->len ? before : NULL, name, error);
    merged_writer_start_piece(writer);
    return team_is_well(error) ? g_steal_pointer(&writer) : NULL;
}
