#include "graphs/analysis/costs/costs.h"
#include "graphs/analysis/outliers/outliers.h"
#include "graphs/render/sections.h"

enum { OUTLIERS_SHOWN = 8 };

static void write_text(page *out, const report *found, const void *result)
{
    const GArray *outliers = result;
    if (outliers->len == 0)
        return;
    page_heading(out, "Ranks that differ from others with the same paths (this may be normal)");
    size_t limit = page_limit(out, OUTLIERS_SHOWN);
    for (guint i = 0; i < MIN(outliers->len, limit); i++) {
        const struct outlier *outlier = &g_array_index(outliers, struct outlier, i);
        enum record_unit unit = outlier->metric->unit;
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s, usually %s\t%s", section_ranks(out, outlier->ranks),
                 outlier->metric->name, section_range(out, unit, outlier->least, outlier->most),
                 section_amount(out, unit, outlier->usual),
                 page_keep(out, words_site(found->job, outlier->site->path)));
    }
    page_table(out, 2, "llll");
    section_rest(out, outliers->len, limit, "difference");
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const GArray *outliers = result;
    json_t *list = json_array();
    for (guint i = 0; i < outliers->len; i++) {
        const struct outlier *outlier = &g_array_index(outliers, struct outlier, i);
        json_array_append_new(
            list, json_pack("{so so so sI sI sI}", "ranks", render_json_ranks(outlier->ranks),
                            "metric", render_json_text(outlier->metric->name), "site",
                            render_json_site(found->job, outlier->site->path), "least",
                            (json_int_t)outlier->least, "most", (json_int_t)outlier->most, "usual",
                            (json_int_t)outlier->usual));
    }
    json_object_set_new(whole, "outliers", list);
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    render_json_limit(data->report, "outliers", PAGE_MOST_ROWS);
}

static void *compute(const report *found)
{
    const GPtrArray *classes = report_result(found, &classes_analysis);
    const mpi_costs *costs = report_result(found, &costs_analysis);
    return classes ? outliers_find(found->job, found->sites, classes, found->shown, costs->run_ns)
                   : NULL;
}

const struct analysis outliers_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)g_array_unref,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
};
