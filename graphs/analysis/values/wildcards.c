#include "graphs/analysis/values/wildcards.h"

#include "graphs/analysis/values/fingerprints.h"

/* Another order of a sum may show much later, but only as rounding. Bytes may be numbers too. */
static bool may_be_rounding(const struct pairs *pairs, size_t index)
{
    const struct record_fingerprint *print = pairs_bad(pairs, index);
    return print->number_count ? pairs_is_rounding(pairs, index)
                               : !(print->flags & RECORD_OF_REDUCTION);
}

/* Up to where the order of messages did no harm: the last time before its first difference that the
 * rank gave the same numbers to a reduction. 0 if it has no difference. */
static size_t find_harmless_end(const struct pairs *pairs)
{
    size_t end = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const struct record_fingerprint *print = pairs_bad(pairs, i);
        enum likeness likeness = pairs->likeness[i];
        if (fingerprint_is_received(print))
            continue;
        if (likeness == LIKE_DIFFERENT)
            return pairs->habits[i] == HABIT_UNLIKE ? i : may_be_rounding(pairs, i) ? 0 : end;
        if ((likeness == LIKE_SAME || likeness == LIKE_VARYING) &&
            print->flags & RECORD_OF_REDUCTION && print->number_count)
            end = i;
    }
    return 0;
}

void wildcards_judge(struct pairs *pairs)
{
    size_t end = pairs->other_matches->len ? find_harmless_end(pairs) : 0;
    for (guint i = 0; i < pairs->other_matches->len; i++) {
        struct other_match match = g_array_index(pairs->other_matches, struct other_match, i);
        if (match.index >= end) {
            pairs->partners[match.index] = match.counterpart + 1;
            pairs->likeness[match.index] = LIKE_OTHER_MATCH;
            return;
        }
    }
}
