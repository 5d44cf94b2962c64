#include "graphs/analysis/diagnosis/wait_groups.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/positions.h"

/* Ranks are grouped as the suspect, those that wait for it directly, and the rest. */
enum { FARTHEST_RING = 2 };

struct waiter {
    uint32_t index;
    uint32_t ring;
    uint32_t distance;
    profile_path_id path;
    const struct edge *edge;         /* its first; NULL if what it waits for is not known */
    const struct mismatch *mismatch; /* that holds it up; may be NULL */
    bool is_usual;                   /* it is of that mismatch's largest party */
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_waiters(const void *first, const void *second)
{
    const struct waiter *a = first, *b = second;
    int order = compare_numbers(a->ring, b->ring);
    if (!order)
        order = compare_numbers(a->path, b->path);
    if (!order)
        order = compare_numbers(a->edge ? a->edge->kind + 1 : 0, b->edge ? b->edge->kind + 1 : 0);
    if (!order && a->edge && a->edge->kind == EDGE_COLLECTIVE)
        order = compare_numbers(a->edge->to, b->edge->to);
    return order ? order : a->is_usual - b->is_usual;
}

/* To the graph, a member that made another call has entered the collective. */
static const struct mismatch *find_mismatch(const GArray *graph, const GArray *mismatches,
                                            const struct edge *edge)
{
    if (!edge || edge->kind != EDGE_COLLECTIVE)
        return NULL;
    const struct node *node = waits_node(graph, edge->to);
    for (guint i = 0; node->kind == NODE_COLLECTIVE && i < mismatches->len; i++) {
        const struct mismatch *mismatch = &g_array_index(mismatches, struct mismatch, i);
        if (mismatch->members->id == node->communicator && !mismatch->is_outlived &&
            (node->position == mismatch->position ||
             (node->position > mismatch->position && !node->edges->len)))
            return mismatch;
    }
    return NULL;
}

static void add_other_side(const struct waiter *waiter, rankset *targets)
{
    const struct mismatch *mismatch = waiter->mismatch;
    if (mismatch && !waiter->is_usual)
        rankset_add_all(targets, mismatch->usual_ranks);
    for (guint i = 0; mismatch && waiter->is_usual && i < mismatch->odd->len; i++)
        rankset_add(targets, ((const struct member *)mismatch->odd->pdata[i])->state->rank);
}

static GArray *list_waiters(const struct facts *facts, const struct rank_state *suspect)
{
    const GArray *graph = facts->graph;
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(uint32_t));
    if (suspect)
        g_array_append_vals(ends, &(uint32_t){(uint32_t)(suspect - facts->states)}, 1);
    g_autofree uint32_t *distances = knots_distances(graph, ends);

    GArray *waiters = g_array_new(false, false, sizeof(struct waiter));
    for (uint32_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        const struct node *node = waits_node(graph, i);
        if (!state->call || rank_state_has_failed(state))
            continue;
        struct waiter waiter = {.index = i,
                                .ring = MIN(distances[i], FARTHEST_RING),
                                .distance = distances[i],
                                .edge = node->edges->len ? waits_edge(node, 0) : NULL};
        waiter.path = waits_call(state, waiter.edge);
        waiter.mismatch = find_mismatch(graph, facts->mismatches, waiter.edge);
        waiter.is_usual =
            waiter.mismatch && rankset_contains(waiter.mismatch->usual_ranks, state->rank);
        g_array_append_val(waiters, waiter);
    }
    g_array_sort(waiters, compare_waiters);
    return waiters;
}

/* `added` keeps a large collective from being added once for each rank in it. */
static void add_targets(const struct facts *facts, const GArray *graph, uint32_t index,
                        GHashTable *added, struct wait_group *group)
{
    const struct node *node = waits_node(graph, index);
    for (guint e = 0; e < node->edges->len; e++) {
        uint32_t to = waits_edge(node, e)->to;
        if (!g_hash_table_add(added, GUINT_TO_POINTER(to + 1)))
            continue;
        enum node_kind kind = waits_node(graph, to)->kind;
        group->is_for_any |= kind == NODE_ANY_MEMBER;
        if (kind == NODE_RANK) {
            rankset_add(group->targets, facts->states[to].rank);
        } else if (kind == NODE_UNRECORDED) {
            rankset_add_all(group->targets, profile_missing_ranks(facts->job));
            rankset_add_all(group->targets, profile_damaged_ranks(facts->job));
        } else {
            add_targets(facts, graph, to, added, group);
        }
    }
}

static void add_pairs(const struct facts *facts, const struct waiter *waiter, GArray *pairs)
{
    const struct node *node = waits_node(facts->graph, waiter->index);
    for (guint e = 0; e < node->edges->len; e++)
        if (waits_node(facts->graph, waits_edge(node, e)->to)->kind != NODE_RANK)
            return;
    for (guint e = 0; !waiter->mismatch && e < node->edges->len; e++) {
        g_array_append_val(pairs, facts->states[waiter->index].rank);
        g_array_append_val(pairs, facts->states[waits_edge(node, e)->to].rank);
    }
}

