#include "graphs/analysis/values/conclusion.h"

#include <inttypes.h>

#include "graphs/analysis/values/advice.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/render/words.h"

struct shown_numbers trace_numbers(const value_trace *trace, const struct difference *found)
{
    const struct record_fingerprint *good = found->prints[GOOD], *bad = found->prints[BAD];
    const double *before = fingerprint_numbers(found->records[GOOD], good);
    const double *now = fingerprint_numbers(found->records[BAD], bad);
    size_t count = bad->number_count;
    if (found->cause == CAUSE_WILDCARD || !count || good->number_count != count)
        return (struct shown_numbers){SHOWN_NONE};
    if (!before || !now) {
        bool is_same = numbers_first_difference(good->numbers, bad->numbers, 1, 0) == 1;
        return (struct shown_numbers){
            is_same ? SHOWN_NONE : SHOWN_SUM, 0, {good->numbers[0], bad->numbers[0]}};
    }
    size_t element = numbers_first_difference(before, now, count, trace->tolerance);
    if (element == count)
        return (struct shown_numbers){SHOWN_NONE};
    return (struct shown_numbers){SHOWN_ELEMENT, element, {before[element], now[element]}};
}

static void tell_of_data(GString *text, const value_trace *trace, const struct difference *found)
{
    const struct record_fingerprint *good = found->prints[GOOD], *bad = found->prints[BAD];
    struct shown_numbers shown = trace_numbers(trace, found);
    g_autofree char *before = fingerprint_format_number(good, shown.values[GOOD]);
    g_autofree char *now = fingerprint_format_number(bad, shown.values[BAD]);
    if (good->bytes != bad->bytes)
        g_string_append_printf(text, " It has %" PRIu64 " bytes, and had %" PRIu64 ".", bad->bytes,
                               good->bytes);
    else if (good->peer != bad->peer && !fingerprint_is_received(bad))
        g_string_append(text, " It names another operation.");
    else if (shown.kind == SHOWN_SUM)
        g_string_append_printf(text, " Its %" PRIu32 " numbers add up to %s, and did to %s.",
                               bad->number_count, now, before);
    else if (shown.kind == SHOWN_ELEMENT && bad->number_count == 1)
        g_string_append_printf(text, " The number is %s, and was %s.", now, before);
    else if (shown.kind == SHOWN_ELEMENT)
        g_string_append_printf(text, " Element %zu is %s, and was %s.", shown.element, now, before);
    if (fingerprint_is_flipped(bad, good))
        g_string_append(text, " Just one bit differs.");
}

static void tell_of_input(GString *text, unsigned doubts)
{
    g_string_append(text, " Everything it had received until then was the same");
    if (doubts & DOUBT_ROUNDING)
        g_string_append(text, " within the tolerance");
    if (doubts & DOUBT_EXCUSED)
        g_string_append(text, ", but for what was passed over");
    if (doubts & DOUBT_UNSEEN)
        g_string_append(text, ", as far as it was fingerprinted");
    g_string_append(text, doubts & DOUBT_REORDERED ? ", though it arrived in another order." : ".");
}

