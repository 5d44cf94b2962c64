#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/functions/cells.h"
#include "graphs/analysis/functions/partitions.h"
#include "graphs/analysis/functions/source.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/render/json.h"
#include "graphs/render/words.h"

static void set_number(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key, json_integer(value_bounded(number)));
}

static json_t *name_json(const struct function_row *row)
{
    const struct profile_frame *frame = row->frame;
    g_autofree char *address = function_address(row);
    return json_pack("{ss ss* so* ss* ss}", "function", frame->routine, "file", frame->file, "line",
                     frame->line ? json_integer(frame->line) : NULL, "module", frame->module,
                     "address", address);
}

static json_t *needs_json(function_counts *counts)
{
    g_autoptr(GArray) list = function_counts_list(counts, (GCompareFunc)strcmp);
    json_t *object = json_object();
    for (guint i = 0; i < list->len; i++) {
        const struct function_count *need = &g_array_index(list, struct function_count, i);
        set_number(object, need->thing, need->count);
    }
    return object;
}

static json_t *usage_json(const struct function_usage *usage)
{
    json_t *object = json_object();
    for (const struct figure *figure = usage_figures; figure->title; figure++)
        if (figure->key)
            set_number(object, figure->key, figure_value(figure, usage));
    json_object_set_new(object, "system_calls", needs_json(usage->system_calls));
    json_object_set_new(object, "libraries", needs_json(usage->libraries));
    return object;
}

static json_t *row_json(const struct function_row *row)
{
    json_t *object = name_json(row);
    set_number(object, "calls", row->alone.work.calls);
    json_object_set_new(object, "alone", usage_json(&row->alone));
    json_object_set_new(object, "with_callees", usage_json(&row->with_callees));
    return object;
}

static json_t *describe_run(json_t *object, const function_table *table)
{
    set_number(object, "instructions", table->instructions);
    set_number(object, "block_bytes", table->block_bytes);
    json_object_set_new(object, "own_code", json_boolean(table->is_own_code));
    return object;
}

void functions_add_json(json_t *whole, const report *found G_GNUC_UNUSED, const void *result)
{
    const function_table *table = result;
    json_t *object = describe_run(json_object(), table), *rows = json_array();
    for (guint i = 0; i < table->rows->len; i++)
        json_array_append_new(rows, row_json(table->rows->pdata[i]));
    json_object_set_new(object, "table", rows);
    render_json_put(whole, "functions", object);
}

/* ---- One function ---- */

static void add_bucket(json_t *histogram, uint64_t start, uint64_t count)
{
    json_t *bucket = json_object();
    set_number(bucket, "from_bytes", start);
    set_number(bucket, "count", count);
    json_array_append_new(histogram, bucket);
}

static json_t *range_json(const struct function_range *range)
{
    g_autofree char *start = g_strdup_printf("0x%" PRIx64, range->start);
    json_t *object = json_pack("{ss ss* ss}", "memory", words_memory_kind(range->memory), "module",
                               range->module, "start", start);
    set_number(object, "bytes", range->end - range->start);
    set_number(object, "touched_bytes", range->touched_bytes);
    return object;
}

static void add_details(json_t *object, const function_table *table,
                        const struct function_usage *usage)
{
    json_t *strides = json_array(), *reuses = json_array(), *ranges = json_array();
    for (size_t i = 0; i < RECORD_STRIDE_BUCKETS; i++)
        add_bucket(strides, cell_stride_start(i), usage->work.strides[i]);
    for (size_t i = 0; i < RECORD_FIRST_TOUCH; i++)
        add_bucket(reuses, cell_reuse_start(table, i), usage->work.reuses[i]);
    for (guint i = 0; usage->ranges && i < usage->ranges->len; i++)
        json_array_append_new(ranges,
                              range_json(&g_array_index(usage->ranges, struct function_range, i)));
    json_object_set_new(object, "strides", strides);
    json_object_set_new(object, "reuse_distances", reuses);
    set_number(object, "first_touches", usage->work.reuses[RECORD_FIRST_TOUCH]);
    json_object_set_new(object, "addresses", ranges);
}

static json_t *neighbours_json(function_counts *counts)
{
    g_autoptr(GArray) list = function_counts_list(counts, function_row_order);
    json_t *neighbours = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct function_count *calls = &g_array_index(list, struct function_count, i);
        json_t *neighbour = name_json(calls->thing);
        set_number(neighbour, "calls", calls->count);
        json_array_append_new(neighbours, neighbour);
    }
    return neighbours;
}

static json_t *lines_json(const GArray *source)
{
    json_t *lines = json_array();
    for (guint i = 0; i < source->len; i++) {
        const struct source_line *line = &g_array_index(source, struct source_line, i);
        json_t *object =
            json_pack("{sI ss*}", "line", (json_int_t)line->number, "text", line->text);
        if (line->has_code)
            set_number(object, "instructions", line->instructions);
        json_array_append_new(lines, object);
    }
    return lines;
}

json_t *function_json(const function_table *table, const struct function_row *row)
{
    json_t *object = describe_run(json_pack("{si}", "schema", JSON_SCHEMA), table);
    json_object_update_new(object, row_json(row));
    add_details(json_object_get(object, "alone"), table, &row->alone);
    add_details(json_object_get(object, "with_callees"), table, &row->with_callees);
    json_object_set_new(object, "addresses_rank", json_integer(row->first_rank));
    json_object_set_new(object, "callers", neighbours_json(row->callers));
    json_object_set_new(object, "callees", neighbours_json(row->callees));
    const char *doubt;
    g_autoptr(GArray) source = function_source_read(table, row, &doubt, NULL);
    if (source)
        json_object_set_new(object, "source", lines_json(source));
    return object;
}

/* ---- Partitions ---- */

static json_t *partition_json(const function_table *table, const struct function_subtree *subtree)
{
    g_autoptr(GPtrArray) chain = partition_chain(subtree);
    json_t *stack = json_array();
    for (guint i = 0; i < chain->len; i++)
        json_array_append_new(stack, name_json(chain->pdata[i]));
    json_t *object = json_pack(
        "{ss so sf}", "function", subtree->function->frame->routine, "stack", stack, "share",
        (double)subtree->usage.work.instructions / (double)MAX(table->instructions, 1));
    set_number(object, "bytes", partition_bytes(subtree));
    set_number(object, "calls", subtree->usage.work.calls);
    json_object_update_new(object, usage_json(&subtree->usage));
    return object;
}

json_t *partitions_json(const function_table *table, const GPtrArray *partitions, uint64_t budget)
{
    json_t *object = describe_run(json_pack("{si}", "schema", JSON_SCHEMA), table);
    json_t *list = json_array();
    for (guint i = 0; i < partitions->len; i++)
        json_array_append_new(list, partition_json(table, partitions->pdata[i]));
    set_number(object, "budget", budget);
    json_object_set_new(object, "partitions", list);
    return object;
}
