#include "graphs/render/span_words.h"

char *span_words_time(int64_t ns)
{
    double seconds = (double)ns / 1e9;
    return g_strdup_printf(seconds < 1000 ? "%.4g s" : "%.0f s", seconds);
}

static char *name_span(struct span span)
{
    g_autofree char *from = span_words_time(span.from), *to = span_words_time(span.to);
    return span.to ? g_strdup_printf("from %s to %s", from, to) : g_strdup("no stated span");
}

char *span_words_describe(const cstg *graph)
{
    struct span first = graph->span, second = graph->second_span;
    if (!first.to && !second.to)
        return NULL;
    if (!graph->is_diff)
        return name_span(first);
    g_autofree char *one = name_span(first), *other = name_span(second);
    g_autofree char *length = span_words_time(MIN(first.to - first.from, second.to - second.from));
    return first.to && second.to ? g_strdup_printf("%s, minus %s, each per %s", one, other, length)
                                 : g_strdup_printf("%s, minus %s, not scaled", one, other);
}
