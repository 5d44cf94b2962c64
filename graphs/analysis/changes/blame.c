#include "graphs/analysis/changes/blame.h"

#include <math.h>

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/duration/duration.h"

/* What the ranks share is ordered by weight, and below this by what came first. */
#define LEAST_WEIGHT 0.01

/* A rank that did something otherwise. */
struct odd_rank {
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

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = *(void *const *)a, *right = *(void *const *)b;
    ORDER_BY(!change_is_finding(left), !change_is_finding(right));
    ORDER_BY(left->is_slight, right->is_slight);
    ORDER_BY(left->scope, right->scope);
    if (left->scope == SCOPE_TIMING)
        ORDER_BY(fabs(right->bad - right->good), fabs(left->bad - left->good));
    if (left->scope != SCOPE_ODD)
        ORDER_BY(MAX(right->weight, LEAST_WEIGHT), MAX(left->weight, LEAST_WEIGHT));
    ORDER_BY(precedence(left), precedence(right));
    ORDER_BY(left->first_seen, right->first_seen);
    ORDER_BY(rankset_first(left->ranks), rankset_first(right->ranks));
    return 0;
}

static int compare_blame(const struct odd_rank *left, const struct odd_rank *right)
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

static int compare_odd_ranks(const void *a, const void *b)
{
    const struct odd_rank *left = *(void *const *)a, *right = *(void *const *)b;
    int order = compare_blame(left, right);
    return order ? order : left->rank - right->rank;
}

static void add_odd_rank(const comparison *compared, const struct change *change, int32_t rank,
                         GHashTable *by_rank, GPtrArray *odd_ranks)
{
    struct odd_rank *odd = g_hash_table_lookup(by_rank, GINT_TO_POINTER(rank));
    if (!odd) {
        odd = g_new(struct odd_rank, 1);
        *odd = (struct odd_rank){rank, change, change->first_seen, 0};
        if (change->kind == CHANGE_NEW)
            odd->when = site_first_seen(compared->sites, change->site, BAD, rank);
        g_hash_table_insert(by_rank, GINT_TO_POINTER(rank), odd);
        g_ptr_array_add(odd_ranks, odd);
    }
    if (!site_is_passive(change->site))
        odd->weight += change->kind == CHANGE_SIZE ? 1 : fabs(change->bad - change->expected);
}

static GPtrArray *gather_odd_ranks(const struct changes *found, const comparison *compared)
{
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    GPtrArray *odd_ranks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < found->all->len; i++) {
        const struct change *change = found->all->pdata[i];
        for (int rank = -1; change->scope == SCOPE_ODD && !change->is_slight &&
                            (rank = rankset_next(change->ranks, rank)) >= 0;)
            add_odd_rank(compared, change, rank, by_rank, odd_ranks);
    }
    g_ptr_array_sort(odd_ranks, compare_odd_ranks);
    return odd_ranks;
}

/* Once the sizes of all ranks have changed, the data differs everywhere, and later differences in
 * counts and sizes follow from that. */
static int64_t when_all_diverged(const struct changes *found)
{
    int64_t when = INT64_MAX;
    for (guint i = 0; i < found->all->len; i++) {
        const struct change *change = found->all->pdata[i];
        if (change->scope == SCOPE_COMMON && change->kind == CHANGE_SIZE && !change->alike)
            when = MIN(when, change->first_seen);
    }
    return when;
}

/* Where the ranks take on new work together, as for more output, each does its own part of it. */
static bool follows_shared_work(const struct changes *found, const comparison *compared,
                                const GPtrArray *odd_ranks)
{
    if (!duration_is_of_more_work(compared))
        return false;
    size_t actors = 0;
    for (guint i = 0; i < odd_ranks->len; i++)
        actors += !site_is_passive(((struct odd_rank *)odd_ranks->pdata[i])->first->site);
    if (actors > 1 && 4 * actors > 3 * profile_rank_count(compared->sites->jobs[BAD]))
        return true;
    const struct odd_rank *odd = odd_ranks->pdata[0];
    for (guint i = 0; i < found->all->len; i++) {
        const struct change *change = found->all->pdata[i];
        if (change->scope == SCOPE_COMMON && change->kind == CHANGE_NEW &&
            site_first_seen(compared->sites, change->site, BAD, odd->rank) < odd->when)
            return true;
    }
    return false;
}

static rankset *suspects_of_verdict(const comparison *compared)
{
    const GArray *suspects = compared->verdicts[BAD]->suspects;
    rankset *named = rankset_new();
    for (guint i = 0; compared->has_failed && i < suspects->len; i++)
        rankset_add(named, g_array_index(suspects, struct suspect, i).rank);
    return named;
}

static void put_first(GPtrArray *changes, const struct change *change)
{
    guint index = 0;
    g_ptr_array_find(changes, change, &index);
    g_ptr_array_insert(changes, 0, g_ptr_array_steal_index(changes, index));
}

void blame_assign(struct changes *found, const comparison *compared)
{
    g_ptr_array_sort(found->all, compare_changes);
    g_autoptr(rankset) named = suspects_of_verdict(compared);
    g_autoptr(GPtrArray) odd_ranks = gather_odd_ranks(found, compared);
    found->culprits = g_array_new(FALSE, FALSE, sizeof(struct culprit));
    found->leaders = rankset_new();
    found->followers = rankset_new();
    const struct odd_rank *top = odd_ranks->len ? odd_ranks->pdata[0] : NULL;
    if (!top || (top->first->kind != CHANGE_NEW && top->when >= when_all_diverged(found)) ||
        follows_shared_work(found, compared, odd_ranks))
        return;
    bool has_actor = rankset_count(named) || !site_is_passive(top->first->site);
    for (guint i = 0; i < odd_ranks->len; i++) {
        const struct odd_rank *odd = odd_ranks->pdata[i];
        if (odd->first == top->first && compare_blame(odd, top) == 0)
            rankset_add(found->leaders, odd->rank);
        if (rankset_contains(named, odd->rank))
            continue;
        if (has_actor && site_is_passive(odd->first->site))
            rankset_add(found->followers, odd->rank);
        else
            g_array_append_val(found->culprits, ((struct culprit){odd->rank, odd->first}));
    }
    put_first(found->all, top->first);
}
