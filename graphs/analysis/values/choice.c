#include "graphs/analysis/values/choice.h"

/* Origins are sorted by their cause, so wildcards lead only where no rank computed other data. */
static bool is_led_by(const value_trace *trace, enum cause cause)
{
    return trace->differs && trace->origins->len &&
           difference_at(trace->origins, 0)->cause == cause;
}

/* Against a good run in whose order the bad one's messages came; NULL if that shows nothing. */
static value_trace *trace_exactly(const comparison *compared)
{
    for (guint i = 0; i <= compared->alternatives->len; i++) {
        const comparison *pair = i ? compared->alternatives->pdata[i - 1] : compared;
        value_trace *trace = value_trace_new(pair->sites, pair->value_options, NULL, false);
        if (is_led_by(trace, CAUSE_COMPUTED)) {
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
        has_other_order |= is_led_by(control, CAUSE_WILDCARD);
        has_other_cause |= control->differs && !is_led_by(control, CAUSE_WILDCARD);
        g_ptr_array_add(controls, (void *)control);
    }
    value_trace *trace = has_other_order && !has_other_cause ? trace_exactly(compared) : NULL;
    if (!trace)
        trace = value_trace_new(compared->sites, compared->value_options, controls, false);
    if (!is_led_by(trace, CAUSE_WILDCARD))
        return trace;
    /* Look past the other order. Further good runs may have had the same one by chance; without
     * them it stays the finding, unless something stands out. */
    value_trace *beyond = value_trace_new(compared->sites, compared->value_options, controls, true);
    bool is_better = trace->good_runs > 1 || is_led_by(beyond, CAUSE_COMPUTED);
    value_trace_free(is_better ? trace : beyond);
    return is_better ? beyond : trace;
}
