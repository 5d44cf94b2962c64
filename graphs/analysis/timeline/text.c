#include <math.h>

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/timeline/views.h"
#include "graphs/render/sections.h"

/* A shorter run is mostly its start and its end. */
#define SHORTEST_COURSE_NS 2e9
/* Of a peak over both ends, to be worth telling. */
#define NOTABLE_PEAK 1.1

enum {
    MOST_SLICES = 32,
    PACES_SHOWN = 12,
    NO_LEAKER = -1,
    TIGHT_ROOM = 10, /* the usual length of a list that is cut to one when nothing else fits */
};

/* A value for each of some equal slices of the run; negative where it is not known. */
struct curve {
    size_t count;
    double values[MOST_SLICES];
    double most;
};

static size_t slice_count(const timeline *axis)
{
    return MIN(axis->count, MOST_SLICES);
}

static struct span slice_at(const timeline *axis, size_t index)
{
    double length = span_length(axis->run) / (double)slice_count(axis);
    return (struct span){(int64_t)(length * (double)index),
                         (int64_t)(length * (double)(index + 1))};
}

static void curve_add(struct curve *curve, double value)
{
    curve->values[curve->count++] = value;
    curve->most = MAX(curve->most, value);
}

/* From 0 to `top`. The lowest bar is for 0 alone, so that slow is not taken for stopped. */
static const char *sparkline(page *out, const struct curve *curve, double top)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    const char *const *bars = g_get_charset(NULL) ? blocks : letters;
    const double highest = G_N_ELEMENTS(blocks) - 1;
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < curve->count; i++) {
        double value = curve->values[i];
        size_t bar = value > 0 ? (size_t)CLAMP(round(highest * value / top), 1, highest) : 0;
        g_string_append(line, value < 0 ? " " : bars[bar]);
    }
    return page_keep(out, g_string_free(line, false));
}

static const char *amount(page *out, enum record_unit unit, double value)
{
    return section_amount(out, unit, (int64_t)CLAMP(value + 0.5, 0, 0x1p62));
}

/* "48 a second", "2.5 a minute". */
static const char *rate(page *out, enum record_unit unit, double each_second)
{
    double seconds = each_second >= 1 ? 1 : each_second * 60 >= 1 ? 60 : 3600;
    double value = each_second * seconds;
    return page_format(out, "%s %s",
                       unit == RECORD_UNIT_COUNT && value < 100 ? page_format(out, "%.3g", value)
                                                                : amount(out, unit, value),
                       seconds == 1    ? "a second"
                       : seconds == 60 ? "a minute"
                                       : "an hour");
}

static void add_rates(page *out, const char *title, enum record_unit unit,
                      const struct curve *curve)
{
    page_row(out, STYLE_PLAIN, "%s\t%s\tup to %s", title, sparkline(out, curve, curve->most),
             rate(out, unit, curve->most));
}

static double per_second(double value, struct span span)
{
    return value * SECOND_NS / span_length(span);
}

static void add_steps(page *out, const struct course *course)
{
    struct curve curve = {0};
    for (size_t i = 0; i < slice_count(course->axis); i++) {
        struct span slice = slice_at(course->axis, i);
        curve_add(&curve, per_second(steps_in(course->axis, course->steps, slice), slice));
    }
    add_rates(out, "Steps", RECORD_UNIT_COUNT, &curve);
}

/* For the mean of some ranks. */
static void find_curves(const struct course *course, const size_t *ranks, size_t count,
                        struct curve curves[MEASURES])
{
    struct span slices[MOST_SLICES] = {0};
    size_t length = slice_count(course->axis);
    for (size_t i = 0; i < length; i++)
        slices[i] = slice_at(course->axis, i);
    g_autofree struct summary *summaries = course_summarize(course, ranks, count, slices, length);
    for (size_t i = 0; i < length; i++) {
        struct measures mean = summaries[i].mean;
        /* Wherever the thread was, as the table of threads counts it. */
        mean.of[MEASURE_NO_CORE] += mean.of[MEASURE_NO_CORE_IN_MPI];
        for (size_t m = 0; m < MEASURES; m++) {
            bool is_sum = m >= MEASURE_CALLS && m < MEASURE_RESIDENT;
            double value = is_sum ? per_second(mean.of[m], slices[i]) : round(mean.of[m]);
            curve_add(&curves[m], mean.is_known ? value : -1);
        }
    }
}