static void tell_of_origin(GString *text, const value_trace *trace, const struct difference *origin)
{
    const struct record_fingerprint *good = origin->prints[GOOD];
    g_autofree char *what = fingerprint_describe_site(trace->jobs[BAD], origin->prints[BAD]);
    g_string_append_printf(text, "rank %d's %s.", origin->rank, what);
    switch (origin->cause) {
    case CAUSE_COMPUTED:
        tell_of_input(text, origin->doubts);
        break;
    case CAUSE_REDUCTION:
        g_string_append(text, origin->doubts & DOUBT_ROUNDING
                                  ? " All inputs were within the tolerance, so the reduction "
                                    "magnified their rounding, or its order changed."
                                  : " All inputs were the same, so the order of the reduction "
                                    "changed.");
        break;
    case CAUSE_OVERWRITTEN:
        g_string_append_printf(text,
                               " The data was the same at the call, but the rank overwrote the "
                               "buffer before the send had completed, and rank %d received other "
                               "data.",
                               origin->from);
        return;
    case CAUSE_TRANSIT:
        g_string_append(text, " What was sent was the same, so it changed on the way, or something "
                              "wrote to a buffer while MPI had it.");
        break;
    case CAUSE_WILDCARD:
        g_string_append_printf(text,
                               " Wildcard receives matched in another order: the good run took the "
                               "message from rank %d (tag %d) here. The program is not repeatable "
                               "from there.",
                               good->peer, good->tag);
        return;
    default:
        g_string_append(text,
                        " What was sent to it is not on record, so it may have begun earlier.");
    }
    tell_of_data(text, trace, origin);
}

static void tell_of_other_origins(GString *text, const value_trace *trace)
{
    const struct difference *first = difference_at(trace->origins, 0);
    g_autoptr(rankset) alike = rankset_new();
    for (guint i = 1; i < trace->origins->len; i++)
        if (differences_are_alike(first, difference_at(trace->origins, i)))
            rankset_add(alike, difference_at(trace->origins, i)->rank);
    g_autofree char *named = words_ranks(alike);
    if (rankset_count(alike))
        g_string_append_printf(text, " It began in the same way on %s.", named);
}

char *trace_range_option(const value_trace *trace)
{
    return g_strdup_printf("--values-range %" PRIu64 "-%" PRIu64, trace->range.first,
                           trace->range.last);
}

static void tell_of_range(GString *text, const value_trace *trace)
{
    g_autofree char *named = words_ranks(trace->unlogged);
    g_autofree char *option = trace_range_option(trace);
    g_string_append_printf(text,
                           "The data of %s differs in calls that the logs lack%s. The checkpoints "
                           "point to calls %" PRIu64 " to %" PRIu64 ". To name the call, record "
                           "both runs again with %s",
                           named,
                           trace->passed_over[LIKE_ROUNDING] ? ", if only by rounding"
                           : trace->range.reaches_end        ? ", if only in its final timings"
                                                             : "",
                           trace->range.first, trace->range.last, option);
}

static void tell_of_passing(GString *text, const value_trace *trace)
{
    const struct passing_site *site = &g_array_index(trace->passing, struct passing_site, 0);
    g_autofree char *what = fingerprint_describe_site(trace->jobs[BAD], site->first.prints[BAD]);
    g_autofree char *ranks = words_ranks(site->ranks);
    g_autofree char *calls = words_count(trace->passing->len, "call");
    summary_add(text, "The data differed at %s, but that did not last: %son %s, in the %s.", calls,
                trace->passing->len > 1 ? "for one, " : "", ranks, what);
    if (rankset_count(site->ranks) == 1)
        tell_of_data(text, trace, &site->first);
}

static void tell_of_good_runs(GString *text, const value_trace *control)
{
    const struct difference *first = trace_first(control);
    g_autofree char *what =
        first ? fingerprint_describe_site(control->jobs[BAD], first->prints[BAD]) : NULL;
    summary_add(text, "The program is not repeatable: the data of the good runs differs");
    if (first)
        g_string_append_printf(text, " from rank %d's %s on", first->rank, what);
    g_string_append(text, ". Where it does, only a far larger difference can be seen.");
}

char *trace_summary(const value_trace *trace)
{
    GString *text = g_string_new(NULL);
    const struct difference *first = trace_first(trace);
    if (trace->range.first) {
        tell_of_range(text, trace);
    } else if (first) {
        g_string_append(text, "First difference: ");
        tell_of_origin(text, trace, first);
        if (trace->origins->len)
            tell_of_other_origins(text, trace);
        if (!trace->differs)
            g_string_append(text, trace->passed_over[LIKE_VARYING]
                                      ? " No data changed with it by more than healthy runs do."
                                      : " No data changed with it.");
    }
    if (!trace->differs && trace->unrepeatable)
        tell_of_good_runs(text, trace->unrepeatable);
    else if (!text->len && trace->passing->len)
        tell_of_passing(text, trace);
    return g_string_free(text, text->len == 0);
}

