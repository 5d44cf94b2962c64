/* One function in full. */
#include <inttypes.h>

#include "graphs/analysis/functions/cells.h"
#include "graphs/analysis/functions/source.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/render/sections.h"

enum { NEEDS_SHOWN = 12, NEIGHBOURS_SHOWN = 8, RANGES_SHOWN = 24, BAR_WIDTH = 20, TAB_WIDTH = 8 };

static void write_figures(page *out, const function_table *table, const struct function_row *row)
{
    page_row(out, STYLE_FAINT, "\tAlone\t\tWith callees");
    for (const struct figure *figure = usage_figures; figure->title; figure++) {
        const char *cells[2];
        for (size_t side = 0; side < 2; side++) {
            const struct function_usage *usage = side ? &row->with_callees : &row->alone;
            const uint64_t wholes[] = {0, table->instructions, usage->work.instructions,
                                       usage->code_bytes};
            uint64_t value = figure_value(figure, usage), whole = wholes[figure->whole];
            cells[side] = page_format(out, "%s\t%s", figure->word(out, value),
                                      whole ? cell_share(out, value, whole) : "");
        }
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", figure->title, cells[0], cells[1]);
    }
    page_table(out, 2, "lrrrr");
}

static void write_need(page *out, const char *title, function_counts *counts)
{
    if (counts)
        page_paragraph(out, 2, STYLE_PLAIN, "%s: %s.", title,
                       cell_needs(out, counts, page_limit(out, NEEDS_SHOWN)));
}

static void write_needs(page *out, const struct function_row *row)
{
    page_heading(out, "Needs");
    write_need(out, "Its own system calls", row->alone.system_calls);
    write_need(out, "System calls with callees", row->with_callees.system_calls);
    write_need(out, "Libraries that it calls", row->alone.libraries);
    write_need(out, "Libraries with callees", row->with_callees.libraries);
    if (!row->with_callees.system_calls && !row->with_callees.libraries)
        page_paragraph(out, 2, STYLE_PLAIN, "No system call and no outside library.");
}

static void write_neighbours(page *out, const char *title, function_counts *counts)
{
    if (!counts)
        return;
    g_autoptr(GArray) list = function_counts_list(counts, function_row_order);
    size_t limit = page_limit(out, NEIGHBOURS_SHOWN);
    page_heading(out, "%s", title);
    for (guint i = 0; i < MIN(list->len, limit); i++) {
        const struct function_count *calls = &g_array_index(list, struct function_count, i);
        page_row(out, STYLE_PLAIN, "%s\t%s", cell_count(out, calls->count),
                 cell_name(out, calls->thing));
    }
    page_table(out, 2, "rl");
    section_rest(out, list->len, limit, "function");
}

static const char *bar(page *out, uint64_t part, uint64_t whole)
{
    double share = whole ? MIN((double)part / (double)whole, 1) : 0;
    return page_keep(out, g_strnfill((size_t)(share * BAR_WIDTH), '#'));
}

static void write_histogram(page *out, const char *const *titles, size_t count,
                            const uint64_t *alone, const uint64_t *with_callees)
{
    uint64_t total = 0, total_with_callees = 0;
    for (size_t i = 0; i < count; i++) {
        total += alone[i];
        total_with_callees += with_callees[i];
    }
    page_row(out, STYLE_FAINT, "\tAlone\t\tWith callees");
    for (size_t i = 0; i < count; i++)
        if (with_callees[i])
            page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s\t%s", titles[i],
                     cell_share(out, alone[i], total), bar(out, alone[i], total),
                     cell_share(out, with_callees[i], total_with_callees),
                     bar(out, with_callees[i], total_with_callees));
    page_table(out, 2, "lrlrl");
}

static const char *bucket_title(page *out, uint64_t start, uint64_t end, bool is_last)
{
    return page_format(out, is_last ? "%s or more" : "under %s",
                       cell_size(out, is_last ? start : end));
}