/* Without `is_thorough`, only the first that is not all 0. */
static void add_measures(page *out, const struct course *course, const size_t *ranks, size_t count,
                         bool is_thorough)
{
    static const struct {
        enum measure measure;
        const char *title;
    } rows[] = {{MEASURE_CALLS, "MPI calls"}, {MEASURE_COMPUTING, "Computing"},
                {MEASURE_MPI, "In MPI"},      {MEASURE_BLOCKED, "Blocked"},
                {MEASURE_NO_CORE, "No core"}, {MEASURE_READ, "Read"},
                {MEASURE_WRITTEN, "Written"}};
    struct curve curves[MEASURES] = {0};
    find_curves(course, ranks, count, curves);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        enum measure measure = rows[i].measure;
        const struct curve *curve = &curves[measure];
        if (curve->most <= 0)
            continue;
        if (measure < MEASURE_CALLS)
            page_row(out, STYLE_PLAIN, "%s\t%s\tup to %.3g%% of the time", rows[i].title,
                     sparkline(out, curve, PERMILLE), 100 * curve->most / PERMILLE);
        else
            add_rates(out, rows[i].title,
                      measure == MEASURE_CALLS ? RECORD_UNIT_COUNT : RECORD_UNIT_BYTES, curve);
        if (!is_thorough)
            return;
    }
}

/* The end of the first window with a step, or else of the very first. */
static int64_t end_of_start_up(const struct course *course)
{
    const timeline *axis = course->axis;
    for (size_t w = 0; course->steps.path && w < axis->count; w++)
        if (steps_by(axis, course->steps, axis->windows[w].to) >= 1)
            return axis->windows[w].to;
    return axis->windows[0].to;
}

static int32_t find_leaker(const report *found)
{
    const GPtrArray *findings = found->verdict->findings;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (g_str_equal(finding->rule, "memory-leak") && finding->suspects->len)
            return finding_suspect(finding, 0)->rank;
    }
    return NO_LEAKER;
}

/* Of the rank that leaks, or else of the one that had the most. */
static void add_memory(page *out, const struct course *course, const size_t *ranks, size_t count,
                       int32_t leaker)
{
    const timeline *axis = course->axis;
    size_t rank = 0;
    double peak = 0;
    for (size_t i = 0; i < count; i++) {
        double own = (double)profile_rank_at(axis->job, ranks[i])->windows.peak_resident_bytes;
        bool leaks = course_rank(course, ranks[i]) == leaker;
        if (leaks || own > peak) {
            rank = ranks[i];
            peak = own;
        }
        if (leaks)
            break;
    }
    if (peak <= 0)
        return;
    struct curve curves[MEASURES] = {0};
    find_curves(course, &rank, 1, curves);
    double first = timeline_resident(axis, rank, end_of_start_up(course));
    double last = timeline_resident(axis, rank, axis->run.to);
    page_row(out, STYLE_PLAIN, "Memory\t%s\t%s%s%s",
             sparkline(out, &curves[MEASURE_RESIDENT], peak),
             section_range(out, RECORD_UNIT_BYTES, (int64_t)MIN(first, 0x1p62),
                           (int64_t)MIN(last, 0x1p62)),
             peak > NOTABLE_PEAK * MAX(first, last)
                 ? page_format(out, ", peak %s", amount(out, RECORD_UNIT_BYTES, peak))
                 : "",
             count > 1 ? page_format(out, " on rank %d", course_rank(course, rank)) : "");
}

