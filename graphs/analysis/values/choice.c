#include "graphs/analysis/values/choice.h"

/* Whether it has a finding, and all its origins are of that cause. */
static bool is_all(const value_trace *trace, enum cause cause)
{
    for (guint i = 0; i < trace->origins->len; i++)
        if (difference_at(trace->origins, i)->cause != cause)
            return false;
    return trace->differs && trace->origins->len;
}

/* Against a good run in whose order the bad one's messages came; NULL if that shows nothing. */
static value_trace *trace_exactly(const comparison *compared)
{
    for (guint i = 0; i <= compared->alternatives->len; i++) {
        const comparison *pair = i ? compared->alternatives->pdata[i - 1] : compared;
        value_trace *trace = value_trace_new(pair->sites, pair->value_options, NULL, false);
        if (is_all(trace, CAUSE_COMPUTED)) {
            trace->good_runs += compared->alternatives->len;
            return trace;
        }
        value_trace_free(trace);
    }
    return NULL;
}

value_trace *trace_choose(const comparison *compared)
{
    g_autoptr(GPtrArray) controls = g_ptr_array_new();
    bool has_other_order = false, has_other_cause = false;
    for (guint i = 0; i < compared->controls->len; i++) {
        const value_trace *control =
            comparison_result(compared->controls->pdata[i], &values_analysis);
        has_other_order |= is_all(control, CAUSE_WILDCARD);
        has_other_cause |= control->differs && !is_all(control, CAUSE_WILDCARD);
        g_ptr_array_add(controls, (void *)control);
    }
    value_trace *trace = has_other_order && !has_other_cause ? trace_exactly(compared) : NULL;
    if (!trace)
        trace = value_trace_new(compared->sites, compared->value_options, controls, false);
    /* The good runs may have had the same order by chance. */
    if (trace->good_runs > 1 && is_all(trace, CAUSE_WILDCARD)) {
        value_trace_free(trace);
        trace = value_trace_new(compared->sites, compared->value_options, controls, true);
    }
    return trace;
}