static int32_t tag_of(const struct edge *edge)
{
    return edge->kind == EDGE_SEND ? edge->arguments->send_tag : edge->arguments->receive_tag;
}

static char *describe_call(const struct facts *facts, const struct waiter *waiters, size_t count)
{
    const struct edge *edge = waiters->edge;
    const char *function = words_callee(facts->job, waiters->path);
    GString *text = g_string_new(function);
    if (edge && edge->arguments->position) {
        g_autofree char *communicator =
            words_communicator(facts->job, members_view(&facts->states[waiters->index],
                                                        edge->arguments->communicator));
        if (edge->path != waiters->path)
            g_string_append_printf(text, " for %s", words_callee(facts->job, edge->path));
        g_string_append_printf(text, " #%" PRIu64 " on %s", edge->arguments->position,
                               communicator);
    } else if (edge && (edge->kind == EDGE_SEND || edge->kind == EDGE_RECEIVE)) {
        bool has_one_tag = true;
        bool has_one_size = edge->kind == EDGE_SEND;
        for (size_t i = 1; i < count; i++) {
            has_one_tag &= tag_of(waiters[i].edge) == tag_of(edge);
            has_one_size &= waiters[i].edge->arguments->bytes == edge->arguments->bytes;
        }
        g_autofree char *tag = has_one_tag ? words_tag(tag_of(edge)) : g_strdup("several tags");
        g_string_append_printf(text, " (%s, %s", edge->kind == EDGE_SEND ? "send" : "receive", tag);
        if (has_one_size)
            g_string_append_printf(text, ", %" PRIu64 " bytes", edge->arguments->bytes);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, false);
}

static void clear_group(void *element)
{
    struct wait_group *group = element;
    rankset_free(group->ranks);
    rankset_free(group->targets);
    g_free(group->call);
    g_clear_pointer(&group->pairs, g_array_unref);
}

static int compare_groups(const void *first, const void *second)
{
    const struct wait_group *a = first, *b = second;
    return compare_numbers(a->distance, b->distance);
}

/* No record says whom they wait for. A suspect that does not wait is the likeliest. */
static GArray *add_waits_outside_mpi(const struct facts *facts, const struct rank_state *suspect,
                                     GArray *groups)
{
    bool is_awaited = suspect && position_of(facts, suspect)->kind != POSITION_WAITING;
    for (guint i = 0; i < facts->positions->groups->len; i++) {
        const struct position_group *alike = position_group_at(facts, i);
        profile_path_id call = position_call(facts->job, alike->first->path);
        if (alike->first->kind != POSITION_WAITING || call == PROFILE_ROOT ||
            call == words_own_place(facts->job, call).path)
            continue;
        struct wait_group group = {.ranks = rankset_copy(alike->ranks),
                                   .targets = rankset_new(),
                                   .call = words_function(profile_path_at(facts->job, call)->frame),
                                   .path = call,
                                   .distance = is_awaited ? 1 : UINT32_MAX};
        if (is_awaited)
            rankset_add(group.targets, suspect->rank);
        g_array_append_val(groups, group);
    }
    return groups;
}

GArray *wait_groups_build(const struct facts *facts, const struct rank_state *suspect)
{
    const GArray *graph = facts->graph;
    GArray *groups = g_array_new(false, false, sizeof(struct wait_group));
    g_array_set_clear_func(groups, clear_group);
    if (facts->positions)
        return add_waits_outside_mpi(facts, suspect, groups);
    g_autoptr(GArray) list = list_waiters(facts, suspect);
    const struct waiter *waiters = (const struct waiter *)list->data;
    for (size_t first = 0, end = 0; first < list->len; first = end) {
        struct wait_group group = {.ranks = rankset_new(),
                                   .targets = rankset_new(),
                                   .path = waiters[first].path,
                                   .distance = UINT32_MAX,
                                   .pairs = g_array_new(false, false, sizeof(int32_t))};
        g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
        for (; end < list->len && compare_waiters(&waiters[first], &waiters[end]) == 0; end++) {
            rankset_add(group.ranks, facts->states[waiters[end].index].rank);
            add_targets(facts, graph, waiters[end].index, added, &group);
            add_pairs(facts, &waiters[end], group.pairs);
            group.distance = MIN(group.distance, waiters[end].distance);
        }
        add_other_side(&waiters[first], group.targets);
        group.call = describe_call(facts, &waiters[first], end - first);
        g_array_append_val(groups, group);
    }
    g_array_sort(groups, compare_groups);
    return groups;
}
