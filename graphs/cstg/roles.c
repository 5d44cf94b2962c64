#include "graphs/cstg/roles.h"

#include "graphs/base/statistics.h"

#include <math.h>

/* A rank that differs in so many places has a role of its own. */
enum { MANY_PLACES = 3 };

enum { FEWEST_PEERS = 3 };

/* Lists of the indices of a node's edges. */
struct links {
    GSList *in, *out;
    long double own_weight; /* what comes in and does not go on */
};

struct survey {
    const cstg *graph;
    struct deviation *by_edge;
    struct links *nodes;
};

static const struct cstg_edge *edge_at(const struct survey *all, const GSList *link)
{
    return all->graph->edges->pdata[GPOINTER_TO_UINT(link->data)];
}

static struct deviation *deviation_at(const struct survey *all, const GSList *link)
{
    return &all->by_edge[GPOINTER_TO_UINT(link->data)];
}

static void add_common(rankset *sum, const rankset *a, const rankset *b)
{
    g_autoptr(rankset) common = rankset_intersection(a, b);
    rankset_add_all(sum, common);
}

static void narrow(rankset **set, rankset *(*how)(const rankset *, const rankset *),
                   const rankset *other)
{
    g_autoptr(rankset) before = *set;
    *set = how(before, other);
}

static bool counts_bytes(const struct survey *all)
{
    return all->graph->metric.unit == RECORD_UNIT_BYTES && !all->graph->metric.depends_on_timing;
}

/* ---- Who has a role ---- */

/* forks[i] has the ranks with more than i forks, which make more than i + 1 places. */
static void count_fork(rankset **forks, const rankset *ranks)
{
    for (size_t i = MANY_PLACES - 2; i > 0; i--)
        add_common(forks[i], forks[i - 1], ranks);
    rankset_add_all(forks[0], ranks);
}

/* A rank's differences fork where it differs towards several callees, but not towards all: then
 * it was not just called more or less often. The MPI calls of one function count as one. */
static void count_forks(const struct survey *all, const GSList *out, rankset **forks)
{
    g_autoptr(rankset) everywhere = rankset_copy(deviation_at(all, out)->ranks);
    g_autoptr(rankset) seen = rankset_new();
    for (const GSList *link = out; link; link = link->next) {
        narrow(&everywhere, rankset_intersection, deviation_at(all, link)->ranks);
        if (!all->nodes[edge_at(all, link)->callee->index].out)
            rankset_add_all(seen, deviation_at(all, link)->ranks);
    }
    for (const GSList *link = out; link; link = link->next) {
        const rankset *ranks = deviation_at(all, link)->ranks;
        if (!rankset_count(ranks) || !all->nodes[edge_at(all, link)->callee->index].out)
            continue;
        g_autoptr(rankset) again = rankset_intersection(seen, ranks);
        narrow(&again, rankset_difference, everywhere);
        count_fork(forks, again);
        rankset_add_all(seen, ranks);
    }
}

static rankset *find_widely_different(const struct survey *all)
{
    rankset *forks[MANY_PLACES - 1];
    for (size_t i = 0; i < G_N_ELEMENTS(forks); i++)
        forks[i] = rankset_new();
    for (guint i = 0; i < all->graph->nodes->len; i++)
        if (all->nodes[i].out)
            count_forks(all, all->nodes[i].out, forks);
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(forks); i++)
        rankset_free(forks[i]);
    return forks[G_N_ELEMENTS(forks) - 1];
}

/* "RANKS AMOUNT": a few ranks that differ in an MPI call, and their sum there or that of the
 * others. NULL for any other edge. */
static char *describe_traffic(const struct survey *all, guint index, bool is_of_others)
{
    const struct cstg_edge *edge = all->graph->edges->pdata[index];
    const struct deviation *own = &all->by_edge[index];
    size_t few = rankset_count(own->ranks), others = rankset_count(all->graph->ranks) - few;
    long double sum = (long double)own->usual * others;
    sum = is_of_others ? sum : edge->weight.total - sum;
    if (!few || few >= others || sum <= 0 || all->nodes[edge->callee->index].out)
        return NULL;
    g_autofree char *ranks = rankset_format(own->ranks);
    return g_strdup_printf("%s %.0Lf", ranks, sum);
}

