#include "graphs/render/selection.h"

#include "graphs/cstg/names.h"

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

static enum edge_interest judge(const cstg *graph, const struct chosen_edge *choice)
{
    const struct cstg_edge *edge = choice->edge;
    if (choice->odd)
        return EDGE_STRIKING;
    if (!graph->is_diff || edge->weight.total == 0)
        return EDGE_PLAIN;
    if (edge->weight.total == edge->polls.total)
        return EDGE_POLLING;
    /* By chance, one side has many light edges of samples that the other lacks. */
    bool is_one_sided = edge->first_weight == 0 || edge->second_weight == 0;
    return is_one_sided && !graph->metric.depends_on_timing ? EDGE_STRIKING : EDGE_CHANGED;
}

/* How much differs if anything does, and otherwise how much passes. */
static uint64_t size_of(const struct chosen_edge *choice)
{
    const struct cstg_edge *edge = choice->edge;
    return cstg_magnitude(edge->weight.total ? edge->weight.total : edge->first_weight);
}

/* Equals stay in the order of their names, since g_array_sort() is stable. */
static int best_first(const void *a, const void *b)
{
    const struct chosen_edge *left = a, *right = b;
    if (left->interest != right->interest)
        return (int)right->interest - (int)left->interest;
    return (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
}

static void clear_choice(void *choice)
{
    odd_ranks_free(((struct chosen_edge *)choice)->odd);
}

static struct chosen_edge *choice_at(const selection *chosen, guint index)
{
    return &g_array_index(chosen->edges, struct chosen_edge, index);
}

static void rank_edges(selection *chosen, const cstg *graph, struct surroundings *nodes)
{
    for (guint i = 0; i < graph->edges->len; i++) {
        const struct cstg_edge *edge = graph->edges->pdata[i];
        /* A stack that ends right below a start-up frame would vanish with that frame. */
        if (nodes[edge->caller->index].is_startup && nodes[edge->callee->index].calls)
            continue;
        struct chosen_edge choice = {.edge = edge, .odd = odd_ranks_find(graph, edge)};
        choice.interest = judge(graph, &choice);
        chosen->notable_count += choice.interest != EDGE_PLAIN;
        g_array_append_val(chosen->edges, choice);
    }
    g_array_sort(chosen->edges, best_first);
    for (guint i = chosen->edges->len; i-- > 0;) {
        struct chosen_edge *choice = choice_at(chosen, i);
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
    chosen->shown_notable_count += choice->interest != EDGE_PLAIN;
}

/* Shows an edge, then follows the best edges inwards and outwards until they meet the picture. No
 * walk takes more than a third of it, so that one deep stack leaves room for others. */
static void show_path(selection *chosen, const cstg *graph, const struct surroundings *nodes,
                      struct chosen_edge *choice, size_t most_edges)
{
    show(chosen, choice);
    struct chosen_edge *next = nodes[choice->edge->callee->index].best_out;
    size_t limit = MIN(most_edges, chosen->shown_count + most_edges / 3);
    for (; next && !next->is_shown && chosen->shown_count < limit;
         next = nodes[next->edge->callee->index].best_out) {
        if (graph->is_diff && next->interest == EDGE_PLAIN)
            break;
        show(chosen, next);
    }
    next = nodes[choice->edge->caller->index].best_in;
    limit = MIN(most_edges, chosen->shown_count + most_edges / 3);
    for (; next && !next->is_shown && chosen->shown_count < limit;
         next = nodes[next->edge->caller->index].best_in)
        show(chosen, next);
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
    g_array_set_clear_func(chosen->edges, clear_choice);
    chosen->shows_node = g_new0(bool, graph->nodes->len + 1);
    g_autofree struct surroundings *nodes = survey(graph);
    rank_edges(chosen, graph, nodes);

    bool all_fit = chosen->edges->len <= most_edges;
    bool only_changes = graph->is_diff && chosen->notable_count > 0;
    for (guint i = 0; i < chosen->edges->len && chosen->shown_count < most_edges; i++) {
        struct chosen_edge *choice = choice_at(chosen, i);
        if (all_fit)
            show(chosen, choice);
        else if (!choice->is_shown && (!only_changes || choice->interest != EDGE_PLAIN))
            show_path(chosen, graph, nodes, choice, most_edges);
    }
    show_lone_nodes(chosen, graph, nodes, most_edges - chosen->shown_count);
    return chosen;
}

void selection_free(selection *chosen)
{
    if (!chosen)
        return;
    g_array_unref(chosen->edges);
    g_free(chosen->shows_node);
    g_free(chosen);
}
