#include "graphs/analysis/diagnosis/first_nan.h"

#include <math.h>

static const struct record_reduction *first_of_rank(const struct rank_state *state, bool is_nan)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_REDUCTIONS);
    const struct record_reduction *all = entries.start, *first = NULL;
    for (size_t i = 0; i < entries.count; i++) {
        bool adds = all[i].operation == RECORD_OP_SUM || all[i].operation == RECORD_OP_PROD;
        if (all[i].bad_position &&
            (is_nan ? isnan(all[i].bad_number) : isinf(all[i].bad_number) && adds) &&
            (!first || all[i].bad_when < first->bad_when))
            first = &all[i];
    }
    return first;
}

static bool was_given(const struct record_reduction *reduction)
{
    return reduction->flags & RECORD_REDUCTION_GAVE_BAD;
}

/* The clocks of hosts differ, so they decide only between communicators. */
static bool precedes(const struct first_nan *a, const struct first_nan *b)
{
    const struct record_reduction *own = a->reduction, *other = b->reduction;
    if (own->communicator != other->communicator)
        return a->since_ns < b->since_ns;
    if (own->bad_position != other->bad_position)
        return own->bad_position < other->bad_position;
    return was_given(own) && !was_given(other);
}

static struct first_nan *find_kind(const struct facts *facts, bool is_nan)
{
    struct first_nan first = {0};
    const struct rank_state *end = facts->states + facts->count;
    for (const struct rank_state *state = facts->states; state < end; state++) {
        struct first_nan own = {.state = state, .reduction = first_of_rank(state, is_nan)};
        own.since_ns = own.reduction ? facts_on_axis(facts, state, own.reduction->bad_when) : 0;
        if (own.reduction && (!first.reduction || precedes(&own, &first)))
            first = own;
    }
    if (!first.reduction)
        return NULL;
    first.givers = rankset_new();
    for (const struct rank_state *state = facts->states; state < end; state++) {
        const struct record_reduction *own = first_of_rank(state, is_nan);
        if (own && was_given(own) && own->communicator == first.reduction->communicator &&
            own->bad_position == first.reduction->bad_position)
            rankset_add(first.givers, state->rank);
    }
    return g_memdup2(&first, sizeof first);
}

static bool has_bad_number(const struct rank_state *state)
{
    PROFILE_SKIM(state->record);
    return first_of_rank(state, true) || first_of_rank(state, false);
}

struct first_nan *first_nan_find(const struct facts *facts)
{
    size_t sound = 0;
    while (sound < facts->count && !has_bad_number(&facts->states[sound]))
        sound++;
    if (sound == facts->count)
        return NULL;
    struct first_nan *first = find_kind(facts, true);
    return first ? first : find_kind(facts, false);
}

void first_nan_free(struct first_nan *first)
{
    if (first)
        rankset_free(first->givers);
    g_free(first);
}
