#include "graphs/analysis/sharing/sharing.h"
#include "graphs/analysis/traffic/traffic.h"
#include "graphs/render/grid.h"

enum { PAIR_ROOM = 70000, BLOCKS = 128 }; /* on a page */

static void write_text(page *out, const report *found, const void *result)
{
    const GArray *cells = result;
    if (!page_is_endless(out) && !report_result(found, &sharing_analysis))
        return;
    struct grid bytes = grid_for(out, profile_world_size(found->job)), messages = bytes;
    struct traffic_cell total = {0}, most = g_array_index(cells, struct traffic_cell, 0);
    for (guint i = 0; i < cells->len; i++) {
        const struct traffic_cell *cell = &g_array_index(cells, struct traffic_cell, i);
        grid_add(&bytes, cell->from, cell->to, cell->bytes);
        grid_add(&messages, cell->from, cell->to, cell->messages);
        values_add(&total.bytes, cell->bytes);
        values_add(&total.messages, cell->messages);
        if (cell->bytes > most.bytes)
            most = *cell;
    }
    page_heading(out, "Messages between ranks");
    page_paragraph(out, 2, STYLE_PLAIN,
                   "%s in %s, without collectives. The most went from rank %d to rank %d: "
                   "%s in %s.",
                   section_amount(out, RECORD_UNIT_BYTES, total.bytes),
                   section_count(out, total.messages, "message"), most.from, most.to,
                   section_amount(out, RECORD_UNIT_BYTES, most.bytes),
                   section_amount(out, RECORD_UNIT_COUNT, most.messages));
    grid_write(out, &bytes, "from \\ to", RECORD_UNIT_BYTES);
    if (page_is_endless(out))
        grid_write(out, &messages, "messages", RECORD_UNIT_COUNT);
}

static void add_json(json_t *whole, const report *found G_GNUC_UNUSED, const void *result)
{
    const GArray *cells = result;
    json_t *list = json_array(), *row = NULL;
    for (guint i = 0; i < cells->len; i++) {
        const struct traffic_cell *cell = &g_array_index(cells, struct traffic_cell, i);
        if (i == 0 || cell[-1].from != cell->from) {
            row = json_pack("{si s[] s[] s[]}", "rank", cell->from, "to", "messages", "bytes");
            json_array_append_new(list, row);
        }
        json_array_append_new(json_object_get(row, "to"), json_integer(cell->to));
        json_array_append_new(json_object_get(row, "messages"), json_integer(cell->messages));
        json_array_append_new(json_object_get(row, "bytes"), json_integer(cell->bytes));
    }
    render_json_put(whole, "traffic", list);
}

static void append_cell(json_t *cells, const struct traffic_cell *cell)
{
    const int64_t numbers[] = {cell->from, cell->to, cell->messages, cell->bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_array_append_new(cells, json_integer(numbers[i]));
}

static void append_blocks(json_t *cells, const GArray *pairs, int32_t block)
{
    size_t count = (size_t)BLOCKS * BLOCKS;
    g_autofree struct traffic_cell *sums = g_new0(struct traffic_cell, count);
    for (guint i = 0; i < pairs->len; i++) {
        const struct traffic_cell *pair = &g_array_index(pairs, struct traffic_cell, i);
        struct traffic_cell *sum = &sums[pair->from / block * BLOCKS + pair->to / block];
        sum->from = pair->from - pair->from % block;
        sum->to = pair->to - pair->to % block;
        values_add(&sum->messages, pair->messages);
        values_add(&sum->bytes, pair->bytes);
    }
    for (size_t i = 0; i < count; i++)
        if (sums[i].messages)
            append_cell(cells, &sums[i]);
}

/* "cells" has four numbers for each pair: from, to, messages and bytes. With too many pairs, a rank
 * stands for the "block" of ranks that it starts. */
static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    const GArray *pairs = result;
    json_t *cells = json_array();
    int32_t block = 1;
    if (pairs->len > PAIR_ROOM / data->run_count) {
        block = (profile_world_size(found->job) + BLOCKS - 1) / BLOCKS;
        append_blocks(cells, pairs, block);
    } else {
        for (guint i = 0; i < pairs->len; i++)
            append_cell(cells, &g_array_index(pairs, struct traffic_cell, i));
    }
    render_json_put(data->run, "traffic", json_pack("{si so}", "block", block, "cells", cells));
}

static void *compute(const report *found)
{
    g_autoptr(GArray) cells = traffic_find(found->job, found->shown);
    return cells->len ? g_steal_pointer(&cells) : NULL;
}

static const struct export_format exports[] = {
    {"matrix", "A folder of CSV: rank by rank, and thread by thread", matrices_write, false},
    {0},
};

const struct analysis traffic_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)g_array_unref,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
    .exports = exports,
};
