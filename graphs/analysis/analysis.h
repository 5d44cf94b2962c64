/* What an analysis is to reports, comparisons and pages.
 * The folder NAME defines `const struct analysis NAME_analysis`, and its NAME.am says
 * `analyses += NAME`. The order of the lines in analysis.am is that of the output. */
#ifndef ODDRANK_ANALYSIS_ANALYSIS_H
#define ODDRANK_ANALYSIS_ANALYSIS_H

#include "graphs/model/sites.h"
#include "graphs/render/table.h"

struct comparison;
struct conclusion;
struct results;
struct verdict;

/* One run, and what is asked about it. */
typedef struct report {
    const profile *job;
    const struct verdict *verdict; /* of the whole job, whichever ranks are shown */
    uint64_t now_unix_ns;          /* when the job was loaded */
    rankset *shown;                /* all have a record */
    GPtrArray *records;            /* of struct profile_rank: those of `shown`, in rising order */
    bool is_focused;               /* on a few ranks that were asked for, which are told in full */
    bool is_partial;               /* the source was a single record, or some, of a larger job */
    bool is_finished;
    bool has_failed; /* it has neither finished nor is it running */
    GArray *sites;   /* of struct report_site */
    struct results *results;
} report;

/* The part of a page's data that is about one run. */
struct page_data {
    json_t *report;   /* like the report's JSON, but the page gets a number for each stack */
    json_t *run;      /* reaches the page as it is */
    size_t run_count; /* of those that share the page's room */
    bool with_source;
};

enum { PAGE_MOST_ROWS = 1000 };

enum metric_use {
    METRIC_GENERAL,   /* it is no analysis's own, and its declaration says all */
    METRIC_OWNED,     /* only its analysis can tell whether a rank is odd in it */
    METRIC_AUXILIARY, /* owned, and only a term of an estimate, so not worth showing */
};

struct owned_metric {
    const char *name;
    enum metric_use use;
};

/* A format of `oddrank export`. */
struct export_format {
    const char *name;
    const char *purpose;
    /* `function` is NULL unless it `takes_function` and the user names one. */
    gboolean (*write)(const profile *job, const char *function, const char *path, GError **error);
    bool takes_function;
};

/* Any member may be NULL. If `compute` returns NULL the analysis has nothing to say, and the hooks
 * that take its result are not called; likewise for `compare`. */
struct analysis {
    const struct owned_metric *metrics; /* ends in one with no name */

    void *(*compute)(const report *found);
    GDestroyNotify free;
    /* It goes through all ranks, and so on a core of its own. It reads only the report and the
     * results of others like it. */
    bool computes_ahead;
    /* In place of `text`, `json` and `page_data`, if the result is a GArray of its rows. */
    const struct table *table;
    void (*text)(page *out, const report *found, const void *result); /* may be called again */
    bool shrinks_last; /* when the text is cut to a screen */
    void (*json)(json_t *whole, const report *found, const void *result); /* adds its keys */
    struct {
        const char *key;
        size_t most;
    } page_list; /* one that a page cuts short */
    /* For a page that needs something else than `json` gives. */
    void (*page_data)(const struct page_data *data, const report *found, const void *result);
    const char *picture; /* --draw writes PREFIX-PICTURE, from the DOT that `draw` allocates */
    char *(*draw)(const report *found, const void *result, bool full);
    const struct export_format *exports; /* ends in one with no name */

    /* The same for two runs. */
    void *(*compare)(const struct comparison *compared);
    GDestroyNotify compare_free;
    void (*conclude)(struct conclusion *own, const struct comparison *compared, const void *result);
    bool precedes_summary; /* in the text */
    void (*compare_text)(page *out, const struct comparison *compared, const void *result);
    void (*compare_json)(json_t *whole, const struct comparison *compared, const void *result);
    const char
        *compare_lists[2]; /* the keys of its lists there that a page cuts to its most rows */
    void (*compare_page_data)(json_t *whole); /* cuts anything else to a page's size */
};

/* All of them, then NULL. The build writes this list. */
extern const struct analysis *const analyses[];

#define FOR_EACH_ANALYSIS(each)                                                                    \
    for (const struct analysis *const *each##_at = analyses, *(each); ((each) = *each##_at);       \
         each##_at++)

enum metric_use metric_use(const struct profile_metric *metric);

/* What the analyses have found for one report or comparison. Each result is worked out when it is
 * first asked for, so one analysis may ask for another's, though not in a circle. */
struct results *results_new(void);
void results_free(struct results *all);
const void *report_result(const report *found, const struct analysis *analysis);
void report_compute_ahead(const report *found); /* for a caller that will ask for all */
const void *results_compare(struct results *all, const struct analysis *analysis,
                            const struct comparison *compared);

/* Whether to call the hooks that take such a result. */
static inline bool report_has(const report *found, const struct analysis *analysis)
{
    return !analysis->compute || report_result(found, analysis);
}

/* Whether to tell of each thread. */
static inline bool report_is_thorough(const page *out, const report *found)
{
    return page_is_endless(out) || found->is_focused;
}

/* Whether to show where the time went: on request, or if there `is_enough` to tell and no failure
 * needs the screen. */
static inline bool report_wants_speed(const page *out, const report *found, bool is_enough)
{
    return report_is_thorough(out, found) || (is_enough && !found->has_failed);
}

#endif
