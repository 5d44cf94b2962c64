#include "graphs/report/json.h"

static json_t *notes_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->verdict->notes->len; i++)
        json_array_append_new(list, render_json_text(found->verdict->notes->pdata[i]));
    for (const char *const *note = profile_notes(found->job); *note; note++)
        json_array_append_new(list, render_json_text(*note));
    return list;
}

/* `data` is NULL unless it is for a page. */
static json_t *fill(json_t *whole, const report *found, const struct page_data *data)
{
    render_json_put(whole, "schema", json_integer(JSON_SCHEMA));
    render_json_put(whole, "ranks", json_integer(profile_world_size(found->job)));
    report_compute_ahead(found);
    FOR_EACH_ANALYSIS (analysis) {
        if (!report_has(found, analysis))
            continue;
        const void *result = report_result(found, analysis);
        const struct table *table = analysis->table;
        if (data && analysis->page_data)
            analysis->page_data(data, found, result);
        else if (analysis->json)
            analysis->json(whole, found, result);
        else if (table && data)
            table_add_to_page(whole, table, found->job, result, PAGE_MOST_ROWS);
        else if (table)
            json_object_set_new(whole, table->key, table_json(table, found->job, result));
        if (data && analysis->page_list.key)
            render_json_limit(whole, analysis->page_list.key, analysis->page_list.most);
    }
    json_object_set_new(whole, "notes", notes_json(found));
    return whole;
}

json_t *report_json(const report *found)
{
    return fill(json_object(), found, NULL);
}

void report_add_page_data(const report *found, const struct page_data *data)
{
    render_json_limit(fill(data->report, found, data), "notes", PAGE_MOST_ROWS);
}
