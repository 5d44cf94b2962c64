#include "graphs/analysis/changes/patterns.h"

#include <math.h>

enum { INNER_LOOP_FACTOR = 8 };

/* One rank's part in some changes. */
struct part {
    double own;   /* what changed in its own doing */
    double taken; /* and in what it received */
};

static double extent(const struct change *change)
{
    return fabs(change->bad - change->expected);
}

/* What the ranks' parts come to. */
struct parts {
    size_t foremost; /* how many changed their own doing as much as any did */
    bool are_mutual; /* each changed both its own doing and what it received */
};

static struct parts weigh_parts(const GPtrArray *changes)
{
    g_autoptr(GHashTable) by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = changes->pdata[i];
        for (int rank = -1; (rank = rankset_next(change->ranks, rank)) >= 0;) {
            struct part *part = g_hash_table_lookup(by_rank, GINT_TO_POINTER(rank));
            if (!part)
                g_hash_table_insert(by_rank, GINT_TO_POINTER(rank), part = g_new0(struct part, 1));
            *(site_is_passive(change->site) ? &part->taken : &part->own) += extent(change);
        }
    }
    struct parts all = {.are_mutual = true};
    double most = 0;
    g_autoptr(GList) parts = g_hash_table_get_values(by_rank);
    for (const GList *item = parts; item; item = item->next) {
        const struct part *part = item->data;
        all.foremost = part->own > most ? 1 : all.foremost + (part->own == most && most > 0);
        all.are_mutual &= part->own != 0 && part->taken != 0;
        most = MAX(most, part->own);
    }
    return all;
}

/* Ranks that talk to each other until a clock stops them: each both sends and receives several more
 * or fewer messages. Skipped steps look otherwise: one rank has more of them than its partners,
 * and they change a function's calls in proportion. */
static bool is_timed_dialogue(const GPtrArray *changes)
{
    const struct change *least = changes->pdata[0], *most = least;
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = changes->pdata[i];
        if (change->kind != CHANGE_CALLS)
            return false;
        least = extent(change) < extent(least) ? change : least;
        most = extent(change) > extent(most) ? change : most;
    }
    struct parts parts = weigh_parts(changes);
    bool is_out_of_proportion = extent(most) >= INNER_LOOP_FACTOR * extent(least) &&
                                extent(most) * least->expected != extent(least) * most->expected;
    return parts.are_mutual && (is_out_of_proportion || (extent(most) > 1 && parts.foremost > 1));
}

/* Whether these are messages that the loop beside them repeats: a measurement that is taken again
 * is announced again. Had the whole run another length, their count would have changed with it. */
static bool go_with_loop(const GPtrArray *changes)
{
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = changes->pdata[i];
        bool is_message =
            site_is_passive(change->site) || site_class(change->site) == RECORD_CALL_SEND;
        if (change->kind != CHANGE_CALLS || !is_message || change->expected != change->good)
            return false;
    }
    return true;
}

/* All ranks changed in one way and equally, each at the sites of its role. */
static bool is_on_all_ranks(const GPtrArray *changes, size_t rank_count)
{
    for (guint i = 1; i < changes->len; i++) {
        const struct change *change = changes->pdata[i], *first = changes->pdata[0];
        if (change->kind != first->kind ||
            (change->bad > change->expected) != (first->bad > first->expected))
            return false;
    }
    return rank_count > 1 && weigh_parts(changes).foremost == rank_count;
}

static void set_scope(GHashTable *scopes, const GPtrArray *changes, enum change_scope scope)
{
    for (guint i = 0; i < changes->len; i++)
        g_hash_table_insert(scopes, (void *)((struct change *)changes->pdata[i])->site,
                            GINT_TO_POINTER(scope));
}

GHashTable *patterns_find(const struct paired_sites *paired, const GPtrArray *all,
                          size_t rank_count, bool is_steered)
{
    g_autoptr(GPtrArray) odd = g_ptr_array_new();
    g_autoptr(GHashTable) with_loop = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_function = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++) {
        struct change *change = all->pdata[i];
        void *function = GUINT_TO_POINTER(site_function(paired, change->site));
        if (change->scope == SCOPE_LENGTH && site_class(change->site) == RECORD_CALL_SEND)
            g_hash_table_add(with_loop, function);
        if (change->scope != SCOPE_ODD)
            continue;
        if (!g_hash_table_contains(by_function, function))
            g_hash_table_insert(by_function, function, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_function, function), change);
        g_ptr_array_add(odd, change);
    }
    GHashTable *scopes = g_hash_table_new(NULL, NULL);
    if (is_on_all_ranks(odd, rank_count))
        set_scope(scopes, odd, SCOPE_COMMON);
    g_autolist(GPtrArray) functions = g_hash_table_get_values(by_function);
    for (const GList *item = functions; is_steered && item; item = item->next) {
        const GPtrArray *changes = item->data;
        const struct change *first = changes->pdata[0];
        bool has_loop =
            g_hash_table_contains(with_loop, GUINT_TO_POINTER(site_function(paired, first->site)));
        if (is_timed_dialogue(changes) || (has_loop && go_with_loop(changes)))
            set_scope(scopes, changes, SCOPE_LENGTH);
    }
    return scopes;
}
