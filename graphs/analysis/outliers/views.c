#include "graphs/analysis/costs/costs.h"
#include "graphs/analysis/outliers/outliers.h"
#include "graphs/render/sections.h"

static void describe(struct table_row *row, const void *item)
{
    const struct outlier *outlier = item;
    enum record_unit unit = outlier->metric->unit;
    table_ranks(row, "ranks", "Ranks", outlier->ranks);
    table_text(row, "metric", "Metric", outlier->metric->name);
    table_text(row, NULL, "Theirs",
               page_format(row->out, "%s, usually %s",
                           section_range(row->out, unit, outlier->least, outlier->most),
                           section_amount(row->out, unit, outlier->usual)));
    table_site(row, "site", "Site", outlier->site->path);
    table_amount(row, "least", NULL, unit, outlier->least);
    table_amount(row, "most", NULL, unit, outlier->most);
    table_amount(row, "usual", NULL, unit, outlier->usual);
}

static const struct table table = {
    .key = "outliers",
    .heading = "Ranks that differ from others with the same paths (this may be normal)",
    .thing = "difference",
    .usual_rows = 8,
    .describe = describe,
};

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
    .table = &table,
};