/* Masters and servers make one MPI call as often as all their clients together make another. */
static void add_servers(const struct survey *all, rankset *roles)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->graph->edges->len; i++) {
        char *clients = describe_traffic(all, i, true);
        if (clients)
            g_hash_table_insert(
                uses, clients,
                GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(uses, clients)) + 1));
    }
    for (guint i = 0; i < all->graph->edges->len; i++) {
        g_autofree char *own = describe_traffic(all, i, false);
        g_autofree char *clients = describe_traffic(all, i, true);
        if (own && GPOINTER_TO_INT(g_hash_table_lookup(uses, own)) > !g_strcmp0(own, clients))
            rankset_add_all(roles, all->by_edge[i].ranks);
    }
}

/* By custom, rank 0 is the root, the first of the leaders, and a corner of the domain. */
static rankset *find_roles(const struct survey *all)
{
    rankset *roles = find_widely_different(all);
    if (!all->graph->metric.depends_on_timing)
        add_servers(all, roles);
    for (guint i = 0; i < all->graph->edges->len; i++) {
        const struct deviation *edge = &all->by_edge[i];
        bool is_rare = edge->usual == 0 || all->graph->metric.depends_on_timing;
        if (rankset_contains(edge->far, 0) && (is_rare || rankset_count(edge->far) > 1))
            rankset_add_all(roles, edge->far);
        rankset_add_all(roles, edge->absent);
        /* Sizes that scatter tell that the work is divided unevenly. */
        if (counts_bytes(all) && rankset_count(edge->ranks) &&
            !ranks_are_few((int64_t)rankset_count(edge->ranks),
                           (int64_t)rankset_count(all->graph->ranks)))
            rankset_add_all(roles, all->graph->ranks);
    }
    return roles;
}

/* ---- What a role explains ---- */

/* Follows ranks from nodes to callers or callees for as long as they differ, and adds them to each
 * edge that they pass. */
static void spread(const struct survey *all, rankset **by_node, bool upwards, rankset **passed)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < all->graph->nodes->len; i++)
        if (rankset_count(by_node[i]))
            g_array_append_val(pending, i);
    for (guint next = 0; next < pending->len; next++) {
        guint node = g_array_index(pending, guint, next);
        for (const GSList *link = upwards ? all->nodes[node].in : all->nodes[node].out; link;
             link = link->next) {
            guint end = (upwards ? edge_at(all, link)->caller : edge_at(all, link)->callee)->index;
            g_autoptr(rankset) ranks =
                rankset_intersection(by_node[node], deviation_at(all, link)->ranks);
            size_t before = rankset_count(by_node[end]);
            rankset_add_all(passed[GPOINTER_TO_UINT(link->data)], ranks);
            rankset_add_all(by_node[end], ranks);
            if (rankset_count(by_node[end]) > before)
                g_array_append_val(pending, end);
        }
    }
}

static GPtrArray *ranksets_new(guint count)
{
    GPtrArray *sets = g_ptr_array_new_full(count, (GDestroyNotify)rankset_free);
    while (sets->len < count)
        g_ptr_array_add(sets, rankset_new());
    return sets;
}

/* A role explains large differences. Those leave smaller ones on the way to them, and below a
 * function that has other callers too. Returns the ranks for each edge. */
static GPtrArray *find_excused(const struct survey *all, const rankset *roles)
{
    const GPtrArray *edges = all->graph->edges;
    GPtrArray *excused = ranksets_new(edges->len);
    for (guint i = 0; i < edges->len; i++) {
        add_common(excused->pdata[i], all->by_edge[i].far, roles);
        if (rankset_count(excused->pdata[i])) /* the others do as those do */
            rankset_add_all(excused->pdata[i], all->by_edge[i].far);
    }
    for (int upwards = 1; upwards >= 0; upwards--) {
        g_autoptr(GPtrArray) starts = ranksets_new(all->graph->nodes->len);
        for (guint i = 0; i < edges->len; i++) {
            const struct cstg_edge *edge = edges->pdata[i];
            guint node = (upwards ? edge->caller : edge->callee)->index;
            if (upwards || all->nodes[node].in->next)
                rankset_add_all(starts->pdata[node], excused->pdata[i]);
        }
        spread(all, (rankset **)starts->pdata, upwards, (rankset **)excused->pdata);
    }
    /* It also explains any size, and a single call more or less. */
    for (guint i = 0; i < edges->len; i++)
        if (counts_bytes(all) || fabs(all->by_edge[i].gap) <= 1)
            add_common(excused->pdata[i], all->by_edge[i].ranks, roles);
    return excused;
}

