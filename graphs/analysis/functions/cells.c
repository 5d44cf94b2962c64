#include "graphs/analysis/functions/cells.h"

#include <string.h>

#include "graphs/render/sections.h"

const char *cell_name(page *out, const struct function_row *row)
{
    const char *name = section_routine(out, row->frame);
    return row->distinction ? page_format(out, "%s (%s)", name, row->distinction) : name;
}

const char *cell_count(page *out, uint64_t count)
{
    return section_amount(out, RECORD_UNIT_COUNT, (int64_t)count);
}

const char *cell_size(page *out, uint64_t bytes)
{
    return page_keep(out, words_memory(bytes));
}

const char *cell_share(page *out, uint64_t part, uint64_t whole)
{
    return page_keep(out, words_share(part, whole));
}

const char *cell_needs(page *out, function_counts *counts, size_t limit)
{
    g_autoptr(GArray) list = function_counts_list(counts, (GCompareFunc)strcmp);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(list->len, limit); i++) {
        const struct function_count *need = &g_array_index(list, struct function_count, i);
        g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", (const char *)need->thing,
                               cell_count(out, need->count));
    }
    if (list->len > limit)
        g_string_append_printf(text, " and %zu more", list->len - limit);
    return page_keep(out, g_string_free(text, FALSE));
}

const char *cell_scope(page *out, const function_table *table)
{
    return page_format(out, "%s%s",
                       table->rank_count > 1 ? page_format(out, " on %zu ranks", table->rank_count)
                                             : "",
                       table->is_own_code ? ", own code only" : "");
}

uint64_t cell_stride_start(size_t bucket)
{
    return bucket ? RECORD_STRIDE_END(bucket - 1) : 0;
}

uint64_t cell_reuse_start(const function_table *table, size_t bucket)
{
    return bucket ? RECORD_REUSE_END(bucket - 1) * table->block_bytes : 0;
}

#define AT(member) offsetof(struct function_usage, member)

const struct figure usage_figures[] = {
    {"instructions", "Instructions", AT(work.instructions), cell_count, OF_RUN},
    {"branches", "Branches", AT(work.branches), cell_count, OF_INSTRUCTIONS},
    {"vector_instructions", "Vector instructions", AT(work.vector_instructions), cell_count,
     OF_INSTRUCTIONS},
    {"loads", "Loads", AT(work.loads), cell_count, OF_NOTHING},
    {"stores", "Stores", AT(work.stores), cell_count, OF_NOTHING},
    {"code_bytes", "Code", AT(code_bytes), cell_size, OF_NOTHING},
    {"code_ran_bytes", "Code that ran", AT(code_ran_bytes), cell_size, OF_CODE},
    {"stack_bytes", "Deepest stack", AT(stack_bytes), cell_size, OF_NOTHING},
    {"heap_bytes", "Heap requested", AT(work.heap_bytes), cell_size, OF_NOTHING},
    {"heap_peak_bytes", "Heap at its peak", AT(heap_peak_bytes), cell_size, OF_NOTHING},
    {"data_bytes", "Data touched", AT(data_bytes), cell_size, OF_NOTHING},
    {NULL, "System calls", AT(work.system_calls), cell_count, OF_NOTHING},
    {0},
};
