#include "graphs/analysis/comparison.h"

enum { RANGES_SHOWN = 3 };

void summary_add(GString *summary, const char *format, ...)
{
    /* Advice that ends in an option has no full stop, so that it can be copied. */
    if (summary->len)
        g_string_append(summary, g_ascii_isdigit(summary->str[summary->len - 1]) ? ". " : " ");
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(summary, format, values);
    va_end(values);
}

void conclusion_note(struct conclusion *own, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(own->notes, g_strdup_vprintf(format, values));
    va_end(values);
}

bool comparison_has_calls(const comparison *compared)
{
    return profile_find_metric(compared->sites->jobs[GOOD], "calls") &&
           profile_find_metric(compared->sites->jobs[BAD], "calls");
}

GPtrArray *comparison_like_good_runs(const comparison *compared)
{
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < compared->controls->len; i++) {
        const comparison *control = compared->controls->pdata[i];
        if (comparison_is_like_for_like(control) &&
            rankset_count(control->ranks) == profile_rank_count(control->sites->jobs[GOOD]))
            g_ptr_array_add(runs, (void *)control->sites->jobs[BAD]);
    }
    return runs;
}

const char *comparison_ranks(page *out, const rankset *ranks)
{
    return page_keep(out, rankset_describe(ranks, page_limit(out, RANGES_SHOWN)));
}

void comparison_rest(page *out, size_t count, size_t limit)
{
    if (count > limit)
        page_paragraph(out, 2, STYLE_FAINT, "and %zu more; --full shows all", count - limit);
}
