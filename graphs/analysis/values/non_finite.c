#include "graphs/analysis/values/non_finite.h"

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/render/words.h"

enum { NON_FINITE = RECORD_HAS_NAN | RECORD_HAS_INFINITY };

static void find_in_rank(const struct profile_rank *rank, GArray *origins,
                         struct non_finite *first_received, rankset *receivers)
{
    unsigned received = 0;
    for (size_t i = 0; i < rank->common->fingerprints.non_finite_count; i++) {
        const struct record_fingerprint *print = &rank->common->fingerprints.non_finite[i];
        struct non_finite found = {rank->header.rank, print->flags & RECORD_HAS_NAN,
                                   received & RECORD_HAS_INFINITY, print};
        if (fingerprint_is_received(print)) {
            received |= print->flags & NON_FINITE;
            if (!first_received->print || fingerprint_compare_age(print, first_received->print) < 0)
                *first_received = found;
        } else if (!(received & (found.is_nan ? RECORD_HAS_NAN : NON_FINITE))) {
            g_array_append_val(origins, found);
        }
    }
    if (received && receivers)
        rankset_add(receivers, rank->header.rank);
}

static int by_age(const void *first, const void *second)
{
    const struct non_finite *a = first, *b = second;
    int age = fingerprint_compare_age(a->print, b->print);
    return age ? age : a->rank - b->rank;
}

GArray *non_finite_find(const profile *job, rankset *receivers)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(struct non_finite));
    struct non_finite first_received = {.print = NULL};
    for (size_t i = 0; i < profile_rank_count(job); i++)
        find_in_rank(profile_rank_at(job, i), origins, &first_received, receivers);
    g_array_sort(origins, by_age);
    const struct non_finite *first = origins->len ? (struct non_finite *)origins->data : NULL;
    if (first_received.print && (!first || first->follows_infinity))
        g_array_prepend_val(origins, first_received);
    return origins;
}

char *non_finite_reason(const profile *job, const struct non_finite *origin)
{
    g_autofree char *what = fingerprint_describe_site(job, origin->print);
    const char *cause = origin->follows_infinity ? "It had received an infinity, but no NaN."
                                                 : "It had received none.";
    if (fingerprint_is_received(origin->print))
        cause = origin->print->flags & RECORD_OF_REDUCTION
                    ? "No rank was seen to send one before, so the reduction made it."
                    : "No rank was seen to send one before.";
    return g_strdup_printf("First %s: rank %d's %s. %s", origin->is_nan ? "NaN" : "infinity",
                           origin->rank, what, cause);
}
