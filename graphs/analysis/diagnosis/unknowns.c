#include "graphs/analysis/diagnosis/unknowns.h"

#include <inttypes.h>

static char *describe(const profile *job, const struct rank_state *state)
{
    const struct record_losses *lost = &state->record->header.lost;
    if (lost->requests || lost->communicators || lost->messages)
        return g_strdup_printf(
            "The record of rank %" PRId32 " lacks some %s, so the cause is not known.", state->rank,
            lost->communicators ? "communicators"
            : lost->requests    ? "requests"
                                : "messages");
    if (!rank_state_is_threaded(state))
        return NULL;
    g_autofree char *site =
        words_in_own_code(job, state->silent_thread ? state->silent_thread->path : PROFILE_ROOT);
    return g_strdup_printf("Rank %" PRId32 " has another thread%s, which may yet end the wait.",
                           state->rank, site);
}

char *unknowns_describe(const struct facts *facts, const rankset *ranks)
{
    char *text = NULL;
    for (size_t i = 0; !text && i < facts->count; i++)
        if (rankset_contains(ranks, facts->states[i].rank))
            text = describe(facts->job, &facts->states[i]);
    return text;
}
