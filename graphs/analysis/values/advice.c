#include "graphs/analysis/values/advice.h"

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/analysis/values/ignore.h"

/* Each takes a walk over all paths for each of its frames. */
enum { MOST_OPTIONS = 20 };

/* Whether the call had given the same data in both runs before, and still does on some rank. */
static bool has_precedent(const value_trace *trace, const struct difference *origin)
{
    const struct record_fingerprint *own = origin->prints[BAD];
    for (const struct record_fingerprint *print = origin->records[BAD]->common->fingerprints.log;
         print < own; print++)
        if (print->path == own->path && print->role == own->role)
            return !trace_is_common(trace);
    return false;
}

bool advice_wants_control(const value_trace *trace)
{
    const struct difference *first = trace_first(trace);
    if (trace->good_runs > 1)
        return false;
    if (!trace->differs || !first)
        return trace->passing->len || trace->range.first;
    return first->cause >= CAUSE_REDUCTION || first->doubts & DOUBT_REORDERED ||
           trace->origins->len > 1 ||
           (first->cause == CAUSE_COMPUTED && !has_precedent(trace, first));
}

char *advice_for_origin(const value_trace *trace)
{
    const struct difference *first = trace_first(trace);
    if (!trace->differs || !first || first->cause != CAUSE_COMPUTED || has_precedent(trace, first))
        return NULL;
    g_autoptr(ignore_advice) advice = ignore_advice_new(trace->jobs[BAD]);
    return ignore_advice_option(advice, first->prints[BAD]->path);
}

char *advice_for_passing(const value_trace *trace, const GPtrArray *sites, size_t limit)
{
    g_autoptr(ignore_advice) advice = sites->len ? ignore_advice_new(trace->jobs[BAD]) : NULL;
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(sites->len, MIN(limit, MOST_OPTIONS)); i++) {
        const struct passing_site *site = sites->pdata[i];
        g_autofree char *option = ignore_advice_option(advice, site->first.prints[BAD]->path);
        if (option && !g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL))
            g_ptr_array_add(options, g_steal_pointer(&option));
    }
    g_ptr_array_add(options, NULL);
    return options->len > 1 ? g_strjoinv(" ", (char **)options->pdata) : NULL;
}
