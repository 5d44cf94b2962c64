#include <inttypes.h>

#include "graphs/analysis/functions/flow.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/base/error.h"
#include "graphs/base/outputs.h"
#include "graphs/render/dot.h"
#include "graphs/symbols/demangle.h"

enum { MOST_LINES = 40 };

struct graph {
    const struct function_row *row;
    const machine_code *code;
    GArray *steps;
    GHashTable *known;         /* the steps' addresses */
    GHashTable *starts;        /* of blocks */
    GHashTable *exits;         /* a step's address -> the function_counts of where it led */
    function_counts *arrivals; /* by address, along arcs */
    dot_writer *dot;
};

static const struct counted_step *step_at(const struct graph *graph, guint index)
{
    return &g_array_index(graph->steps, struct counted_step, index);
}

static void add_exit(struct graph *graph, uint64_t from, uint64_t to, uint64_t count)
{
    if (!g_hash_table_contains(graph->known, KEY(to)))
        return;
    function_counts *exits = g_hash_table_lookup(graph->exits, KEY(from));
    bool is_new = !exits;
    function_count_add(&exits, KEY(to), count);
    if (is_new)
        g_hash_table_insert(graph->exits, KEY(from), exits);
}

static void take_arcs(struct graph *graph)
{
    for (guint i = 0; i < graph->steps->len; i++)
        g_hash_table_add(graph->known, KEY(step_at(graph, i)->step.address));
    for (guint i = 0; i < graph->row->code->len; i++) {
        const struct record_fact *arc = graph->row->code->pdata[i];
        if (arc->kind != RECORD_FACT_ARC)
            continue;
        function_count_add(&graph->arrivals, KEY(arc->start), arc->count);
        add_exit(graph, arc->from, arc->start, arc->count);
        struct step from;
        if (!machine_code_decode(graph->code, arc->from, &from, NULL) || from.next != arc->start) {
            g_hash_table_add(graph->starts, KEY(arc->start));
            if (g_hash_table_contains(graph->known, KEY(arc->from)))
                g_hash_table_add(graph->starts, KEY(from.next));
        }
    }
}

/* What reached an instruction along no arc came straight from the one before it. */
static void add_other_exits(struct graph *graph)
{
    for (guint i = 0; i < graph->steps->len; i++) {
        const struct counted_step *each = step_at(graph, i);
        const struct step *step = &each->step;
        bool is_followed = i + 1 < graph->steps->len && each[1].step.address == step->next;
        if (step->target && step->kind != STEP_CALL) {
            add_exit(graph, step->address, step->target, 0);
            g_hash_table_add(graph->starts, KEY(step->target));
        }
        if (is_followed && step_falls_through(step)) {
            uint64_t arrivals = function_count_of(graph->arrivals, KEY(step->next));
            add_exit(graph, step->address, step->next,
                     each[1].count - MIN(arrivals, each[1].count));
        }
        if (i + 1 < graph->steps->len &&
            (!is_followed || step->kind >= STEP_JUMP || each[1].count != each->count))
            g_hash_table_add(graph->starts, KEY(each[1].step.address));
    }
}

static void append_callee(const struct graph *graph, const struct step *step, GString *line)
{
    const char *symbol;
    uint64_t target = machine_code_resolve(graph->code, step, &symbol);
    if (symbol) {
        g_autofree char *name = demangle(symbol);
        g_string_append_printf(line, " <%s>", name);
    } else if (target &&
               (step->kind == STEP_CALL || !g_hash_table_contains(graph->known, KEY(target)))) {
        g_autoptr(GArray) places = machine_code_describe(graph->code, target);
        if (places->len)
            g_string_append_printf(line, " <%s>",
                                   g_array_index(places, struct source_place, 0).function);
    }
}

static void write_line(const struct graph *graph, const char *text)
{
    dot_text(graph->dot, text, LONGEST_LABEL);
    dot_markup(graph->dot, "\\l");
}

static void write_title(const struct graph *graph, const struct counted_step *first)
{
    g_autoptr(GArray) places = machine_code_describe(graph->code, first->step.address);
    const struct source_place *place =
        places->len ? &g_array_index(places, struct source_place, 0) : NULL;
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "0x%" PRIx64, first->step.address);
    if (place && place->file_path) {
        g_autofree char *file = g_path_get_basename(place->file_path);
        g_string_append_printf(title, ", %s:%u", file, place->line);
    }
    if (first->count)
        g_string_append_printf(title, ", runs: %" PRIu64, first->count);
    else
        g_string_append(title, ", never ran");
    write_line(graph, title->str);
}

static int by_value(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void write_block(const struct graph *graph, const struct counted_step *first, size_t count)
{
    uint64_t start = first->step.address;
    dot_node(graph->dot, "0x%" PRIx64, start);
    dot_set(graph->dot, "runs=%" PRIu64 "%s%s", first->count,
            first->count ? "" : ", style=dashed, fontcolor=gray40",
            start == graph->row->entry ? ", peripheries=2" : "");
    dot_label(graph->dot, DOT_PLAIN);
    write_title(graph, first);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) line = g_string_new("  ");
        struct step step;
        if (i + 1 == MOST_LINES && count > MOST_LINES) {
            g_string_append_printf(line, "... %zu more", count - MOST_LINES);
            i = count - 2;
        } else if (machine_code_decode(graph->code, first[i].step.address, &step, line)) {
            append_callee(graph, &step, line);
        }
        write_line(graph, line->str);
    }
    g_autoptr(GArray) exits = function_counts_list(
        g_hash_table_lookup(graph->exits, KEY(first[count - 1].step.address)), by_value);
    for (guint i = 0; i < exits->len; i++) {
        const struct function_count *way = &g_array_index(exits, struct function_count, i);
        dot_node(graph->dot, "0x%" PRIx64, start);
        dot_to(graph->dot, "0x%zx", GPOINTER_TO_SIZE(way->thing));
        dot_set(graph->dot, "label=%" PRIu64 "%s", way->count, way->count ? "" : ", style=dashed");
    }
}

static void write_graph(struct graph *graph)
{
    take_arcs(graph);
    add_other_exits(graph);
    dot_defaults(graph->dot, "graph", "labelloc=t");
    dot_label(graph->dot, DOT_PLAIN);
    dot_text(graph->dot, graph->row->frame->routine, LONGEST_LABEL);
    dot_defaults(graph->dot, "node", "shape=box, fontname=monospace");
    for (guint first = 0, end = 1; first < graph->steps->len; first = end++) {
        while (end < graph->steps->len &&
               !g_hash_table_contains(graph->starts, KEY(step_at(graph, end)->step.address)))
            end++;
        write_block(graph, step_at(graph, first), end - first);
    }
}

gboolean flow_graph_write(const profile *job, const char *function, const char *path,
                          GError **error)
{
    if (!function)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "cfg needs --function NAME");
    g_autoptr(function_table) table = function_table_require(job, NULL, error);
    const struct function_row *row = table ? function_table_find(table, function, error) : NULL;
    const machine_code *code = row ? function_code(table, row, error) : NULL;
    if (!code)
        return FALSE;
    g_autoptr(GArray) steps = flow_steps(row, code);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) arrivals = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) exits =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    dot_writer *dot = dot_new("flow", DOT_COMMAS, NULL);
    write_graph(&(struct graph){row, code, steps, known, starts, exits, arrivals, dot});
    g_autofree char *text = dot_finish(dot);
    return output_write(path, text, strlen(text), error);
}
