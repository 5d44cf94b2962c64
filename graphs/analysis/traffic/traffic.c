#include "graphs/analysis/traffic/traffic.h"

#include "graphs/model/sites.h"

static void add_cell(GArray *cells, int32_t from, int32_t to, const struct record_traffic *traffic)
{
    struct traffic_cell cell = {from, to, value_bounded(traffic->messages),
                                value_bounded(traffic->bytes)};
    if (cell.messages)
        g_array_append_val(cells, cell);
}

static int compare_cells(const void *first, const void *second)
{
    const struct traffic_cell *a = first, *b = second;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

/* Two threads that meet a peer at once give it two entries. */
static void join_repeats(GArray *cells)
{
    struct traffic_cell *all = (struct traffic_cell *)(void *)cells->data;
    guint kept = 0;
    for (guint i = 0; i < cells->len; i++) {
        if (kept && compare_cells(&all[kept - 1], &all[i]) == 0) {
            values_add(&all[kept - 1].messages, all[i].messages);
            values_add(&all[kept - 1].bytes, all[i].bytes);
        } else {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(cells, kept);
}

GArray *traffic_find(const profile *job, const rankset *shown)
{
    GArray *cells = g_array_new(false, false, sizeof(struct traffic_cell));
    int32_t size = profile_world_size(job);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        int32_t own = rank->header.rank;
        bool is_shown = !shown || rankset_contains(shown, own);
        profile_rank_use(rank, RECORD_PEERS);
        for (size_t p = 0; own < size && p < rank->peer_count; p++) {
            const struct record_peer *peer = &rank->peers[p];
            int32_t other = peer->world_rank;
            if (other < 0 || other >= size || !(is_shown || rankset_contains(shown, other)))
                continue;
            add_cell(cells, own, other, &peer->sent);
            if (peer->received.messages && !profile_find_rank(job, other))
                add_cell(cells, other, own, &peer->received);
        }
    }
    g_array_sort(cells, compare_cells);
    join_repeats(cells);
    return cells;
}
