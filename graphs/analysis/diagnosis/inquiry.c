#include "graphs/analysis/diagnosis/inquiry.h"

#include <stdlib.h>

static int compare_rank(const void *rank, const void *standing)
{
    int32_t a = *(const int32_t *)rank;
    int32_t b = ((const struct standing *)standing)->rank;
    return (a > b) - (a < b);
}

struct standing *inquiry_find(const struct inquiry *inquiry, int32_t rank)
{
    if (rank >= 0 && (size_t)rank < inquiry->count && inquiry->standings[rank].rank == rank)
        return &inquiry->standings[rank];
    return bsearch(&rank, inquiry->standings, inquiry->count, sizeof(struct standing),
                   compare_rank);
}

static char *sentence(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static char *sentence(const char *format, va_list arguments)
{
    char *text = g_strdup_vprintf(format, arguments);
    words_capital(text);
    return text;
}

void inquiry_accuse(struct inquiry *inquiry, int32_t rank, profile_path_id path, const char *format,
                    ...)
{
    GArray *suspects = inquiry->verdict->suspects;
    if (suspects->len >= SUSPECT_LIMIT)
        return;
    for (guint i = 0; i < suspects->len; i++)
        if (g_array_index(suspects, struct suspect, i).rank == rank)
            return;
    va_list arguments;
    va_start(arguments, format);
    struct suspect suspect = {rank, sentence(format, arguments), path};
    va_end(arguments);
    g_array_append_val(suspects, suspect);
    inquiry_conclude(inquiry, "%s", suspect.reason);
}

void inquiry_conclude(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!inquiry->verdict->summary)
        inquiry->verdict->summary = sentence(format, arguments);
    va_end(arguments);
}

void inquiry_note(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(inquiry->verdict->notes, sentence(format, arguments));
    va_end(arguments);
}
