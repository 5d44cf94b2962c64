#include "graphs/render/selection.h"

#include "graphs/cstg/names.h"
#include "graphs/cstg/noise.h"

#include <string.h>

/* What the choice needs to know of a node. */
struct surroundings {
    bool has_edge;
    bool calls;
    bool is_startup;
    bool has_startup_caller;
    bool has_other_caller;
    struct chosen_edge *best_in; /* never a call of itself */
    struct chosen_edge *best_out;
};

static struct surroundings *survey(const cstg *graph)
{
    struct surroundings *nodes = g_new0(struct surroundings, graph->nodes->len + 1);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        nodes[i].is_startup = node->startup || node_name_is_startup(node->name);
    }
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        struct surroundings *caller = &nodes[edge->caller->index];
        struct surroundings *callee = &nodes[edge->callee->index];
        caller->has_edge = callee->has_edge = caller->calls = true;
        callee->has_startup_caller |= caller->is_startup;
        callee->has_other_caller |= !caller->is_startup;
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const struct cstg_node *node = graph->nodes->pdata[i];
        /* In a text collection, the C library's last step to main has no symbol. */
        nodes[i].is_startup |= nodes[i].has_startup_caller && g_str_has_prefix(node->name, "()+");
        /* The program may have a clone() of its own. */
        nodes[i].is_startup &= node->startup || !nodes[i].has_other_caller;
    }
    return nodes;
}

static enum edge_interest judge(const cstg *graph, const struct cstg_edge *edge)
{
    if (!graph->is_diff || noise_explains(&graph->metric, edge->first_weight, edge->second_weight))
        return EDGE_PLAIN;
    bool only_polls = !graph->metric.depends_on_timing && edge->weight.total == edge->waiting.total;
    return only_polls ? EDGE_POLLING : EDGE_CHANGED;
}

static uint64_t change_of(const struct chosen_edge *choice)
{
    return cstg_magnitude(choice->edge->weight.total);
}

/* Whether the edge has at least that part of the other's change, in the same direction. */
static bool carries(const struct chosen_edge *choice, const struct chosen_edge *other,
                    unsigned part)
{
    return (choice->edge->weight.total > 0) == (other->edge->weight.total > 0) &&
           change_of(choice) >= MAX(change_of(other) / part, 1);
}

/* A heavy edge has more noise than its callees, which would hide the way to a change in those. */
static void judge_ways(const selection *chosen, const cstg *graph)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autofree GSList **doubtful = g_new0(GSList *, graph->nodes->len + 1); /* by callee */
    for (guint i = 0; i < chosen->edges->len; i++) {
        struct chosen_edge *choice = selection_edge(chosen, i);
        GSList **list = &doubtful[choice->edge->callee->index];
        if (choice->interest == EDGE_CHANGED)
            g_ptr_array_add(changed, choice);
        else if (choice->interest == EDGE_PLAIN && change_of(choice))
            *list = g_slist_prepend(*list, choice);
    }
    while (changed->len) {
        const struct chosen_edge *next = g_ptr_array_remove_index(changed, changed->len - 1);
        for (GSList *each = doubtful[next->edge->caller->index]; each; each = each->next) {
            struct chosen_edge *way = each->data;
            if (way->interest == EDGE_PLAIN && carries(way, next, 2) && carries(next, way, 2)) {
                way->interest = EDGE_CHANGED;
                g_ptr_array_add(changed, way);
            }
        }
    }
    for (guint i = 0; i < graph->nodes->len; i++)
        g_slist_free(doubtful[i]);
}

static bool is_notable(const struct chosen_edge *choice)
{
    return choice->odd || choice->interest != EDGE_PLAIN;
}

/* Worth showing however light it is. By chance, one side has many light edges of samples that the
 * other lacks. */
