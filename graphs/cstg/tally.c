#include "graphs/cstg/tally.h"

#include <errno.h>
#include <inttypes.h>

static GArray *runs_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct profile_run));
}

static struct profile_run *run_at(const GArray *runs, size_t index)
{
    return &g_array_index(runs, struct profile_run, index);
}

void tally_clear(struct tally *tally)
{
    if (tally->runs)
        g_array_unref(tally->runs);
    *tally = (struct tally){0};
}

static gboolean combine(int64_t *value, int64_t other, enum record_combine how)
{
    if (how == RECORD_COMBINE_SUM)
        return !__builtin_add_overflow(*value, other, value);
    *value = how == RECORD_COMBINE_MINIMUM ? MIN(*value, other) : MAX(*value, other);
    return TRUE;
}

gboolean tally_add_total(struct tally *tally, int64_t value, enum record_combine how)
{
    if (tally->has_total)
        return combine(&tally->total, value, how);
    tally->has_total = true;
    tally->total = value;
    return TRUE;
}

/* `run` starts after the last of `runs`. */
static void append_joining(GArray *runs, struct profile_run run)
{
    struct profile_run *last = runs->len ? run_at(runs, runs->len - 1) : NULL;
    if (last && last->value == run.value && last->last == run.first - 1)
        last->last = run.last;
    else
        g_array_append_val(runs, run);
}

/* Walks settled runs from rank `from` on. */
struct cursor {
    const GArray *runs;
    guint index;
};

static const struct profile_run *cursor_reach(struct cursor *cursor, int64_t from)
{
    while (cursor->index < cursor->runs->len && run_at(cursor->runs, cursor->index)->last < from)
        cursor->index++;
    return cursor->index < cursor->runs->len ? run_at(cursor->runs, cursor->index) : NULL;
}

static gboolean merge_settled(GArray *merged, const GArray *left, const GArray *right,
                              enum record_combine how)
{
    struct cursor cursors[] = {{left, 0}, {right, 0}};
    for (int64_t from = 0;;) {
        const struct profile_run *early = cursor_reach(&cursors[0], from);
        const struct profile_run *late = cursor_reach(&cursors[1], from);
        if (!early || (late && late->first < early->first)) {
            const struct profile_run *swapped = early;
            early = late;
            late = swapped;
        }
        if (!early)
            return TRUE;
        struct profile_run piece = {(int32_t)MAX(from, early->first), early->last, early->value};
        if (late && late->first > piece.first) {
            piece.last = MIN(piece.last, late->first - 1);
        } else if (late) {
            piece.last = MIN(piece.last, late->last);
            if (!combine(&piece.value, late->value, how))
                return FALSE;
        }
        append_joining(merged, piece);
        from = (int64_t)piece.last + 1;
    }
}

/* A merge sort that combines where runs overlap. */
static gboolean sort_runs(GArray *sorted, const struct profile_run *runs, size_t count,
                          enum record_combine how)
{
    size_t ordered = 1;
    while (ordered < count && runs[ordered - 1].last < runs[ordered].first)
        ordered++;
    if (ordered >= count) {
        for (size_t i = 0; i < count; i++)
            append_joining(sorted, runs[i]);
        return TRUE;
    }
    size_t half = MAX(ordered, count / 2);
    g_autoptr(GArray) left = runs_new();
    g_autoptr(GArray) right = runs_new();
    return sort_runs(left, runs, half, how) && sort_runs(right, runs + half, count - half, how) &&
           merge_settled(sorted, left, right, how);
}

gboolean tally_settle(struct tally *tally, enum record_combine how)
{
    if (!tally->runs || tally->settled == tally->runs->len)
        return TRUE;
    g_autoptr(GArray) unsettled = tally->runs;
    tally->runs = runs_new();
    gboolean fits = sort_runs(tally->runs, run_at(unsettled, 0), unsettled->len, how);
    tally->settled = tally->runs->len;
    return fits;
}

gboolean tally_add_run(struct tally *tally, struct profile_run run, enum record_combine how)
{
    if (!tally->runs)
        tally->runs = runs_new();
    GArray *runs = tally->runs;
    if (tally->settled == runs->len &&
        (!runs->len || run_at(runs, runs->len - 1)->last < run.first)) {
        append_joining(runs, run);
        tally->settled = runs->len;
        return TRUE;
    }
    g_array_append_val(runs, run);
    /* Sorting only when the array has doubled bounds both its size and the time for each run. */
    return runs->len < 2 * tally->settled + 32 || tally_settle(tally, how);
}

const struct profile_run *tally_runs(const struct tally *tally, size_t *count)
{
    *count = tally->runs ? tally->runs->len : 0;
    return *count ? run_at(tally->runs, 0) : NULL;
}

