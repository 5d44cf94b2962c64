#include "graphs/render/table.h"

#include "graphs/render/sections.h"
#include "graphs/render/words.h"

struct cell {
    const char *key;
    const char *title;
    const char *kind; /* one of the page's CELL_KINDS */
    char alignment;
    const char *text;
    json_t *value; /* may be NULL */
};

static void add(struct table_row *row, struct cell cell)
{
    g_array_append_val(row->cells, cell);
}

void table_text(struct table_row *row, const char *key, const char *title, const char *text)
{
    add(row, (struct cell){key, title, "text", 'l', text, render_json_text(text)});
}

void table_amount(struct table_row *row, const char *key, const char *title, enum record_unit unit,
                  int64_t value)
{
    const char *kind = unit == RECORD_UNIT_COUNT   ? "count"
                       : unit == RECORD_UNIT_BYTES ? "bytes"
                                                   : "duration";
    add(row, (struct cell){key, title, kind, 'r', section_amount(row->out, unit, value),
                           json_integer(value)});
}

void table_share(struct table_row *row, const char *key, const char *title, double share)
{
    add(row, (struct cell){key, title, "share", 'r', page_format(row->out, "%.0f%%", 100 * share),
                           json_real(share)});
}

void table_site(struct table_row *row, const char *key, const char *title, profile_path_id path)
{
    const char *text = path == PROFILE_ROOT ? "" : page_keep(row->out, words_site(row->job, path));
    add(row, (struct cell){key, title, "site", 'l', text, render_json_site(row->job, path)});
}

void table_ranks(struct table_row *row, const char *key, const char *title, const rankset *ranks)
{
    const char *text = rankset_count(ranks) ? section_ranks(row->out, ranks) : "";
    add(row, (struct cell){key, title, "ranks", 'l', text, render_json_any_ranks(ranks)});
}

void table_value(struct table_row *row, const char *key, json_t *value)
{
    add(row, (struct cell){.key = key, .value = value});
}

static struct cell *cell_at(const GArray *cells, size_t index)
{
    return &g_array_index(cells, struct cell, index);
}

void table_show_as(struct table_row *row, const char *text)
{
    cell_at(row->cells, row->cells->len - 1)->text = text;
}

static void clear_cell(void *cell)
{
    json_decref(((struct cell *)cell)->value);
}

/* The cells of one row. */
static GArray *describe(page *out, const struct table *table, const profile *job,
                        const GArray *items, size_t index)
{
    struct table_row row = {job, out, g_array_new(false, false, sizeof(struct cell))};
    g_array_set_clear_func(row.cells, clear_cell);
    table->describe(&row, items->data + index * g_array_get_element_size((GArray *)items));
    return row.cells;
}

/* ---- Text ---- */

static bool is_filled(const GPtrArray *rows, size_t column)
{
    for (guint i = 0; i < rows->len; i++)
        if (*cell_at(rows->pdata[i], column)->text)
            return true;
    return false;
}

static void append_cell(GString *line, const char *text)
{
    g_autofree char *one = g_strdelimit(g_strdup(text), "\t", ' ');
    g_string_append_printf(line, "%s\t", one);
}

void table_write(page *out, const struct table *table, const profile *job, const GArray *items)
{
    size_t limit = page_limit(out, table->usual_rows);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < MIN(items->len, limit); i++)
        g_ptr_array_add(rows, describe(out, table, job, items, i));
    if (rows->len == 0)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) alignments = g_string_new(NULL);
    const GArray *first = rows->pdata[0];
    for (guint c = 0; c < first->len; c++) {
        if (!cell_at(first, c)->title)
            continue;
        append_cell(line, is_filled(rows, c) ? cell_at(first, c)->title : "");
        g_string_append_c(alignments, cell_at(first, c)->alignment);
    }
    if (table->has_titles)
        page_row(out, STYLE_FAINT, "%s", line->str);
    for (guint i = 0; i < rows->len; i++) {
        g_string_truncate(line, 0);
        for (guint c = 0; c < first->len; c++)
            if (cell_at(first, c)->title)
                append_cell(line, cell_at(rows->pdata[i], c)->text);
        page_row(out, STYLE_PLAIN, "%s", line->str);
    }
    page_table(out, 2, alignments->str);
    section_rest(out, items->len, limit, table->thing);
}

/* ---- JSON and the page ---- */

/* A row's cells by their keys, or for the page by their titles, each as {KIND: value} or {}. */
static json_t *rows_json(const struct table *table, const profile *job, const GArray *items,
                         size_t most, bool is_for_page)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < MIN(items->len, most); i++) {
        g_autoptr(page) texts = page_new(NULL, false, PAGE_USUAL_ROOM);
        g_autoptr(GArray) cells = describe(texts, table, job, items, i);
        json_t *row = json_object();
        for (guint c = 0; c < cells->len; c++) {
            const struct cell *cell = cell_at(cells, c);
            if (is_for_page && cell->title)
                json_object_set_new(row, cell->title, json_pack("{sO*}", cell->kind, cell->value));
            else if (!is_for_page && cell->key && cell->value)
                json_object_set(row, cell->key, cell->value);
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *table_json(const struct table *table, const profile *job, const GArray *items)
{
    return rows_json(table, job, items, SIZE_MAX, false);
}

void table_add_to_page(json_t *whole, const struct table *table, const profile *job,
                       const GArray *items, size_t most)
{
    if (items->len == 0)
        return;
    json_t *told = json_pack("{ss ss ss* so}", "heading", table->heading, "thing", table->thing,
                             "tab", table->tab, "rows", rows_json(table, job, items, most, true));
    render_json_left_out(told, "rows", items->len - MIN(items->len, most));
    json_auto_t *tables = json_pack("{s{so}}", "tables", table->key, told);
    json_object_update_recursive(whole, tables);
}
