/* After an error, a process still takes its part in each step, or the others would wait for ever.
 */
#include "tools/reduce/paths.h"

#include "tools/reduce/tables.h"
#include "tools/reduce/team.h"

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
    g_autoptr(GBytes) own = parts->len ? blocks_table(parts, name, error) : NULL;
    g_autoptr(GBytes) before = pass_on(own, 1);
    /* `before` has the paths of so many processes before this one. */
    for (int64_t count = 1; count < team_size() - 1; count *= 2) {
        g_autoptr(GBytes) later = before;
        g_autoptr(GBytes) earlier = pass_on(later, count);
        before = table_join(earlier, later, name, error);
    }
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    table_adopt(writer, parts->len ? before : NULL, name, error);
    merged_writer_start_piece(writer);
    return team_is_well(error) ? g_steal_pointer(&writer) : NULL;
}