gboolean tally_add_runs(struct tally *tally, const struct tally *other, enum record_combine how)
{
    size_t count;
    const struct profile_run *runs = tally_runs(other, &count);
    for (size_t i = 0; i < count; i++)
        if (!tally_add_run(tally, runs[i], how))
            return FALSE;
    return TRUE;
}

gboolean tally_total_runs(struct tally *tally, enum record_combine across_ranks)
{
    size_t count;
    const struct profile_run *runs = tally_runs(tally, &count);
    tally->total = 0;
    tally->has_total = false;
    for (size_t i = 0; i < count; i++) {
        int64_t ranks = (int64_t)runs[i].last - runs[i].first + 1;
        int64_t value = runs[i].value;
        if (across_ranks == RECORD_COMBINE_SUM && __builtin_mul_overflow(value, ranks, &value))
            return FALSE;
        if (!tally_add_total(tally, value, across_ranks))
            return FALSE;
    }
    return TRUE;
}

gboolean tally_subtract(struct tally *result, const struct tally *a, const struct tally *b)
{
    result->has_total = a->has_total || b->has_total;
    if (__builtin_sub_overflow(a->total, b->total, &result->total) ||
        !tally_add_runs(result, a, RECORD_COMBINE_SUM))
        return FALSE;
    size_t count;
    const struct profile_run *runs = tally_runs(b, &count);
    for (size_t i = 0; i < count; i++) {
        struct profile_run run = runs[i];
        if (__builtin_sub_overflow(0, runs[i].value, &run.value) ||
            !tally_add_run(result, run, RECORD_COMBINE_SUM))
            return FALSE;
    }
    return tally_settle(result, RECORD_COMBINE_SUM);
}

static size_t first_reaching(const struct profile_run *runs, size_t count, int rank)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (runs[middle].last < rank)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

gboolean tally_narrow(struct tally *result, const struct tally *whole, const rankset *only,
                      enum record_combine across_ranks)
{
    size_t run_count, range_count;
    const struct profile_run *runs = tally_runs(whole, &run_count);
    const struct rank_range *ranges = rankset_ranges(only, &range_count);
    for (size_t r = 0; r < range_count; r++) {
        for (size_t i = first_reaching(runs, run_count, ranges[r].first);
             i < run_count && runs[i].first <= ranges[r].last; i++) {
            struct profile_run piece = {MAX(runs[i].first, ranges[r].first),
                                        MIN(runs[i].last, ranges[r].last), runs[i].value};
            tally_add_run(result, piece, across_ranks);
        }
    }
    return tally_total_runs(result, across_ranks);
}

static int64_t scaled(int64_t value, double share)
{
    return share < 1 ? (int64_t)((double)value * share + (value < 0 ? -0.5 : 0.5)) : value;
}

gboolean tally_scale(struct tally *result, const struct tally *whole, double share)
{
    size_t count;
    const struct profile_run *runs = tally_runs(whole, &count);
    for (size_t i = 0; i < count; i++)
        tally_add_run(
            result, (struct profile_run){runs[i].first, runs[i].last, scaled(runs[i].value, share)},
            RECORD_COMBINE_SUM);
    /* The ranks' parts must come to the total. */
    if (count)
        return tally_total_runs(result, RECORD_COMBINE_SUM);
    result->has_total = whole->has_total;
    result->total = scaled(whole->total, share);
    return TRUE;
}

char *tally_format_runs(const struct tally *tally)
{
    GString *text = g_string_new(NULL);
    size_t count;
    const struct profile_run *runs = tally_runs(tally, &count);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%d", i ? " " : "", runs[i].first);
        if (runs[i].last > runs[i].first)
            g_string_append_printf(text, "-%d", runs[i].last);
        g_string_append_printf(text, ":%" PRId64, runs[i].value);
    }
    return g_string_free(text, FALSE);
}

static gboolean take_number(const char **cursor, int64_t least, int64_t most, int64_t *number)
{
    char *end;
    errno = 0;
    *number = g_ascii_strtoll(*cursor, &end, 10);
    gboolean found = end != *cursor && errno == 0;
    *cursor = end;
    return found && least <= *number && *number <= most;
}

gboolean tally_parse_runs(struct tally *tally, const char *text)
{
    for (int64_t first, last = -1, value; *text;) {
        if (!take_number(&text, last + 1, INT32_MAX, &first))
            return FALSE;
        last = first;
        if (*text == '-') {
            text++;
            if (!take_number(&text, first, INT32_MAX, &last))
                return FALSE;
        }
        if (*text++ != ':' || !take_number(&text, INT64_MIN, INT64_MAX, &value))
            return FALSE;
        tally_add_run(tally, (struct profile_run){(int32_t)first, (int32_t)last, value},
                      RECORD_COMBINE_SUM);
    }
    return TRUE;
}