static bool is_striking(const cstg *graph, const struct chosen_edge *choice)
{
    bool is_one_sided = choice->edge->first_weight == 0 || choice->edge->second_weight == 0;
    return choice->odd ||
           (choice->interest == EDGE_CHANGED && is_one_sided && !graph->metric.depends_on_timing);
}

/* How much differs if anything does, and otherwise how much passes. */
static uint64_t size_of(const cstg *graph, const struct chosen_edge *choice)
{
    if (graph->is_diff && choice->interest == EDGE_PLAIN)
        return cstg_magnitude(MAX(choice->edge->first_weight, choice->edge->second_weight));
    return change_of(choice);
}

/* Equals stay in the order of their names, since GLib's sort is stable. */
static int best_first(const void *a, const void *b, void *graph)
{
    const struct chosen_edge *left = a, *right = b;
    if (left->interest != right->interest)
        return (int)right->interest - (int)left->interest;
    if (left->interest == EDGE_PLAIN && !left->odd != !right->odd)
        return left->odd ? -1 : 1;
    uint64_t sizes[] = {size_of(graph, left), size_of(graph, right)};
    return (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

static void rank_edges(selection *chosen, const cstg *graph, struct surroundings *nodes)
{
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        /* A stack that ends right below a start-up frame would vanish with that frame. */
        if (nodes[edge->caller->index].is_startup && nodes[edge->callee->index].calls)
            continue;
        struct chosen_edge choice = {edge, chosen->odd->pdata[i], judge(graph, edge), false};
        g_array_append_val(chosen->edges, choice);
    }
    if (graph->is_diff)
        judge_ways(chosen, graph);
    g_array_sort_with_data(chosen->edges, best_first, (void *)graph);
    for (guint i = chosen->edges->len; i-- > 0;) {
        struct chosen_edge *choice = selection_edge(chosen, i);
        chosen->notable_count += is_notable(choice);
        if (choice->edge->caller != choice->edge->callee) {
            nodes[choice->edge->caller->index].best_out = choice;
            nodes[choice->edge->callee->index].best_in = choice;
        }
    }
}

static void show(selection *chosen, struct chosen_edge *choice)
{
    choice->is_shown = true;
    chosen->shows_node[choice->edge->caller->index] = true;
    chosen->shows_node[choice->edge->callee->index] = true;
    chosen->shown_count++;
    chosen->shown_notable_count += is_notable(choice);
}

/* How many edges lead to this one from the picture so far, or from an outermost frame. */
static size_t measure_way(const struct surroundings *nodes, const struct chosen_edge *choice,
                          size_t most)
{
    size_t length = 0;
    while (length < most && (choice = nodes[choice->edge->caller->index].best_in) &&
           !choice->is_shown)
        length++;
    return length;
}

/* Whether a walk that began at `start` goes on to a callee. Counts lead to their MPI call. */
static bool is_worth_following(const cstg *graph, const struct chosen_edge *start,
                               const struct chosen_edge *next)
{
    bool is_heavy = change_of(next) >= change_of(start) / 8;
    return graph->is_diff ? is_heavy && is_notable(next)
                          : is_heavy || !graph->metric.depends_on_timing;
}

/* Shows an edge, if there is room for the way to it, and then follows the best edges inwards. No
 * walk takes more than a third of the picture, so that one deep stack leaves room for others. */
static void show_path(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                      struct chosen_edge *choice, size_t most_edges)
{
    size_t way = measure_way(nodes, choice, most_edges / 3);
    if (chosen->shown_count + way >= most_edges)
        return;
    struct chosen_edge *next = choice;
    for (size_t i = 0; i <= way && !next->is_shown; i++) {
        show(chosen, next);
        next = nodes[next->edge->caller->index].best_in;
    }
    size_t limit = MIN(most_edges, chosen->shown_count + most_edges / 3);
    for (next = nodes[choice->edge->callee->index].best_out;
         next && !next->is_shown && chosen->shown_count < limit &&
         is_worth_following(graph, choice, next);
         next = nodes[next->edge->callee->index].best_out)
        show(chosen, next);
}

/* Goes on, the best first, until the picture has `enough` edges or more. */
static void show_best(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                      bool only_striking, size_t enough, size_t most_edges)
{
    bool only_changes = graph->is_diff && chosen->notable_count > 0;
    for (guint i = 0; i < chosen->edges->len && chosen->shown_count < enough; i++) {
        struct chosen_edge *choice = selection_edge(chosen, i);
        if (!choice->is_shown &&
            (only_striking ? is_striking(graph, choice) : !only_changes || is_notable(choice)))
            show_path(chosen, graph, nodes, choice, most_edges);
    }
}

/* Returns the number of edges that are drawn. */
static size_t fold_chains(selection *chosen, const cstg *graph)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < chosen->edges->len; i++)
        if (selection_edge(chosen, i)->is_shown)
            g_ptr_array_add(shown, (void *)selection_edge(chosen, i)->edge);
    g_free(chosen->chains);
    chosen->chains = chains_find(graph, shown);
    size_t drawn = 0;
    for (guint i = 0; i < shown->len; i++)
        drawn += !chains_hide(chosen->chains, shown->pdata[i]);
    return drawn;
}

