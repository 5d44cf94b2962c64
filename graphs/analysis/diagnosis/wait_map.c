#include "graphs/analysis/diagnosis/wait_map.h"

#include "graphs/analysis/diagnosis/places.h"

/* The ranks of a cycle past this many share one node. */
enum { CYCLE_NODES = 8 };

static rankset *intersection(const rankset *a, const rankset *b)
{
    g_autoptr(rankset) only_a = rankset_difference(a, b);
    return rankset_difference(a, only_a);
}

/* Adds those of `ranks` that are in no node yet. */
static void add_node(GArray *nodes, rankset *placed, const rankset *ranks, struct wait_node node)
{
    g_autoptr(rankset) fresh = rankset_difference(ranks, placed);
    if (rankset_count(fresh) == 0)
        return;
    rankset_add_all(placed, fresh);
    node.ranks = g_steal_pointer(&fresh);
    g_array_append_val(nodes, node);
}

static const struct wait_group *common_wait(const GArray *waits, const rankset *ranks)
{
    for (guint i = 0; i < waits->len; i++) {
        const struct wait_group *wait = &g_array_index(waits, struct wait_group, i);
        g_autoptr(rankset) others = rankset_difference(ranks, wait->ranks);
        if (rankset_count(others) == 0)
            return wait;
    }
    return NULL;
}

static void add_cycle(GArray *nodes, rankset *placed, const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->cycle->len;) {
        g_autoptr(rankset) ranks = rankset_new();
        do
            rankset_add(ranks, g_array_index(verdict->cycle, int32_t, i++));
        while (i >= CYCLE_NODES && i < verdict->cycle->len);
        add_node(
            nodes, placed, ranks,
            (struct wait_node){.wait = common_wait(verdict->waits, ranks), .is_in_cycle = true});
    }
}

static void add_awaited(GArray *nodes, rankset *placed, const profile *job,
                        const struct verdict *verdict, const rankset *awaited, size_t most)
{
    g_autoptr(rankset) rest = rankset_difference(awaited, placed);
    g_autoptr(GPtrArray) groups = stack_groups_find(job, verdict, rest);
    for (guint i = 0; i < MIN(groups->len, most); i++) {
        const rankset *ranks = ((const struct stack_group *)groups->pdata[i])->ranks;
        size_t count;
        const struct profile_rank *first =
            profile_find_rank(job, rankset_ranges(ranks, &count)->first);
        add_node(nodes, placed, ranks,
                 (struct wait_node){.place = &verdict->places[first - profile_rank_at(job, 0)]});
    }
    g_autoptr(rankset) unread = rankset_copy(profile_missing_ranks(job));
    rankset_add_all(unread, profile_damaged_ranks(job));
    g_autoptr(rankset) unknown = intersection(rest, unread);
    add_node(nodes, placed, unknown, (struct wait_node){.wait = NULL});
}

static void clear_node(void *node)
{
    rankset_free(((struct wait_node *)node)->ranks);
}

GArray *wait_map_new(const profile *job, const struct verdict *verdict, size_t most)
{
    GArray *nodes = g_array_new(false, false, sizeof(struct wait_node));
    g_array_set_clear_func(nodes, clear_node);
    g_autoptr(rankset) placed = rankset_new();
    g_autoptr(rankset) awaited = rankset_new();
    add_cycle(nodes, placed, verdict);
    for (guint i = 0; i < MIN(verdict->waits->len, most); i++) {
        const struct wait_group *wait = &g_array_index(verdict->waits, struct wait_group, i);
        add_node(nodes, placed, wait->ranks, (struct wait_node){.wait = wait});
        rankset_add_all(awaited, wait->targets);
    }
    add_awaited(nodes, placed, job, verdict, awaited, most);
    return nodes;
}

bool wait_map_leads(const struct wait_node *from, const struct wait_node *to)
{
    if (!from->wait || (from->is_in_cycle && to->is_in_cycle))
        return false;
    /* A group's targets are those of all its ranks, so they do not speak for a part of it. */
    if (from->is_in_cycle && !rankset_equal(from->ranks, from->wait->ranks))
        return false;
    g_autoptr(rankset) reached = intersection(from->wait->targets, to->ranks);
    return rankset_count(reached) > 0;
}
