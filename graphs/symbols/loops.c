/* Not every backward branch closes a loop: compilers put rare blocks last, and jump back from them.
 * So a loop is an edge to an instruction that a depth-first search is still within, its header,
 * with all that leads from the header to that edge. */
#include "graphs/symbols/loops.h"

#include "graphs/symbols/spans.h"

enum { MOST_STEPS = 1 << 20 };

struct loop_finder {
    machine_code *code;
    GHashTable *functions; /* a start -> spans, whose values are branches */
};

struct node {
    struct step step;
    GSList *successors, *predecessors;
    GSList *unsearched;       /* of the successors */
    guint reached, left;      /* when the search did so, from 1 */
    struct node *header;      /* of its innermost loop */
    struct node *last_header; /* of the loop that it was last found in */
    struct node *branch;      /* of the loop that it heads */
};

static GArray *decode_function(const machine_code *code, uint64_t start)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(struct node));
    struct node node = {0};
    bool is_reached = true;
    for (uint64_t at = start; nodes->len < MOST_STEPS && machine_code_function(code, at) == start &&
                              machine_code_decode(code, at, &node.step, NULL);
         at = node.step.next) {
        if (node.step.kind == STEP_PADDING && !is_reached)
            continue;
        is_reached = step_falls_through(&node.step);
        g_array_append_val(nodes, node);
    }
    return nodes;
}

static void add_edge(struct node *from, struct node *to)
{
    if (!from || !to)
        return;
    from->unsearched = from->successors = g_slist_prepend(from->successors, to);
    to->predecessors = g_slist_prepend(to->predecessors, from);
}

static void add_edges(struct node *first, struct node *end)
{
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    for (struct node *node = first; node < end; node++)
        g_hash_table_insert(by_address, KEY(node->step.address), node);
    for (struct node *node = first; node < end; node++) {
        if (step_falls_through(&node->step) && node + 1 < end)
            add_edge(node, node + 1);
        if (node->step.kind == STEP_JUMP || node->step.kind == STEP_BRANCH)
            add_edge(node, g_hash_table_lookup(by_address, KEY(node->step.target)));
    }
    /* Code that nothing leads to is taken for a case of the switch before it. */
    for (struct node *node = first, *jump = NULL; node < end; node++) {
        if (!node->predecessors)
            add_edge(jump, node);
        if (node->step.kind == STEP_JUMP && !node->step.target && !node->step.slot)
            jump = node;
    }
}

/* The nodes in the order in which they are reached. */
static GPtrArray *search(struct node *entry)
{
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    guint clock = 0;
    for (g_ptr_array_add(stack, entry); stack->len;) {
        struct node *node = stack->pdata[stack->len - 1];
        if (!node->reached) {
            node->reached = ++clock;
            g_ptr_array_add(order, node);
        }
        if (!node->unsearched) {
            node->left = ++clock;
            g_ptr_array_remove_index(stack, stack->len - 1);
            continue;
        }
        struct node *next = node->unsearched->data;
        node->unsearched = node->unsearched->next;
        if (!next->reached)
            g_ptr_array_add(stack, next);
    }
    return order;
}

/* Empty if the node heads no loop. */
static void find_body(struct node *header, GPtrArray *body)
{
    g_ptr_array_set_size(body, 0);
    for (guint i = 0; i <= body->len; i++) {
        const struct node *node = i ? body->pdata[i - 1] : header;
        for (const GSList *each = node->predecessors; each; each = each->next) {
            struct node *before = each->data;
            if (before->reached >= header->reached && before->left <= header->left &&
                before->last_header != header) {
                before->last_header = header;
                g_ptr_array_add(body, before);
            }
        }
    }
}

/* A loop's own test leaves it, and unlike a `break` it mostly jumps back. */
static uint64_t merit_as_branch(const struct node *node, const struct node *header)
{
    bool leaves = false;
    for (const GSList *each = node->successors; each; each = each->next)
        leaves |= ((const struct node *)each->data)->last_header != header;
    bool jumps_back = node->step.kind != STEP_CALL && node->step.target &&
                      node->step.target <= node->step.address;
    return (uint64_t)(2 * leaves + jumps_back) << 32 | node->reached;
}

static void claim_body(struct node *header, const GPtrArray *body)
{
    for (guint i = 0; i < body->len; i++) {
        struct node *node = body->pdata[i];
        if (node->header)
            continue;
        node->header = header;
        if (!header->branch ||
            merit_as_branch(node, header) > merit_as_branch(header->branch, header))
            header->branch = node;
    }
}

static spans *find_loops(const machine_code *code, uint64_t start)
{
    spans *loops = spans_new();
    g_autoptr(GArray) nodes = decode_function(code, start);
    if (nodes->len == 0)
        return loops;
    struct node *first = &g_array_index(nodes, struct node, 0), *end = first + nodes->len;
    add_edges(first, end);
    g_autoptr(GPtrArray) order = search(first), body = g_ptr_array_new();
    /* An inner loop's header is reached after the outer one's. */
    for (guint i = order->len; i-- > 0;) {
        find_body(order->pdata[i], body);
        claim_body(order->pdata[i], body);
    }
    for (struct node *node = first; node < end; node++) {
        if (node->header)
            spans_add(loops, node->step.address, node->step.next, 0,
                      node->header->branch->step.address);
        g_slist_free(node->successors);
        g_slist_free(node->predecessors);
    }
    return loops;
}

loop_finder *loop_finder_new(machine_code *code)
{
    loop_finder *finder = g_new(loop_finder, 1);
    *finder =
        (loop_finder){code, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)spans_free)};
    return finder;
}

void loop_finder_free(loop_finder *finder)
{
    if (!finder)
        return;
    machine_code_free(finder->code);
    g_hash_table_unref(finder->functions);
    g_free(finder);
}

uint64_t loop_finder_branch(loop_finder *finder, uint64_t address)
{
    uint64_t start = machine_code_function(finder->code, address), branch;
    if (!start)
        return 0;
    spans *loops = g_hash_table_lookup(finder->functions, KEY(start));
    if (!loops)
        g_hash_table_insert(finder->functions, KEY(start), loops = find_loops(finder->code, start));
    return spans_find(loops, address, &branch) ? branch : 0;
}
