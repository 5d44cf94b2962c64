#include "graphs/compare/compare.h"
#include "graphs/render/words.h"

enum { FRAMES_SHOWN = 5 };

static void write_stack(page *out, const profile *job, profile_path_id path)
{
    page_gap(out);
    for (size_t left = page_limit(out, FRAMES_SHOWN); path != PROFILE_ROOT && left > 0; left--) {
        const struct profile_path *step = profile_path_at(job, path);
        if (step->frame->startup)
            break;
        page_row(out, STYLE_PLAIN, "%s\t%s", page_keep(out, words_function(step->frame)),
                 page_keep(out, words_location(step->frame)));
        path = step->parent;
    }
    page_table(out, 6, "ll");
}

static void write_cause(page *out, const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    bool is_alarming = compared->differs || g_str_equal(compared->heading, "SLOWER");
    page_paragraph(out, 0, is_alarming ? STYLE_ALARM : STYLE_GOOD, "%s: %s", compared->heading,
                   compared->summary);
    if (compared->shown_job)
        write_stack(out, compared->shown_job, compared->shown_path);
    if (!compared->suspects->len)
        return;
    const struct suspect *first = &g_array_index(compared->suspects, struct suspect, 0);
    page_gap(out);
    const struct profile_rank *rank = profile_find_rank(jobs[BAD], first->rank);
    if (rank)
        page_paragraph(out, 2, STYLE_SUSPECT, "First suspect: rank %d (%s, pid %d).", first->rank,
                       rank->header.host, rank->header.pid);
    g_autoptr(rankset) others = rankset_new();
    for (guint i = 1; i < compared->suspects->len; i++)
        rankset_add(others, g_array_index(compared->suspects, struct suspect, i).rank);
    if (rankset_count(others))
        page_paragraph(out, 2, STYLE_PLAIN, "Further suspects: %s.",
                       page_keep(out, words_ranks(others)));
    if (rankset_count(compared->followers))
        page_paragraph(out, 2, STYLE_PLAIN, "Followed, with only other receives or waits: %s.",
                       page_keep(out, words_ranks(compared->followers)));
}

static void write_analyses(page *out, const comparison *compared, bool precedes_summary)
{
    FOR_EACH_ANALYSIS (analysis) {
        const void *result = comparison_result(compared, analysis);
        if (result && analysis->compare_text && analysis->precedes_summary == precedes_summary)
            analysis->compare_text(out, compared, result);
    }
}

void comparison_write_text(const comparison *compared, GString *text, bool colour, bool is_full)
{
    g_autoptr(page) out = page_new(text, colour, is_full ? PAGE_ENDLESS_ROOM : PAGE_USUAL_ROOM);
    write_analyses(out, compared, true);
    write_cause(out, compared);
    write_analyses(out, compared, false);
    page_gap(out);
    for (guint i = 0; i < compared->notes->len; i++)
        page_paragraph(out, 0, STYLE_FAINT, "%s", (char *)compared->notes->pdata[i]);
}
