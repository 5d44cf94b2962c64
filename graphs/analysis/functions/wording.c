#include "graphs/analysis/functions/wording.h"

#include <string.h>

#include "graphs/base/text.h"
#include "graphs/report/sections.h"

enum { LONGEST_LABEL = 200 };

const char *wording_name(page *out, const struct function_row *row)
{
    struct profile_frame whole = *row->frame;
    whole.function = whole.routine;
    const char *name = section_function(out, &whole);
    if (!row->has_namesake)
        return name;
    return page_format(out, "%s (%s)", name,
                       page_keep(out, whole.line ? words_location(&whole) : function_address(row)));
}

const char *wording_count(page *out, uint64_t count)
{
    return section_amount(out, RECORD_UNIT_COUNT, (int64_t)count);
}

const char *wording_size(page *out, uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = (g_bit_storage(bytes) - 1) / 10;
    double size = (double)bytes / (double)(UINT64_C(1) << 10 * unit);
    int decimals = size < 100 && size != (double)(uint64_t)size;
    return page_format(out, "%.*f %s", decimals, size, units[unit]);
}

const char *wording_share(page *out, uint64_t part, uint64_t whole)
{
    return whole ? page_format(out, "%.1f%%", 100 * (double)part / (double)whole) : "-";
}

int wording_name_order(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *wording_needs(page *out, function_counts *counts, size_t limit)
{
    g_autoptr(GArray) list = function_counts_list(counts, wording_name_order);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(list->len, limit); i++) {
        const struct function_count *need = &g_array_index(list, struct function_count, i);
        g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", (const char *)need->thing,
                               wording_count(out, need->count));
    }
    if (list->len > limit)
        g_string_append_printf(text, " and %zu more", list->len - limit);
    return page_keep(out, g_string_free(text, FALSE));
}

const char *wording_scope(page *out, const function_table *table)
{
    return page_format(out, "%s%s",
                       table->rank_count > 1 ? page_format(out, " on %zu ranks", table->rank_count)
                                             : "",
                       table->is_own_code ? ", own code only" : "");
}

const char *wording_memory(enum record_memory memory)
{
    static const char *const words[] = {"other", "stack", "heap", "static", "mapped"};
    return words[(unsigned)memory < G_N_ELEMENTS(words) ? memory : 0];
}

uint64_t wording_stride_start(size_t bucket)
{
    return bucket ? RECORD_STRIDE_END(bucket - 1) : 0;
}

uint64_t wording_reuse_start(const function_table *table, size_t bucket)
{
    return bucket ? RECORD_REUSE_END(bucket - 1) * table->block_bytes : 0;
}

void wording_append_label(GString *dot, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *brief = text_abridged(printable, LONGEST_LABEL);
    for (const char *at = brief; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(dot, '\\');
        g_string_append_c(dot, *at);
        if (*at == '&')
            g_string_append(dot, "amp;");
    }
}