static void write_locality(page *out, const function_table *table, const struct function_row *row)
{
    const struct record_work *alone = &row->alone.work, *with_callees = &row->with_callees.work;
    const char *strides[RECORD_STRIDE_BUCKETS] = {"0"}, *reuses[RECORD_REUSE_BUCKETS];
    for (size_t i = 1; i < RECORD_STRIDE_BUCKETS; i++)
        strides[i] = bucket_title(out, cell_stride_start(i), cell_stride_start(i + 1),
                                  i + 1 == RECORD_STRIDE_BUCKETS);
    for (size_t i = 0; i < RECORD_FIRST_TOUCH; i++)
        reuses[i] = bucket_title(out, cell_reuse_start(table, i), cell_reuse_start(table, i + 1),
                                 i + 1 == RECORD_FIRST_TOUCH);
    reuses[RECORD_FIRST_TOUCH] = "first touch";
    page_heading(out, "Strides (from an instruction's access to its next)");
    write_histogram(out, strides, G_N_ELEMENTS(strides), alone->strides, with_callees->strides);
    page_heading(out, "Reuse distances (other memory touched before a block of %s is used again)",
                 cell_size(out, table->block_bytes));
    write_histogram(out, reuses, G_N_ELEMENTS(reuses), alone->reuses, with_callees->reuses);
}

static void write_map(page *out, const struct function_row *row, const struct function_usage *usage)
{
    if (!usage->ranges)
        return;
    page_heading(out, "Addresses of its data, %s (rank %d)",
                 usage == &row->alone ? "alone" : "with callees", row->first_rank);
    page_row(out, STYLE_FAINT, "From\tSpan\tTouched\tIn");
    size_t limit = page_limit(out, RANGES_SHOWN);
    for (guint i = 0; i < MIN(usage->ranges->len, limit); i++) {
        const struct function_range *range =
            &g_array_index(usage->ranges, struct function_range, i);
        page_row(out, STYLE_PLAIN, "0x%" PRIx64 "\t%s\t%s\t%s %s", range->start,
                 cell_size(out, range->end - range->start), cell_size(out, range->touched_bytes),
                 words_memory_kind(range->memory), range->module ? range->module : "");
    }
    page_table(out, 2, "rrrl");
    section_rest(out, usage->ranges->len, limit, "range");
}

static const char *without_tabs(page *out, const char *text)
{
    GString *spaced = g_string_new(NULL);
    for (; text && *text; text++) {
        if (*text == '\t')
            g_string_append_printf(spaced, "%*s", TAB_WIDTH - (int)(spaced->len % TAB_WIDTH), "");
        else
            g_string_append_c(spaced, *text);
    }
    return page_keep(out, g_string_free(spaced, FALSE));
}

static void write_source(page *out, const function_table *table, const struct function_row *row)
{
    g_autoptr(GError) error = NULL;
    const char *doubt;
    g_autoptr(GArray) source = function_source_read(table, row, &doubt, &error);
    page_heading(out, "Source");
    if (!source) {
        page_paragraph(out, 2, STYLE_FAINT, "Not shown: %s.", error->message);
        return;
    }
    if (doubt)
        page_paragraph(out, 2, STYLE_SUSPECT, "%s %s.", row->frame->file_path, doubt);
    page_row(out, STYLE_FAINT, "Instructions\tLine");
    for (guint i = 0; i < source->len; i++) {
        const struct source_line *line = &g_array_index(source, struct source_line, i);
        page_row(out, STYLE_PLAIN, "%s\t%u\t%s",
                 line->instructions ? cell_count(out, line->instructions)
                 : line->has_code   ? "never ran"
                                    : "",
                 line->number, without_tabs(out, line->text));
    }
    page_table(out, 2, "rrl");
}

void function_write(page *out, const function_table *table, const struct function_row *row)
{
    page_paragraph(out, 0, STYLE_HEADING, "%s", row->frame->routine);
    page_paragraph(out, 2, STYLE_PLAIN, "%s%s, %s call%s%s",
                   row->frame->file
                       ? page_format(out, "%s, ", page_keep(out, words_location(row->frame)))
                       : "",
                   page_keep(out, function_address(row)), cell_count(out, row->alone.work.calls),
                   words_plural(row->alone.work.calls), cell_scope(out, table));
    page_gap(out);
    write_figures(out, table, row);
    write_needs(out, row);
    write_neighbours(out, "Called by", row->callers);
    write_neighbours(out, "Calls", row->callees);
    write_locality(out, table, row);
    write_map(out, row, &row->alone);
    if (row->callees)
        write_map(out, row, &row->with_callees);
    write_source(out, table, row);
}