/* Chooses afresh. Returns the number of edges that are drawn. */
static size_t choose(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                     size_t most_edges, bool takes_all)
{
    memset(chosen->shows_node, 0, graph->nodes->len * sizeof *chosen->shows_node);
    chosen->shown_count = chosen->shown_notable_count = 0;
    for (guint i = 0; i < chosen->edges->len; i++) {
        selection_edge(chosen, i)->is_shown = false;
        if (takes_all)
            show(chosen, selection_edge(chosen, i));
    }
    /* Light edges that strike get no more than the last quarter of the picture. */
    show_best(chosen, graph, nodes, false, most_edges - most_edges / 4, most_edges);
    show_best(chosen, graph, nodes, true, most_edges, most_edges);
    show_best(chosen, graph, nodes, false, most_edges, most_edges);
    return fold_chains(chosen, graph);
}

/* Spends the room that folded chains leave. One more edge may unfold a chain, so it goes by trial.
 */
static size_t choose_to_fit(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                            size_t most_edges)
{
    /* Stray samples would fill the picture of a diff, unless it is small. */
    bool has_strays = graph->is_diff && graph->metric.depends_on_timing;
    if (chosen->edges->len <= (has_strays ? most_edges / 4 : most_edges))
        return choose(chosen, graph, nodes, most_edges, true);
    size_t fitting = most_edges, step = most_edges / 2;
    for (; step > 0; step /= 2)
        if (choose(chosen, graph, nodes, fitting + step, false) <= most_edges)
            fitting += step;
    return choose(chosen, graph, nodes, fitting, false);
}

static void show_lone_nodes(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                            size_t room)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        if (nodes[i].has_edge)
            continue;
        chosen->shows_node[i] = room > 0;
        if (room > 0)
            room--;
        else
            chosen->omitted_lone_nodes++;
    }
}

selection *selection_new(const cstg *graph, size_t most_edges)
{
    selection *chosen = g_new0(selection, 1);
    chosen->edges = g_array_new(FALSE, FALSE, sizeof(struct chosen_edge));
    chosen->shows_node = g_new0(bool, graph->nodes->len + 1);
    chosen->odd = odd_ranks_find(graph);
    g_autofree struct surroundings *nodes = survey(graph);
    rank_edges(chosen, graph, nodes);
    size_t drawn = choose_to_fit(chosen, graph, nodes, most_edges);
    show_lone_nodes(chosen, graph, nodes, most_edges - drawn);
    return chosen;
}

void selection_free(selection *chosen)
{
    if (!chosen)
        return;
    g_array_unref(chosen->edges);
    g_ptr_array_unref(chosen->odd);
    g_free(chosen->chains);
    g_free(chosen->shows_node);
    g_free(chosen);
}
