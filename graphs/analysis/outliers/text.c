#include "graphs/report/sections.h"

enum { OUTLIERS_SHOWN = 8 };

void section_outliers(page *out, const report *found)
{
    const GArray *outliers = found->outliers;
    if (!outliers || outliers->len == 0)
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