static char *describe_origin(const value_trace *trace, const struct difference *origin)
{
    GString *reason = g_string_new("A difference began with ");
    tell_of_origin(reason, trace, origin);
    return g_string_free(reason, FALSE);
}

/* Only data that a rank computed from the very same input proves where the difference began. */
static struct finding *add_finding(struct conclusion *own, const struct difference *first,
                                   char *summary)
{
    bool is_sure = first && first->cause == CAUSE_COMPUTED && !first->doubts;
    struct finding *found =
        findings_add(own->findings, "data-differs", is_sure ? FINDING_PROVEN : FINDING_INFERRED);
    found->summary = summary;
    if (first) {
        rankset_add(found->ranks, first->rank);
        found->path = first->prints[BAD]->path;
    }
    return found;
}

/* The first has the summary, and the origins that are like its own. So has each further one. */
static void add_findings(struct conclusion *own, const value_trace *trace, const rankset *shown)
{
    const struct difference *first = trace_first(trace), *last = NULL;
    struct finding *lead = add_finding(own, first, g_strdup(own->summary->str)), *further = NULL;
    if (!first)
        rankset_add_all(lead->ranks, trace->unlogged);
    for (guint i = 1; first && i < trace->origins->len; i++) {
        const struct difference *origin = difference_at(trace->origins, i);
        if (differences_are_alike(first, origin)) {
            rankset_add(lead->ranks, origin->rank);
        } else if (rankset_contains(shown, origin->rank)) {
            if (!last || !differences_are_alike(last, origin))
                further = add_finding(own, last = origin, describe_origin(trace, origin));
            rankset_add(further->ranks, origin->rank);
        }
    }
}

static void add_suspects(struct conclusion *own, const value_trace *trace, const rankset *shown)
{
    if (!trace->origins->len)
        return;
    rankset_add_all(own->cleared, trace->unlogged);
    for (guint i = 0; i < trace->spread->len; i++)
        rankset_add(own->cleared, difference_at(trace->spread, i)->rank);
    bool has_culprit = !trace_is_common(trace);
    for (guint i = 0; has_culprit && i < trace->origins->len; i++) {
        const struct difference *origin = difference_at(trace->origins, i);
        if (origin->cause > CAUSE_TRANSIT || !rankset_contains(shown, origin->rank))
            continue;
        struct suspect suspect = {.rank = origin->rank,
                                  .reason = describe_origin(trace, origin),
                                  .path = origin->prints[BAD]->path};
        g_array_append_val(own->suspects, suspect);
    }
}

/* ---- Notes ---- */

/* "BEFORE 3 things AFTER". */
static void append_count(GString *text, const char *before, uint64_t count, const char *thing,
                         const char *after)
{
    g_autofree char *amount = words_count(count, thing);
    g_string_append_printf(text, "%s%s%s", before, amount, after);
}

char *fingerprints_describe_gaps(const struct record_fingerprinting *total)
{
    GString *text = g_string_new(NULL);
    if (total->unreadable)
        append_count(text, " Skipped ", total->unreadable, "buffer",
                     " that the host cannot read, such as GPU memory.");
    if (total->unfollowed)
        append_count(text, " Did not follow ", total->unfollowed, "transfer",
                     ", such as one-sided calls and file I/O.");
    return g_string_free(text, FALSE);
}

