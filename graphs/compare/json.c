#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/diagnosis/views.h"
#include "graphs/compare/compare.h"

enum { PAGE_MOST_SUSPECTS = 100 };

static json_t *run_json(const comparison *compared, enum side side)
{
    const profile *job = compared->sites->jobs[side];
    return json_pack("{so si ss so so}", "folder", render_json_text(profile_folder(job)), "ranks",
                     profile_world_size(job), "outcome",
                     outcome_name(compared->verdicts[side]->outcome), "missing",
                     render_json_ranks(profile_missing_ranks(job)), "damaged",
                     render_json_ranks(profile_damaged_ranks(job)));
}

json_t *comparison_json(const comparison *compared)
{
    const profile *bad = compared->sites->jobs[BAD];
    json_t *suspects = json_array(), *notes = json_array();
    for (guint i = 0; i < compared->suspects->len; i++)
        json_array_append_new(
            suspects, suspect_json(bad, &g_array_index(compared->suspects, struct suspect, i)));
    for (guint i = 0; i < compared->notes->len; i++)
        json_array_append_new(notes, render_json_text(compared->notes->pdata[i]));
    json_t *whole = json_pack("{si sb so so so so so so}", "schema", JSON_SCHEMA, "differs",
                              compared->differs, "summary", render_json_text(compared->summary),
                              "good", run_json(compared, GOOD), "bad", run_json(compared, BAD),
                              "findings", findings_json(bad, compared->findings), "suspects",
                              suspects, "followers", render_json_ranks(compared->followers));
    FOR_EACH_ANALYSIS (analysis) {
        const void *result = comparison_result(compared, analysis);
        if (result && analysis->compare_json)
            analysis->compare_json(whole, compared, result);
    }
    json_object_set_new(whole, "notes", notes);
    return whole;
}

json_t *comparison_page_data(const comparison *compared)
{
    json_t *whole = comparison_json(compared);
    findings_cut_for_page(whole);
    json_object_set_new(whole, "heading", json_string(compared->heading));
    if (compared->shown_job)
        json_object_set_new(whole, "stack",
                            render_json_stack(compared->shown_job, compared->shown_path));
    render_json_limit(whole, "suspects", PAGE_MOST_SUSPECTS);
    FOR_EACH_ANALYSIS (analysis) {
        for (size_t i = 0; i < G_N_ELEMENTS(analysis->compare_lists); i++)
            if (analysis->compare_lists[i])
                render_json_limit(whole, analysis->compare_lists[i], PAGE_MOST_ROWS);
        if (analysis->compare_page_data)
            analysis->compare_page_data(whole);
    }
    return whole;
}
