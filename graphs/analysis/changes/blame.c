#include "graphs/analysis/changes/blame.h"

#include <math.h>

#include "graphs/analysis/changes/sentences.h"

/* What one rank did otherwise. */
struct conduct {
    int32_t rank;
    const struct change *first;
    int64_t when;
    double weight; /* the calls of its own doing that it made more or fewer */
};

#define ORDER_BY(a, b)                                                                             \
    if ((a) != (b))                                                                                \
    return (a) < (b) ? -1 : 1

/* A new path has a time of its own; of other changes it is only known when their site was first
 * reached. What a rank receives or waits for may be another's doing. */
static int precedence(const struct change *change)
{
    return 2 * site_is_passive(change->site) + (change->kind != CHANGE_NEW);
}

static int first_rank(const struct change *change)
{
    size_t count;
    return rankset_ranges(change->ranks, &count)->first;
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = *(void *const *)a, *right = *(void *const *)b;
    ORDER_BY(left->scope, right->scope);
    if (left->scope == SCOPE_TIMING)
        ORDER_BY(fabs(right->bad - right->good), fabs(left->bad - left->good));
    ORDER_BY(precedence(left), precedence(right));
    ORDER_BY(left->first_seen, right->first_seen);
    ORDER_BY(first_rank(left), first_rank(right));
    return 0;
}

static int compare_guilt(const struct conduct *left, const struct conduct *right)
{
    ORDER_BY(precedence(left->first), precedence(right->first));
    /* A rank that leaves out an exchange changes towards all its neighbours, and each of those
     * only towards it. That outweighs which direction comes first in a step. */
    if (left->first->kind != CHANGE_SIZE && right->first->kind != CHANGE_SIZE &&
        left->first->kind != CHANGE_NEW)
        ORDER_BY(right->weight, left->weight);
    ORDER_BY(left->when, right->when);
    ORDER_BY(right->weight, left->weight);
    return 0;
}

static int compare_conducts(const void *a, const void *b)
{
    const struct conduct *left = *(void *const *)a, *right = *(void *const *)b;
    int order = compare_guilt(left, right);
    return order ? order : left->rank - right->rank;
}

static void add_conduct(const comparison *compared, const struct change *change, int32_t rank,
                        GHashTable *by_rank, GPtrArray *conducts)
{
    struct conduct *conduct = g_hash_table_lookup(by_rank, GINT_TO_POINTER(rank));
    if (!conduct) {
        conduct = g_new(struct conduct, 1);
        *conduct = (struct conduct){rank, change, change->first_seen, 0};
        if (change->kind == CHANGE_NEW)
            conduct->when = site_first_seen(compared->sites, change->site, BAD, rank);
        g_hash_table_insert(by_rank, GINT_TO_POINTER(rank), conduct);
        g_ptr_array_add(conducts, conduct);
    }
    if (!site_is_passive(change->site))
        conduct->weight += change->kind == CHANGE_SIZE ? 1 : fabs(change->bad - change->expected);
}

static GPtrArray *gather_conducts(const comparison *compared)
{
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    GPtrArray *conducts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < compared->changes->len; i++) {
        const struct change *change = compared->changes->pdata[i];
        size_t count;
        const struct rank_range *ranges = rankset_ranges(change->ranks, &count);
        for (size_t range = 0; change->scope == SCOPE_ODD && range < count; range++)
            for (int64_t rank = ranges[range].first; rank <= ranges[range].last; rank++)
                add_conduct(compared, change, (int32_t)rank, by_rank, conducts);
    }
    g_ptr_array_sort(conducts, compare_conducts);
    return conducts;
}

/* Once the sizes of all ranks have changed, the data differs everywhere, and later differences in
 * counts and sizes follow from that. */
static int64_t when_all_diverged(const comparison *compared)
{
    int64_t when = INT64_MAX;
    for (guint i = 0; i < compared->changes->len; i++) {
        const struct change *change = compared->changes->pdata[i];
        if (change->scope == SCOPE_COMMON && change->kind == CHANGE_SIZE && !change->alike)
            when = MIN(when, change->first_seen);
    }
    return when;
}

static void add_suspect(comparison *compared, const struct conduct *conduct)
{
    const struct site *site = conduct->first->site;
    g_autofree char *subject = g_strdup_printf("Rank %d", conduct->rank);
    struct suspect suspect = {conduct->rank, sentence_change(compared, conduct->first, subject),
                              site->shown_side == BAD ? site->shown_path : PROFILE_ROOT};
    g_array_append_val(compared->suspects, suspect);
}

static rankset *add_suspects_of_verdict(comparison *compared)
{
    const GArray *judged = compared->verdicts[BAD]->suspects;
    rankset *named = rankset_new();
    for (guint i = 0; comparison_has_failed(compared) && i < judged->len; i++) {
        struct suspect suspect = g_array_index(judged, struct suspect, i);
        suspect.reason = g_strdup(suspect.reason);
        g_array_append_val(compared->suspects, suspect);
        rankset_add(named, suspect.rank);
    }
    return named;
}

static void put_first(GPtrArray *changes, const struct change *change)
{
    guint index = 0;
    g_ptr_array_find(changes, change, &index);
    g_ptr_array_insert(changes, 0, g_ptr_array_steal_index(changes, index));
}

rankset *blame_assign(comparison *compared)
{
    g_ptr_array_sort(compared->changes, compare_changes);
    g_autoptr(rankset) named = add_suspects_of_verdict(compared);
    g_autoptr(GPtrArray) conducts = gather_conducts(compared);
    rankset *leaders = rankset_new();
    const struct conduct *top = conducts->len ? conducts->pdata[0] : NULL;
    if (!top || (top->first->kind != CHANGE_NEW && top->when >= when_all_diverged(compared)))
        return leaders;
    bool has_actor = compared->suspects->len || !site_is_passive(top->first->site);
    for (guint i = 0; i < conducts->len; i++) {
        const struct conduct *conduct = conducts->pdata[i];
        if (conduct->first == top->first && compare_guilt(conduct, top) == 0)
            rankset_add(leaders, conduct->rank);
        if (rankset_contains(named, conduct->rank))
            continue;
        if (has_actor && site_is_passive(conduct->first->site))
            rankset_add(compared->followers, conduct->rank);
        else
            add_suspect(compared, conduct);
    }
    put_first(compared->changes, top->first);
    return leaders;
}