static void tell_of_passed_over(GString *text, const value_trace *trace)
{
    static const char *const reasons[] = {[LIKE_ROUNDING] = " within the tolerance",
                                          [LIKE_CLOCK] = " in what looks like timings",
                                          [LIKE_IGNORED] = " for --ignore",
                                          [LIKE_VARYING] = " that the good runs have too",
                                          [LIKE_PASSING] = " that did not last"};
    for (int likeness = LIKE_ROUNDING; likeness < LIKE_UNKNOWN; likeness++) {
        if (!trace->passed_over[likeness])
            continue;
        append_count(text, " Passed over ", trace->passed_over[likeness], "difference",
                     likeness == LIKE_VARYING && trace->good_runs == 1
                         ? " that another order of messages may explain"
                         : reasons[likeness]);
        if (likeness == LIKE_ROUNDING && trace->passed_by_sums)
            append_count(text, ", going only by the sums in ", trace->passed_by_sums,
                         "large payload", "");
        const struct difference *reading = &trace->first_reading;
        if (likeness == LIKE_CLOCK && reading->prints[BAD]) {
            g_autofree char *what =
                fingerprint_describe_site(trace->jobs[BAD], reading->prints[BAD]);
            g_string_append_printf(text,
                                   ", from rank %d's %s on; --compare-timings compares them too",
                                   reading->rank, what);
        }
        g_string_append_c(text, '.');
    }
}

static void add_notes(struct conclusion *own, const value_trace *trace)
{
    g_autoptr(rankset) full = rankset_new();
    struct record_fingerprinting total = fingerprints_total(trace->jobs[BAD], full);
    g_autofree char *gaps = fingerprints_describe_gaps(&total);
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, "Compared ", trace->compared, "fingerprint",
                 rankset_count(full) ? " of data, and checkpoints where the logs were full."
                                     : " of data.");
    tell_of_passed_over(text, trace);
    conclusion_note(own, "%s%s", text->str, gaps);
    if (trace->differs && trace->unrepeatable) {
        g_string_truncate(text, 0);
        tell_of_good_runs(text, trace->unrepeatable);
        conclusion_note(own, "%s", text->str);
    }
    g_autofree char *unusable = words_count(trace->unusable_runs, "further good run");
    if (trace->unusable_runs)
        conclusion_note(
            own,
            "Left out the data of %s: that needs the same --values and the same number of ranks.",
            unusable);
    if (advice_wants_control(trace))
        conclusion_note(own, "A second good run would show what differs in healthy runs too: "
                             "oddrank diff GOOD GOOD2 BAD.");
    g_autofree char *parted = words_ranks(trace->parted);
    if (rankset_count(trace->parted))
        conclusion_note(own,
                        "The data of %s was compared only until the runs made other calls; it was "
                        "the same until then.",
                        parted);
}

static void tell_of_obstacle(struct conclusion *own, const comparison *compared,
                             const value_trace *trace)
{
    g_autofree char *sentence =
        g_strdup_printf("The data in the messages was not compared: %s.", trace->obstacle);
    /* Whoever recorded both runs' data expects it to be compared. */
    bool is_expected =
        fingerprints_exist(trace->jobs[GOOD]) && fingerprints_exist(trace->jobs[BAD]);
    if (is_expected)
        summary_add(own->summary, "%s", sentence);
    if (!comparison_has_calls(compared))
        conclusion_note(own, "There were no MPI calls to compare.");
    else if (!is_expected)
        conclusion_note(own, "%s", sentence);
}

void trace_conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    const value_trace *trace = result;
    own->weight = trace->differs ? CONCLUSION_DATA : CONCLUSION_SAME_DATA;
    if (trace->obstacle) {
        tell_of_obstacle(own, compared, trace);
        return;
    }
    g_autofree char *summary = trace_summary(trace);
    if (summary)
        summary_add(own->summary, "%s", summary);
    own->is_fallback =
        !trace->differs && !trace_first(trace) && !trace->range.first && !trace->unrepeatable;
    if (trace->differs) {
        add_findings(own, trace, compared->ranks);
        add_suspects(own, trace, compared->ranks);
    }
    add_notes(own, trace);
}