/* Whether other ranks differ by about as much in another call of the same function. That is how
 * it looks when one rank sends more and another receives more: they agree on it. */
static bool is_mirrored(const struct survey *all, guint index)
{
    const struct cstg_edge *edge = all->graph->edges->pdata[index];
    const struct deviation *own = &all->by_edge[index];
    if (all->graph->metric.depends_on_timing || all->nodes[edge->callee->index].out)
        return false;
    if (g_str_has_prefix(edge->callee->name, "MPI_Sendrecv") && rankset_count(own->ranks) > 1)
        return true; /* one call is both sides */
    for (const GSList *link = all->nodes[edge->caller->index].out; link; link = link->next) {
        double ratio = deviation_at(all, link)->gap / own->gap;
        g_autoptr(rankset) common =
            ratio >= 0.5 && ratio <= 2
                ? rankset_intersection(own->ranks, deviation_at(all, link)->ranks)
                : NULL;
        if (common && rankset_count(common) == 0)
            return true;
    }
    return false;
}

/* Most ranks must agree, and of those that are not excused, all but a few. */
static bool has_few_left(const struct survey *all, guint index, const rankset *excused)
{
    int64_t ranks = (int64_t)rankset_count(all->graph->ranks);
    int64_t differing = (int64_t)rankset_count(all->by_edge[index].ranks);
    int64_t aside = (int64_t)rankset_count(excused);
    return 2 * differing < ranks + rankset_contains(excused, 0) && ranks - aside >= FEWEST_PEERS &&
           ranks_are_few(differing - aside, ranks - aside);
}

static void excuse(const struct survey *all)
{
    g_autoptr(rankset) roles = find_roles(all);
    g_autoptr(GPtrArray) excused = find_excused(all, roles);
    for (guint i = 0; i < excused->len; i++)
        if (!has_few_left(all, i, excused->pdata[i]) || is_mirrored(all, i))
            rankset_add_all(excused->pdata[i], all->by_edge[i].ranks);
    for (guint i = 0; i < excused->len; i++)
        narrow(&all->by_edge[i].ranks, rankset_difference, excused->pdata[i]);
}

/* Where counts scatter, most of a few ranks often agree by chance. So a difference must lead down
 * to where the weight arises, and the rank must not differ in many places even so. */
static void keep_founded(const struct survey *all)
{
    const GPtrArray *edges = all->graph->edges;
    g_autoptr(GPtrArray) starts = ranksets_new(all->graph->nodes->len);
    g_autoptr(GPtrArray) founded = ranksets_new(edges->len);
    for (guint i = 0; i < starts->len; i++)
        if (!all->nodes[i].out || all->nodes[i].own_weight > 0)
            rankset_add_all(starts->pdata[i], all->graph->ranks);
    spread(all, (rankset **)starts->pdata, true, (rankset **)founded->pdata);
    for (guint i = 0; i < edges->len; i++)
        narrow(&all->by_edge[i].ranks, rankset_intersection, founded->pdata[i]);
    if (all->graph->metric.depends_on_timing) /* a slow rank is slow everywhere */
        return;
    g_autoptr(rankset) unlike = find_widely_different(all);
    for (guint i = 0; i < edges->len; i++)
        narrow(&all->by_edge[i].ranks, rankset_difference, unlike);
}

void roles_excuse(const cstg *graph, struct deviation *by_edge)
{
    g_autofree struct links *nodes = g_new0(struct links, graph->nodes->len + 1);
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        struct links *caller = &nodes[edge->caller->index], *callee = &nodes[edge->callee->index];
        caller->out = g_slist_prepend(caller->out, GUINT_TO_POINTER(i));
        callee->in = g_slist_prepend(callee->in, GUINT_TO_POINTER(i));
        caller->own_weight -= edge->weight.total;
        callee->own_weight += edge->weight.total;
    }
    struct survey all = {graph, by_edge, nodes};
    excuse(&all);
    keep_founded(&all);
    for (guint i = 0; i < graph->nodes->len; i++) {
        g_slist_free(nodes[i].in);
        g_slist_free(nodes[i].out);
    }
}
