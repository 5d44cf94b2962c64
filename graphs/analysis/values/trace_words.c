#include "graphs/analysis/values/trace_words.h"

#include <inttypes.h>

#include "graphs/analysis/finding.h"
#include "graphs/analysis/values/prints.h"
#include "graphs/render/words.h"

struct shown_numbers trace_numbers(const value_trace *trace, const struct difference *found)
{
    const struct record_fingerprint *good = found->prints[GOOD], *bad = found->prints[BAD];
    const double *before = print_numbers(found->records[GOOD], good);
    const double *now = print_numbers(found->records[BAD], bad);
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
    g_autofree char *before = print_format_number(good, shown.values[GOOD]);
    g_autofree char *now = print_format_number(bad, shown.values[BAD]);
    if (good->bytes != bad->bytes)
        g_string_append_printf(text, " It has %" PRIu64 " bytes, and had %" PRIu64 ".", bad->bytes,
                               good->bytes);
    else if (good->peer != bad->peer && !print_is_received(bad))
        g_string_append(text, " It names another operation.");
    else if (shown.kind == SHOWN_SUM)
        g_string_append_printf(text, " Its %" PRIu32 " numbers add up to %s, and did to %s.",
                               bad->number_count, now, before);
    else if (shown.kind == SHOWN_ELEMENT && bad->number_count == 1)
        g_string_append_printf(text, " The number is %s, and was %s.", now, before);
    else if (shown.kind == SHOWN_ELEMENT)
        g_string_append_printf(text, " Element %zu is %s, and was %s.", shown.element, now, before);
}

static void tell_of_innocence(GString *text, unsigned doubts)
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
    g_autofree char *what = print_describe_site(trace->jobs[BAD], origin->prints[BAD]);
    g_string_append_printf(text, "rank %d's %s.", origin->rank, what);
    switch (origin->cause) {
    case CAUSE_COMPUTED:
        tell_of_innocence(text, origin->doubts);
        break;
    case CAUSE_REDUCTION:
        g_string_append(text, origin->doubts & DOUBT_ROUNDING
                                  ? " All inputs were within the tolerance, so the reduction "
                                    "magnified their rounding, or its order changed."
                                  : " All inputs were the same, so the order of the reduction "
                                    "changed.");
        break;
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

char *trace_summary(const value_trace *trace)
{
    GString *text = g_string_new(NULL);
    const GArray *known = trace->origins->len ? trace->origins : trace->spread;
    if (trace->range.first) {
        tell_of_range(text, trace);
    } else if (known->len) {
        g_string_append(text, "First difference: ");
        tell_of_origin(text, trace, difference_at(known, 0));
        if (trace->origins->len)
            tell_of_other_origins(text, trace);
        if (!trace->differs)
            g_string_append(text, " No data changed with it.");
    }
    return g_string_free(text, text->len == 0);
}

/* When it began alike on every rank, none is to blame. */
static bool is_common(const value_trace *trace)
{
    size_t count = 0;
    for (guint i = 0; i < trace->origins->len; i++)
        count += differences_are_alike(difference_at(trace->origins, 0),
                                       difference_at(trace->origins, i));
    return count > 1 && count == profile_rank_count(trace->jobs[BAD]);
}

void trace_accuse(const value_trace *trace, const rankset *shown, GArray *suspects, size_t kept)
{
    g_autoptr(rankset) accused = rankset_new();
    g_autoptr(rankset) followers = rankset_copy(trace->unlogged);
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    bool has_culprit = !is_common(trace);
    for (guint i = 0; i < trace->spread->len; i++)
        rankset_add(followers, difference_at(trace->spread, i)->rank);
    for (guint i = 0; i < trace->origins->len; i++) {
        const struct difference *origin = difference_at(trace->origins, i);
        if (!has_culprit || origin->cause > CAUSE_TRANSIT || !rankset_contains(shown, origin->rank))
            continue;
        GString *reason = g_string_new("A difference began with ");
        tell_of_origin(reason, trace, origin);
        struct suspect suspect = {origin->rank, g_string_free(reason, FALSE),
                                  origin->prints[BAD]->path};
        g_array_append_val(first, suspect);
        rankset_add(accused, origin->rank);
    }
    for (guint i = suspects->len; i-- > 0;) {
        int32_t rank = g_array_index(suspects, struct suspect, i).rank;
        if (rankset_contains(accused, rank) ||
            (i >= kept && trace->origins->len && rankset_contains(followers, rank)))
            g_array_remove_index(suspects, i);
    }
    g_array_prepend_vals(suspects, first->data, first->len);
}

/* ---- Notes ---- */

static void append_count(GString *text, uint64_t count, const char *thing)
{
    g_autofree char *amount = words_count(count, thing);
    g_string_append(text, amount);
}

char *prints_describe_gaps(const struct record_fingerprinting *total)
{
    GString *text = g_string_new(NULL);
    if (total->unreadable) {
        g_string_append(text, " Skipped ");
        append_count(text, total->unreadable, "buffer");
        g_string_append(text, " that the host cannot read, such as GPU memory.");
    }
    if (total->unfollowed) {
        g_string_append(text, " Did not follow ");
        append_count(text, total->unfollowed, "transfer");
        g_string_append(text, ", such as one-sided calls and file I/O.");
    }
    return g_string_free(text, FALSE);
}

static void tell_of_passed_over(GString *text, const value_trace *trace)
{
    static const char *const reasons[] = {[LIKE_ROUNDING] = " within the tolerance",
                                          [LIKE_CLOCK] = " in what looks like timings",
                                          [LIKE_IGNORED] = " for --ignore"};
    for (int likeness = LIKE_ROUNDING; likeness <= LIKE_IGNORED; likeness++) {
        if (!trace->passed_over[likeness])
            continue;
        g_string_append(text, " Passed over ");
        append_count(text, trace->passed_over[likeness], "difference");
        g_string_append(text, reasons[likeness]);
        if (likeness == LIKE_ROUNDING && trace->passed_by_sums) {
            g_string_append(text, ", going only by the sums in ");
            append_count(text, trace->passed_by_sums, "large payload");
        }
        bool has_example = likeness == LIKE_CLOCK && trace->first_reading.prints[BAD];
        g_autofree char *what =
            has_example ? print_describe_site(trace->jobs[BAD], trace->first_reading.prints[BAD])
                        : NULL;
        if (what)
            g_string_append_printf(text,
                                   ", from rank %d's %s on; --compare-timings compares them too",
                                   trace->first_reading.rank, what);
        g_string_append_c(text, '.');
    }
}

void trace_add_notes(const value_trace *trace, GPtrArray *notes)
{
    g_autoptr(rankset) full = rankset_new();
    struct record_fingerprinting total = prints_total(trace->jobs[BAD], full);
    g_autofree char *gaps = prints_describe_gaps(&total);
    GString *text = g_string_new("Compared ");
    append_count(text, trace->compared, "fingerprint");
    g_string_append(text, rankset_count(full)
                              ? " of data, and checkpoints where the logs were full."
                              : " of data.");
    tell_of_passed_over(text, trace);
    g_ptr_array_add(notes, g_string_free(g_string_append(text, gaps), FALSE));
    g_autofree char *parted = words_ranks(trace->parted);
    if (rankset_count(trace->parted))
        g_ptr_array_add(notes, g_strdup_printf("The data of %s was compared only until the runs "
                                               "made other calls; it was the same until then.",
                                               parted));
}
