#include "graphs/analysis/functions/partitions.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/analysis/usage.h"

enum { MOST_DETAILED = 60, MOST_NEIGHBOURS = 40, MOST_LINES = 600, MOST_PARTITIONS = 30 };

static json_t *detail_json(const function_table *table, const struct function_row *row,
                           bool with_source)
{
    json_t *detail = function_json(table, row), *lines = json_object_get(detail, "source");
    render_json_limit(detail, "callers", MOST_NEIGHBOURS);
    render_json_limit(detail, "callees", MOST_NEIGHBOURS);
    render_json_limit(detail, "source", MOST_LINES);
    for (size_t i = 0; !with_source && i < json_array_size(lines); i++)
        json_object_del(json_array_get(lines, i), "text");
    return detail;
}

/* The busiest alone, and the busiest with their callees. */
static json_t *details_json(const function_table *table, bool with_source)
{
    g_autoptr(GPtrArray) with_callees = function_table_with_callees(table);
    const GPtrArray *orders[] = {table->rows, with_callees};
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    json_t *details = json_array();
    for (size_t o = 0; o < G_N_ELEMENTS(orders); o++)
        for (guint i = 0; i < MIN(orders[o]->len, MOST_DETAILED); i++)
            if (g_hash_table_add(taken, orders[o]->pdata[i]))
                json_array_append_new(details,
                                      detail_json(table, orders[o]->pdata[i], with_source));
    return details;
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    const function_table *table = result;
    static const uint64_t budgets[] = {32 << 10, 256 << 10, 2 << 20, 16 << 20};
    functions_add_json(data->report, found, result);
    render_json_limit(json_object_get(data->report, "functions"), "table", PAGE_MOST_ROWS);
    json_t *by_budget = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        g_autoptr(GPtrArray) fitting = partitions_find(table, budgets[i]);
        json_t *told = partitions_json(table, fitting, budgets[i]);
        render_json_limit(told, "partitions", MOST_PARTITIONS);
        json_array_append_new(by_budget, told);
    }
    render_json_put(data->run, "functions",
                    json_pack("{so so}", "details", details_json(table, data->with_source),
                              "partitions", by_budget));
}

static void *compute(const report *found)
{
    return function_table_new(found->job, found->shown);
}

static const struct export_format exports[] = {
    {"callgraph", "The static call graph as DOT, with what was never called", call_graph_write,
     true},
    {"cfg", "A function's control-flow graph as DOT", flow_graph_write, true},
    {0},
};

const struct analysis functions_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)function_table_free,
    .text = functions_write,
    .json = functions_add_json,
    .page_data = add_page_data,
    .compare = functions_compare,
    .compare_free = usage_free,
    .conclude = functions_conclude,
    .compare_text = usage_write,
    .compare_json = usage_add_json,
    .compare_lists = {"functions"},
    .exports = exports,
};