/* Those of the run's last loop come first, and among them the most regular. */
static int compare_paces(const void *a, const void *b)
{
    const struct record_pace *one = a, *other = b;
    if (one->last != other->last)
        return one->last > other->last ? -1 : 1;
    return (one->longest_pause > other->longest_pause) -
           (one->longest_pause < other->longest_pause);
}

static void write_paces(page *out, const struct course *course, size_t rank)
{
    const profile *job = course->axis->job;
    struct profile_entries entries = profile_rank_entries(profile_rank_at(job, rank), RECORD_PACES);
    const struct record_pace *all = entries.start;
    g_autoptr(GArray) paces = g_array_new(false, false, sizeof *all);
    for (size_t i = 0; i < entries.count; i++)
        if (all[i].path != PROFILE_ROOT && all[i].heartbeats > 1)
            g_array_append_val(paces, all[i]);
    if (!paces->len)
        return;
    g_array_sort(paces, compare_paces);
    size_t limit = page_limit(out, PACES_SHOWN);
    page_heading(out, "Recurring calls of rank %d", course_rank(course, rank));
    page_row(out, STYLE_FAINT, "Last taken at\tLongest pause\tCall");
    for (guint i = 0; i < MIN(paces->len, limit); i++) {
        const struct record_pace *pace = &g_array_index(paces, struct record_pace, i);
        int64_t last = course->axis->starts[rank] + (int64_t)(pace->last * RECORD_PACE_UNIT_NS);
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", section_amount(out, RECORD_UNIT_MOMENT, last),
                 section_amount(out, RECORD_UNIT_DURATION,
                                (int64_t)(pace->longest_pause * RECORD_PACE_UNIT_NS)),
                 page_keep(out, words_site(job, pace->path)));
    }
    page_table(out, 2, "rrl");
    section_rest(out, paces->len, limit, "call path");
}

static void write_heading(page *out, const struct course *course)
{
    const timeline *axis = course->axis;
    const char *length = section_amount(out, RECORD_UNIT_DURATION, axis->run.to);
    if (!course->steps.path) {
        page_heading(out, "Course of the run: %s", length);
        return;
    }
    double steps = steps_by(axis, course->steps, axis->run.to);
    page_heading(out, "Course of the run: %s, %s counted by %s", length,
                 section_count(out, (int64_t)MIN(steps + 0.5, 0x1p62), "step"),
                 page_keep(out, words_site(axis->job, course->steps.path)));
}

static void write_each_rank(page *out, const struct course *course)
{
    for (size_t i = 0; i < course->rank_count; i++) {
        page_row(out, STYLE_FAINT, "Rank %d", course_rank(course, course->ranks[i]));
        add_measures(out, course, &course->ranks[i], 1, true);
        add_memory(out, course, &course->ranks[i], 1, NO_LEAKER);
    }
    page_table(out, 2, "lll");
    for (size_t i = 0; i < course->rank_count; i++)
        write_paces(out, course, course->ranks[i]);
}

static void write_all_ranks(page *out, const report *found, const struct course *course)
{
    bool is_full = page_is_endless(out);
    if (is_full && course->rank_count > 1)
        page_row(out, STYLE_FAINT, "The mean rank");
    if (is_full || !course->steps.path)
        add_measures(out, course, course->ranks, course->rank_count, is_full);
    add_memory(out, course, course->ranks, course->rank_count, find_leaker(found));
    page_table(out, 2, "lll");
    for (size_t i = 0; is_full && i < course->rank_count; i++)
        if (course->ranks[i] == course->steps.rank ||
            rankset_contains(course->blamed, course_rank(course, course->ranks[i])))
            write_paces(out, course, course->ranks[i]);
}

void course_write_text(page *out, const report *found, const void *result)
{
    const struct course *course = result;
    if (span_length(course->axis->run) < SHORTEST_COURSE_NS || page_limit(out, TIGHT_ROOM) == 1)
        return;
    write_heading(out, course);
    if (course->steps.path)
        add_steps(out, course);
    if (found->is_focused)
        write_each_rank(out, course);
    else
        write_all_ranks(out, found, course);
}
