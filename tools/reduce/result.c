#include "tools/reduce/result.h"

#include <string.h>

#include "graphs/io/merged/writer.h"
#include "tools/reduce/team.h"

/* Every level packs the binaries again, so the tree is wide. */
enum { FAN_IN = 16 };

enum { FAILURES_SHOWN = 5 };

/* ---- Facts ---- */

/* Returns the parent, or -1 for the root. */
static int find_relatives(GArray *children)
{
    int place = team_place(), size = team_size();
    for (int64_t step = 1; step < size; step *= FAN_IN) {
        if (place % (step * FAN_IN))
            return (int)(place - place % (step * FAN_IN));
        for (int64_t i = 1; i < FAN_IN && place + i * step < size; i++)
            g_array_append_val(children, (int){(int)(place + i * step)});
    }
    return -1;
}

static GBytes *pack_facts(const struct feed_facts *facts, GError **error)
{
    g_autoptr(merged_writer) writer = merged_writer_new_in_memory(NULL);
    merged_writer_end(writer, facts, facts->cover);
    return merged_writer_take_bytes(writer, error);
}

/* There are none from a process that has failed. */
static void add_facts(feed *ranks, const char *name, GBytes *facts, GError **error)
{
    if (facts && !*error)
        feed_add_bytes(ranks, name, facts, error);
}

gboolean result_gather_facts(struct merge *merge, const char *name, GError **error)
{
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(int));
    int parent = find_relatives(children);
    g_autoptr(GBytes) own = pack_facts(feed_facts(merge->ranks), error);
    feed_free(merge->ranks);
    g_ptr_array_set_size(merge->notes, 0);
    merge->ranks = feed_new(merge->only, merge->notes);
    if (parent < 0 || children->len)
        add_facts(merge->ranks, name, own, error);
    for (guint i = 0; i < children->len; i++) {
        g_autoptr(GBytes) facts = team_receive(g_array_index(children, int, i), NULL);
        add_facts(merge->ranks, name, facts, error);
    }
    if (parent >= 0) {
        g_autoptr(GBytes) joined = children->len && !*error ? merge_to_bytes(merge, error) : NULL;
        team_post(parent, 0, children->len ? joined : own);
        team_await_posts();
    }
    return team_is_well(error);
}

/* ---- Pieces ---- */

enum order { ORDER_QUIT, ORDER_SEND };

/* The tally's label is the number of notes that follow it. The chunks come last. */
static void post_piece(const struct merge_piece *piece, const GPtrArray *failures)
{
    guint count = MIN(failures->len, FAILURES_SHOWN);
    g_autoptr(GBytes) tally = g_bytes_new(&piece->tally, sizeof piece->tally);
    team_post(0, count, tally);
    for (guint i = 0; i < count; i++) {
        g_autoptr(GBytes) note = g_bytes_new(failures->pdata[i], strlen(failures->pdata[i]) + 1);
        team_post(0, 0, note);
    }
    team_post(0, 0, piece->chunks);
}

struct fetcher {
    const struct merge_piece *own;
    const GPtrArray *own_failures;
    GPtrArray *notes;
    int next, failure_count;
};

static bool fetch_piece(void *context, struct merge_piece *piece)
{
    struct fetcher *fetcher = context;
    if (fetcher->next == team_size())
        return false;
    int from = fetcher->next++;
    if (from)
        team_post(from, ORDER_SEND, NULL);
    else
        post_piece(fetcher->own, fetcher->own_failures);
    int64_t count;
    g_autoptr(GBytes) tally = team_receive(from, &count);
    if (!tally)
        return false;
    memcpy(&piece->tally, g_bytes_get_data(tally, NULL), sizeof piece->tally);
    for (int64_t i = 0; i < count; i++) {
        g_autoptr(GBytes) note = team_receive(from, NULL);
        if (!note)
            return false;
        if (fetcher->failure_count++ < FAILURES_SHOWN)
            g_ptr_array_add(fetcher->notes, g_strdup(g_bytes_get_data(note, NULL)));
    }
    piece->chunks = team_receive(from, NULL);
    return piece->chunks || piece->tally.rank_count + piece->tally.damaged_count == 0;
}

static gboolean write_pieces(struct merge_tool *tool, struct fetcher *fetcher, GError **error)
{
    tool->merge.next_piece = fetch_piece;
    tool->merge.pieces = fetcher;
    /* When another process dies, the launcher's signal must let the unfinished file be removed. */
    team_heed(tool->merge.is_interrupted);
    gboolean written = merge_tool_write(tool, error);
    team_heed(NULL);
    tool->merge.pieces = NULL;
    for (int place = MAX(fetcher->next, 1); place < team_size(); place++)
        team_post(place, ORDER_QUIT, NULL);
    return written;
}

gboolean result_write(struct merge_tool *tool, const struct merge_piece *own,
                      const GPtrArray *failures, GError **error)
{
    int64_t order = ORDER_QUIT;
    if (team_place() == 0)
        write_pieces(tool, &(struct fetcher){own, failures, tool->merge.notes, 0, 0}, error);
    else
        team_receive(0, &order);
    if (order == ORDER_SEND)
        post_piece(own, failures);
    team_await_posts();
    return team_is_well(error);
}
