#include <inttypes.h>

#include "graphs/analysis/functions/flow.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/base/error.h"
#include "graphs/base/outputs.h"
#include "graphs/render/dot.h"
#include "graphs/symbols/demangle.h"

struct node {
    size_t number;
    uint64_t address;   /* 0 in another binary, */
    const char *symbol; /* where it has this */
    const struct function_row *row;
    GArray *counts;           /* of the row's instructions */
    struct node *whole;       /* of which this is the cold part */
    function_counts *callees; /* that its code names, by struct node */
    bool is_shown;
};

struct graph {
    const machine_code *code;
    const char *module;
    GPtrArray *nodes;
    GHashTable *by_address, *by_symbol;
};

static struct node *node_of(struct graph *graph, uint64_t address, const char *symbol)
{
    GHashTable *known = symbol ? graph->by_symbol : graph->by_address;
    void *key = symbol ? (void *)symbol : KEY(address);
    struct node *node = g_hash_table_lookup(known, key);
    if (!node) {
        node = g_new(struct node, 1);
        *node = (struct node){.number = graph->nodes->len, .address = address, .symbol = symbol};
        g_ptr_array_add(graph->nodes, node);
        g_hash_table_insert(known, key, node);
    }
    return node;
}

static void free_node(void *data)
{
    struct node *node = data;
    g_clear_pointer(&node->counts, g_array_unref);
    g_clear_pointer(&node->callees, g_hash_table_unref);
    g_free(node);
}

/* A function's code as it ran shows the parts that no symbol ties to it. */
static void claim_parts(struct graph *graph, struct node *node)
{
    for (guint i = 0; i < node->row->code->len; i++) {
        const struct record_fact *fact = node->row->code->pdata[i];
        uint64_t start =
            fact->kind == RECORD_FACT_CODE ? machine_code_function(graph->code, fact->start) : 0;
        struct node *part = start ? node_of(graph, start, NULL) : node;
        if (!part->row)
            part->whole = node;
    }
}

static struct node *whole_of(struct node *part)
{
    return part->whole ? part->whole : part;
}

static void find_callee(struct graph *graph, struct node *caller, const struct step *step)
{
    const char *symbol;
    uint64_t target = machine_code_resolve(graph->code, step, &symbol);
    bool is_jump = step->kind != STEP_CALL;
    if (!symbol && (!target || (is_jump && machine_code_function(graph->code, target) != target)))
        return;
    struct node *callee = whole_of(node_of(graph, target, symbol));
    if (!is_jump || callee != caller)
        function_count_add(&caller->callees, callee,
                           caller->row ? flow_count(caller->counts, step->address) : 0);
}

/* A function starts an OpenMP region by handing the address of its body to the runtime. */
static void find_body(struct graph *graph, struct node *caller, uint64_t address)
{
    if (machine_code_function(graph->code, address) != address)
        return;
    g_autoptr(GArray) places = machine_code_describe(graph->code, address);
    if (places->len &&
        g_str_has_suffix(g_array_index(places, struct source_place, 0).function, OPENMP_SUFFIX))
        function_count_add(&caller->callees, node_of(graph, address, NULL), 0);
}

/* Makes a node for each function, with the calls in its code. */
static void sweep(struct graph *graph)
{
    struct step step;
    for (uint64_t at = 1; (at = machine_code_seek(graph->code, at));) {
        uint64_t start = machine_code_function(graph->code, at);
        if (!start) {
            at++;
            continue;
        }
        if (!machine_code_decode(graph->code, at, &step, NULL))
            return;
        struct node *node = whole_of(node_of(graph, start, NULL));
        if (step.target || step.slot)
            find_callee(graph, node, &step);
        if (step.constant)
            find_body(graph, node, step.constant);
        at = step.next;
    }
}

