/* The table of functions, and that of partitions. */
#include "graphs/analysis/functions/cells.h"
#include "graphs/analysis/functions/partitions.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/render/sections.h"

enum { FUNCTIONS_SHOWN = 12, PARTITIONS_SHOWN = 10, CALLERS_SHOWN = 3, NEEDS_SHOWN = 4 };

static const char *figures(page *out, const function_table *table,
                           const struct function_usage *usage)
{
    const struct record_work *work = &usage->work;
    return page_format(out, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s",
                       cell_share(out, work->instructions, table->instructions),
                       cell_count(out, work->calls), cell_size(out, usage->code_bytes),
                       cell_size(out, usage->stack_bytes), cell_size(out, usage->heap_peak_bytes),
                       cell_size(out, usage->data_bytes),
                       cell_share(out, work->branches, work->instructions),
                       cell_share(out, work->vector_instructions, work->instructions));
}

static void write_rows(page *out, const function_table *table, bool with_callees)
{
    g_autoptr(GPtrArray) all =
        with_callees ? function_table_with_callees(table) : g_ptr_array_ref(table->rows);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        struct function_row *row = all->pdata[i];
        bool is_startup = row->frame->startup && row->frame->kind == PROFILE_FRAME_FUNCTION;
        if (!with_callees || page_is_endless(out) || (row->callees && !is_startup))
            g_ptr_array_add(rows, row);
    }
    size_t limit = page_limit(out, FUNCTIONS_SHOWN);
    page_row(out, STYLE_FAINT, "Share\tCalls\tCode\tStack\tHeap\tData\tBranch\tVector\t%s",
             with_callees ? "With callees" : "Alone");
    for (guint i = 0; i < MIN(rows->len, limit); i++) {
        const struct function_row *row = rows->pdata[i];
        page_row(out, STYLE_PLAIN, "%s\t%s",
                 figures(out, table, with_callees ? &row->with_callees : &row->alone),
                 cell_name(out, row));
    }
    page_table(out, 2, "rrrrrrrrl");
    if (!with_callees)
        section_rest(out, rows->len, limit, "function");
}

void functions_write(page *out, const report *found G_GNUC_UNUSED, const void *result)
{
    const function_table *table = result;
    page_heading(out, "Function profile (%s instructions%s)", cell_count(out, table->instructions),
                 cell_scope(out, table));
    write_rows(out, table, false);
    page_gap(out);
    write_rows(out, table, true);
    page_paragraph(out, 2, STYLE_FAINT, "%sOne function in full: --function NAME",
                   table->rank_count > 1 ? "Sizes are the largest of any rank. " : "");
}

static const char *callers_of(page *out, const struct function_subtree *subtree)
{
    g_autoptr(GPtrArray) chain = partition_chain(subtree->parent);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(chain->len, page_limit(out, CALLERS_SHOWN)); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ", from ",
                               cell_name(out, chain->pdata[chain->len - 1 - i]));
    return page_keep(out, g_string_free(text, FALSE));
}

static void write_partition(page *out, const function_table *table,
                            const struct function_subtree *subtree)
{
    const struct function_usage *usage = &subtree->usage;
    const struct record_work *work = &usage->work;
    page_gap(out);
    page_paragraph(out, 2, STYLE_HEADING, "%s %s%s",
                   cell_share(out, work->instructions, table->instructions),
                   cell_name(out, subtree->function), callers_of(out, subtree));
    page_paragraph(out, 4, STYLE_PLAIN,
                   "%s: code %s, stack %s, data %s. %s call%s, %s branches, %s vector.",
                   cell_size(out, partition_bytes(subtree)), cell_size(out, usage->code_bytes),
                   cell_size(out, usage->stack_bytes), cell_size(out, usage->data_bytes),
                   cell_count(out, work->calls), words_plural(work->calls),
                   cell_share(out, work->branches, work->instructions),
                   cell_share(out, work->vector_instructions, work->instructions));
    size_t limit = page_limit(out, NEEDS_SHOWN);
    if (usage->system_calls)
        page_paragraph(out, 4, STYLE_SUSPECT, "Needs system calls: %s.",
                       cell_needs(out, usage->system_calls, limit));
    if (usage->libraries)
        page_paragraph(out, 4, STYLE_SUSPECT, "Needs libraries: %s.",
                       cell_needs(out, usage->libraries, limit));
}

void partitions_write(page *out, const function_table *table, const GPtrArray *partitions,
                      uint64_t budget)
{
    uint64_t covered = 0;
    for (guint i = 0; i < partitions->len; i++)
        covered += ((struct function_subtree *)partitions->pdata[i])->usage.work.instructions;
    page_paragraph(out, 0, STYLE_HEADING, "%u call subtree%s %s, with %s of the %s instructions%s.",
                   partitions->len, partitions->len == 1 ? " fits" : "s fit",
                   cell_size(out, budget), cell_share(out, covered, table->instructions),
                   cell_count(out, table->instructions), cell_scope(out, table));
    size_t limit = page_limit(out, PARTITIONS_SHOWN);
    for (guint i = 0; i < MIN(partitions->len, limit); i++)
        write_partition(out, table, partitions->pdata[i]);
    if (partitions->len > limit)
        page_gap(out);
    section_rest(out, partitions->len, limit, "subtree");
}
