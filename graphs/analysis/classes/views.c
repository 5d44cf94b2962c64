#include "graphs/analysis/classes/classes.h"
#include "graphs/base/statistics.h"
#include "graphs/render/sections.h"

#define HEADING "Ranks with the same call paths"

/* More paths between classes are the roles of a large program. */
enum { CLASSES_SHOWN = 6, FEW_PATHS = 5 };

static const char *name_difference(page *out, const profile *job, const char *word,
                                   const struct path_difference *difference)
{
    return page_format(
        out, "%s %s%s", word, page_keep(out, words_site(job, difference->example)),
        difference->count > 1 ? page_format(out, " and %zu more", difference->count - 1) : "");
}

static void add_class(page *out, const profile *job, const struct rank_class *class)
{
    const char *extra =
        class->extra.count ? name_difference(out, job, "with", &class->extra) : NULL;
    const char *lacking =
        class->lacking.count ? name_difference(out, job, "without", &class->lacking) : "";
    page_row(out, STYLE_PLAIN, "%s\t%zu path%s\t%s", section_ranks(out, class->ranks),
             class->path_count, words_plural(class->path_count), extra ? extra : lacking);
    if (extra && *lacking)
        page_row(out, STYLE_PLAIN, "\t\t%s", lacking);
}

/* Whether only a few ranks are apart from the rest, and by little. */
static bool is_telling(const GPtrArray *classes, size_t rank_count)
{
    size_t apart = 0;
    for (guint i = 1; i < classes->len; i++) {
        const struct rank_class *class = classes->pdata[i];
        if (class->extra.count + class->lacking.count > FEW_PATHS)
            return false;
        apart += class->members->len;
    }
    return 2 * apart < rank_count && ranks_are_few((int64_t)apart, (int64_t)rank_count);
}

static void write_text(page *out, const report *found, const void *result)
{
    const GPtrArray *classes = result;
    const struct profile_metric *calls = profile_find_metric(found->job, "calls");
    if (profile_rank_count(found->job) == 1 || !calls || !profile_series_count(calls))
        return;
    if (!report_is_thorough(out, found) && !is_telling(classes, profile_rank_count(found->job))) {
        if (classes->len > 1 && classes->len < profile_rank_count(found->job))
            page_heading(out, HEADING ": %s (--full)", section_count(out, classes->len, "group"));
        return;
    }
    page_heading(out, HEADING);
    size_t limit = page_limit(out, CLASSES_SHOWN), count = 0;
    for (guint i = 0; i < classes->len; i++) {
        const struct rank_class *class = classes->pdata[i];
        if (rankset_count(class->ranks) && count++ < limit)
            add_class(out, found->job, class);
    }
    page_table(out, 2, "lll");
    section_rest(out, count, limit, "group");
}

static void add_json(json_t *whole, const report *found G_GNUC_UNUSED, const void *result)
{
    const GPtrArray *classes = result;
    json_t *list = json_array();
    for (guint i = 0; i < classes->len; i++) {
        const struct rank_class *class = classes->pdata[i];
        if (rankset_count(class->ranks))
            json_array_append_new(list,
                                  json_pack("{so sI}", "ranks", render_json_ranks(class->ranks),
                                            "path_count", (json_int_t) class->path_count));
    }
    json_object_set_new(whole, "classes", list);
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    if (is_telling(result, profile_rank_count(found->job)))
        add_json(data->report, found, result);
}

const struct analysis classes_analysis = {
    .compute = classes_find,
    .free = (GDestroyNotify)g_ptr_array_unref,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
    .page_list = {"classes", PAGE_MOST_ROWS},
};
