/* Two runs as the analyses see them, and what each makes of them. Texts may hold the user's. */
#ifndef ODDRANK_ANALYSIS_COMPARISON_H
#define ODDRANK_ANALYSIS_COMPARISON_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/finding.h"
#include "graphs/model/paired_sites.h"

struct value_options;

typedef struct comparison {
    struct paired_sites *sites;
    struct verdict *verdicts[SIDES];
    bool is_finished[SIDES];
    bool has_failed;     /* BAD has neither finished nor is it running */
    const rankset *only; /* the ranks that were asked for; NULL for all */
    rankset *ranks;      /* those of BAD that are compared */
    bool by_role;        /* the runs do not have the same ranks */
    const struct value_options *value_options;
    struct results *results;
    /* Two comparisons for each further good run, without conclusions: with GOOD as its good run,
     * which shows what differs anyway, and as the good run of BAD. */
    GPtrArray *controls;
    GPtrArray *alternatives;

    /* The conclusions taken together. Of the hooks, only those that write may read these. */
    bool differs; /* there is a finding */
    const char *heading;
    char *summary;
    GPtrArray *findings; /* the weightiest first */
    GArray *suspects;    /* of struct suspect, likeliest first; paths are BAD's */
    rankset *followers;
    GPtrArray *notes;
    const profile *shown_job; /* the stack to show below the summary; may be NULL */
    profile_path_id shown_path;
} comparison;

/* Weightier conclusions are told first, and their suspects are likelier. */
enum conclusion_weight {
    CONCLUSION_SAME_DATA = -2,
    CONCLUSION_ASIDE,
    CONCLUSION_OBSERVATION, /* unless an analysis says otherwise */
    CONCLUSION_TIME,
    CONCLUSION_CALLS,
    CONCLUSION_FAILURE,
    CONCLUSION_DATA, /* other data comes before the other calls and the failures that it leads to */
};

/* What one analysis makes of two runs. It starts empty, and owns all that is added to it. */
struct conclusion {
    enum conclusion_weight weight;
    const char *heading; /* in place of "NO FINDING"; may be NULL */
    char *lead;          /* a sentence that goes before all summaries; may be NULL */
    const profile *job;  /* if not NULL, the summary is about this path of it */
    profile_path_id path;
    GString *summary;    /* whole sentences */
    bool is_fallback;    /* the summary is left out if any analysis has a finding */
    GPtrArray *findings; /* the weightiest first */
    GArray *suspects;    /* of struct suspect, likeliest first */
    rankset *cleared;    /* were only affected, so a change in their calls does not blame them */
    rankset *followers;  /* changed only in what they received or waited for */
    GPtrArray *notes;    /* of char *: what was not compared, or only in part */
};

/* Adds sentences to a summary. */
void summary_add(GString *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);
void conclusion_note(struct conclusion *own, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* NULL if that analysis has nothing to say. */
static inline const void *comparison_result(const comparison *compared,
                                            const struct analysis *analysis)
{
    return results_compare(compared->results, analysis, compared);
}

/* The exact engine records none. */
bool comparison_has_calls(const comparison *compared);

static inline bool comparison_is_like_for_like(const comparison *compared)
{
    return compared->is_finished[GOOD] && compared->is_finished[BAD] && !compared->by_role;
}

/* The profiles of the further good runs that finished, with all of GOOD's ranks. */
GPtrArray *comparison_like_good_runs(const comparison *compared);

/* For the tables of the text: a cell, and the line after a table that was cut at `limit` rows. */
const char *comparison_ranks(page *out, const rankset *ranks);
void comparison_rest(page *out, size_t count, size_t limit);

#endif