static int by_number(const void *a, const void *b)
{
    const struct node *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

static void write_node(const struct graph *graph, const struct node *node, dot_writer *dot)
{
    g_autoptr(GArray) places = machine_code_describe(graph->code, node->address);
    g_autofree char *name = node->symbol ? demangle(node->symbol)
                            : places->len
                                ? g_strdup(g_array_index(places, struct source_place, 0).function)
                                : g_strdup_printf("%s+0x%" PRIx64, graph->module, node->address);
    dot_node(dot, "f%zu", node->number);
    dot_label(dot, DOT_PLAIN);
    dot_text(dot, name, LONGEST_LABEL);
    if (node->symbol) {
        dot_set(dot, "shape=ellipse");
    } else if (node->row) {
        dot_markup(dot, "\\ncalls: %" PRIu64, node->row->alone.work.calls);
        dot_set(dot, "calls=%" PRIu64, node->row->alone.work.calls);
    } else {
        dot_markup(dot, "\\nnever called");
        dot_set(dot, "calls=0, style=dashed, fontcolor=gray40");
    }
}

static void write_edge(const struct node *from, struct node *to, uint64_t count, const char *style,
                       GPtrArray *shown, dot_writer *dot)
{
    dot_node(dot, "f%zu", from->number);
    dot_to(dot, "f%zu", to->number);
    dot_set(dot, "label=%" PRIu64 ", style=%s", count, style);
    if (!to->is_shown)
        g_ptr_array_add(shown, to);
    to->is_shown = true;
}

static void write_edges(const struct graph *graph, const struct node *node, GPtrArray *shown,
                        dot_writer *dot)
{
    function_counts *made = node->row ? node->row->callees : NULL;
    g_autoptr(GArray) named = function_counts_list(node->callees, by_number);
    for (guint i = 0; i < named->len; i++) {
        const struct function_count *call = &g_array_index(named, struct function_count, i);
        struct node *callee = (struct node *)call->thing;
        uint64_t count = callee->symbol ? call->count : function_count_of(made, callee->row);
        write_edge(node, callee, count, count ? "solid" : "dashed", shown, dot);
    }
    g_autoptr(GArray) seen = function_counts_list(made, function_row_order);
    for (guint i = 0; i < seen->len; i++) {
        const struct function_count *call = &g_array_index(seen, struct function_count, i);
        const struct function_row *row = call->thing;
        struct node *callee = g_hash_table_lookup(graph->by_address, KEY(row->entry));
        if (callee && callee->row == row &&
            !(node->callees && g_hash_table_contains(node->callees, callee)))
            write_edge(node, callee, call->count, "dotted", shown, dot);
    }
}

/* `start` is NULL for all functions. */
static char *write_graph(const struct graph *graph, const struct node *start)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++) {
        struct node *node = graph->nodes->pdata[i];
        node->is_shown = start ? node == start : !node->whole;
        if (node->is_shown)
            g_ptr_array_add(shown, node);
    }
    dot_writer *dot = dot_new("calls", DOT_COMMAS, NULL);
    dot_defaults(dot, "graph", "rankdir=LR");
    dot_defaults(dot, "node", "shape=box");
    for (guint i = 0; i < shown->len; i++) {
        write_node(graph, shown->pdata[i], dot);
        write_edges(graph, shown->pdata[i], shown, dot);
    }
    return dot_finish(dot);
}

/* Other threads start in the C library. */
static const struct function_row *find_program(const function_table *table, GError **error)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const struct function_row *row = table->rows->pdata[i];
        if (!row->callers && !frame_is_system(row->frame))
            return row;
    }
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                "%s: the program itself never started; name a function with --function",
                profile_folder(table->job));
    return NULL;
}

gboolean call_graph_write(const profile *job, const char *function, const char *path,
                          GError **error)
{
    g_autoptr(function_table) table = function_table_require(job, NULL, error);
    if (!table)
        return FALSE;
    const struct function_row *start =
        function ? function_table_find(table, function, error) : find_program(table, error);
    const machine_code *code = start ? function_code(table, start, error) : NULL;
    if (!code)
        return FALSE;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(free_node);
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    struct graph graph = {code, start->frame->module, nodes, by_address, by_symbol};
    for (guint i = 0; i < table->rows->len; i++) {
        const struct function_row *row = table->rows->pdata[i];
        if (g_strcmp0(row->module_path, start->module_path) != 0)
            continue;
        struct node *node = node_of(&graph, row->entry, NULL);
        node->row = row;
        node->counts = flow_counts(row);
    }
    for (guint i = 0, count = nodes->len; i < count; i++)
        claim_parts(&graph, nodes->pdata[i]);
    sweep(&graph);
    g_autofree char *dot =
        write_graph(&graph, function ? node_of(&graph, start->entry, NULL) : NULL);
    return output_write(path, dot, strlen(dot), error);
}
