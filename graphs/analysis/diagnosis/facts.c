#include "graphs/analysis/diagnosis/facts.h"

#include <stdlib.h>

static int compare_rank(const void *rank, const void *state)
{
    int32_t a = *(const int32_t *)rank;
    int32_t b = ((const struct rank_state *)state)->rank;
    return (a > b) - (a < b);
}

struct rank_state *facts_find(const struct facts *facts, int32_t rank)
{
    if (rank >= 0 && (size_t)rank < facts->count && facts->states[rank].rank == rank)
        return &facts->states[rank];
    return bsearch(&rank, facts->states, facts->count, sizeof(struct rank_state), compare_rank);
}

static char *sentence(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static char *sentence(const char *format, va_list arguments)
{
    char *text = g_strdup_vprintf(format, arguments);
    words_capital(text);
    return text;
}

void facts_accuse(struct facts *facts, int32_t rank, profile_path_id path, const char *format, ...)
{
    GArray *suspects = facts->verdict->suspects;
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
    facts_conclude(facts, "%s", suspect.reason);
}

void facts_conclude(struct facts *facts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!facts->verdict->summary)
        facts->verdict->summary = sentence(format, arguments);
    va_end(arguments);
}

void facts_note(struct facts *facts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(facts->verdict->notes, sentence(format, arguments));
    va_end(arguments);
}
