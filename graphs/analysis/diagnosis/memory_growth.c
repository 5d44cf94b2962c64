#include "graphs/analysis/diagnosis/memory_growth.h"

#include <math.h>

/* Fewer rises are steps, and say nothing of what comes next. The lower number will do if they
 * follow each other, and no new call shows that a phase began with them. */
enum { LEAST_RISES = 6, LEAST_UNBROKEN_RISES = 4 };

/* More than the recorder writes. Of a record that has more, the latest serve. */
enum { POINT_LIMIT = 128 };

/* A rise this many times the third largest of the run's second half is a one-off allocation. */
#define JUMP_FACTOR 4

/* How far the curve may lie from a hinge, as the root mean square and a share of the growth. A rate
 * that doubles halfway gives 0.05, and four even steps give 0.07. */
#define MOST_MISFIT 0.06

/* Growth levels off if its second half has less than this share of the first half's rate, or its
 * last sixth less than that share of the whole's. */
#define LEAST_LATE_RATE 0.75
#define LEAST_FINAL_RATE 0.35

/* Earlier growth is the same leak if it is within this factor for each call. */
#define SAME_LEAK_FACTOR 1.5

/* Growth must be this many times the largest fall, or it may be the latest tooth of a saw. */
#define FALL_FACTOR 2

/* A leak maps new memory, though allocators do so ahead and in large pieces. */
#define LEAST_MAPPED_SHARE 0.1

struct curve {
    size_t count;
    double when[POINT_LIMIT];
    double bytes[POINT_LIMIT];
    double rises[POINT_LIMIT]; /* up to each point, with the one-off allocations */
    double largest_fall; /* after the first quarter, in which start-up may free what it needed */
};

/* ---- The curve ---- */

static double median_of(double a, double b, double c)
{
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

/* What is freed again was never leaked, so each point gets the least that follows it. */
static void keep_floor(struct curve *curve)
{
    double *bytes = curve->bytes, peak = 0;
    for (size_t i = MAX(curve->count / 4, 1); i + 1 < curve->count; i++) {
        double lasting = median_of(bytes[i - 1], bytes[i], bytes[i + 1]);
        peak = MAX(peak, lasting);
        curve->largest_fall = MAX(curve->largest_fall, peak - lasting);
    }
    for (size_t i = curve->count; i-- > 1;)
        bytes[i - 1] = MIN(bytes[i - 1], bytes[i]);
}

static void remove_jumps(struct curve *curve)
{
    double rates[POINT_LIMIT + 1] = {0}, largest[3] = {0};
    for (size_t i = 1; i < curve->count; i++) {
        curve->rises[i] = curve->bytes[i] - curve->bytes[i - 1];
        rates[i] = curve->rises[i] / (curve->when[i] - curve->when[i - 1]);
        if (i < MIN(curve->count / 2, curve->count - MIN(curve->count, LEAST_RISES)))
            continue;
        largest[2] = median_of(largest[1], largest[2], rates[i]);
        largest[1] = median_of(largest[0], largest[1], rates[i]);
        largest[0] = MAX(largest[0], rates[i]);
    }
    for (size_t i = 1; i < curve->count; i++) {
        if (rates[i] > JUMP_FACTOR * largest[2])
            rates[i] = MIN(rates[i - 1], rates[i + 1]);
        curve->bytes[i] = curve->bytes[i - 1] + rates[i] * (curve->when[i] - curve->when[i - 1]);
    }
}

/* Of the windows that end by `until`. */
static void read_curve(struct curve *curve, const timeline *course, size_t rank, int64_t until)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    curve->count = 0;
    curve->largest_fall = 0;
    for (size_t w = count - MIN(count, POINT_LIMIT); w < count; w++) {
        int64_t end = course->starts[rank] + (int64_t)windows[w].end;
        if (end > until || (curve->count && (double)end <= curve->when[curve->count - 1]))
            continue;
        curve->when[curve->count] = (double)end;
        curve->bytes[curve->count++] = (double)windows[w].resident_bytes;
    }
    keep_floor(curve);
    remove_jumps(curve);
}

static double bytes_at(const struct curve *curve, double when)
{
    if (curve->count < 2)
        return 0;
    size_t i = 1;
    while (i + 1 < curve->count && curve->when[i] < when)
        i++;
    double part = (when - curve->when[i - 1]) / (curve->when[i] - curve->when[i - 1]);
    return curve->bytes[i - 1] + CLAMP(part, 0, 1) * (curve->bytes[i] - curve->bytes[i - 1]);
}

static double gain(const struct curve *curve, double from, double to)
{
    return bytes_at(curve, to) - bytes_at(curve, from);
}

static struct memory_growth growth_in(const struct curve *curve, const timeline *course,
                                      size_t rank, struct span span)
{
    return (struct memory_growth){span, gain(curve, (double)span.from, (double)span.to),
                                  .resident = timeline_resident(course, rank, span.to)};
}

/* ---- The hinge: level up to an onset, and a straight rise from there ---- */

struct hinge {
    double onset;
    double misfit; /* see MOST_MISFIT */
    double slope;
};

/* By least squares, to the points from `first` on. */
static struct hinge fit_at(const struct curve *curve, size_t first, double onset)
{
    double n = (double)(curve->count - first), x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = first; i < curve->count; i++) {
        double since = MAX(curve->when[i] - onset, 0),
               bytes = curve->bytes[i] - curve->bytes[first];
        x += since;
        y += bytes;
        xx += since * since;
        xy += since * bytes;
        yy += bytes * bytes;
    }
    double slope = (xy - x * y / n) / (xx - x * x / n);
    double squares = yy - y * y / n - slope * (xy - x * y / n);
    double grown = curve->bytes[curve->count - 1] - curve->bytes[first];
    return (struct hinge){onset, grown > 0 ? sqrt(MAX(squares, 0) / n) / grown : INFINITY, slope};
}

/* Tries `cuts` onsets in each window. */
static struct hinge fit(const struct curve *curve, size_t first, int cuts)
{
    struct hinge best = {curve->when[first], INFINITY, 0};
    for (size_t i = first; i + 2 < curve->count; i++) {
        for (int cut = 0; cut < cuts; cut++) {
            double onset = curve->when[i] + (curve->when[i + 1] - curve->when[i]) * cut / cuts;
            struct hinge tried = fit_at(curve, first, onset);
            best = tried.misfit < best.misfit ? tried : best;
        }
    }
    return best;
}

/* Leaves out as little of the start as lets a hinge fit. False if none does. A large leak dwarfs
 * start-up, so more is left out if that bares a level stretch and fits far better. */
static bool find_onset(const struct curve *curve, double *onset)
{
    struct hinge best = {.misfit = INFINITY};
    size_t start = 0;
    for (size_t first = 0; first + LEAST_RISES < curve->count; first += 1 + first / 3) {
        bool has_fit = best.misfit <= MOST_MISFIT;
        if (has_fit && (first > curve->count / 3 || best.misfit < MOST_MISFIT / 16))
            break;
        struct hinge tried = fit(curve, first, 1);
        if (!has_fit || (tried.misfit < best.misfit / 2 && tried.onset > curve->when[first] &&
                         gain(curve, curve->when[first], tried.onset) <
                             tried.slope / 3 * (tried.onset - curve->when[first]))) {
            best = tried;
            start = first;
        }
    }
    if (best.misfit > MOST_MISFIT)
        return false;
    /* The rest of start-up would pull the level down, and the onset forward. */
    double halfway = (curve->when[start] + best.onset) / 2;
    while (curve->when[start + 1] <= halfway)
        start++;
    *onset = fit(curve, start, 4).onset;
    return true;
}

/* ---- Steadiness ---- */

static bool rises_often(const struct curve *curve, double onset, bool is_new_phase)
{
    double end = curve->when[curve->count - 1], rate = gain(curve, onset, end) / (end - onset);
    size_t rises = 0, unbroken = 0, longest = 0;
    for (size_t i = 1; i < curve->count; i++) {
        double least = rate / 4 * (curve->when[i] - curve->when[i - 1]);
        bool has_risen = curve->when[i] > onset && curve->bytes[i] - curve->bytes[i - 1] > least;
        rises += has_risen;
        unbroken = has_risen ? unbroken + 1 : 0;
        longest = MAX(longest, unbroken);
    }
    return rises >= LEAST_RISES || (longest >= LEAST_UNBROKEN_RISES && !is_new_phase);
}

/* Whether the rate from `late` on is at least `share` of that in `early`: for each second, or else
 * for each call, since a program that leaks in each step may take its steps more slowly. */
static bool keeps_up(const struct curve *curve, const timeline *course, size_t rank,
                     struct span early, struct span late, double share)
{
    double before = gain(curve, (double)early.from, (double)early.to);
    double after = gain(curve, (double)late.from, (double)late.to);
    double slowing =
        timeline_sum(course, rank, late).calls / MAX(timeline_sum(course, rank, early).calls, 1);
    double lengths = span_length(late) / span_length(early);
    return after >= share * before * CLAMP(slowing, lengths / 4, lengths);
}

/* A leak in each step changes its rate with the pace of the steps, and the hinge fits only the part
 * after that. So the windows before it that gained as much for each call are added. */
static struct memory_growth trace_back(const struct curve *curve, const timeline *course,
                                       size_t rank, struct memory_growth growth)
{
    double per_call = growth.bytes / MAX(timeline_sum(course, rank, growth.span).calls, 1);
    size_t end = 0;
    while (end + 1 < curve->count && curve->when[end + 1] <= (double)growth.span.from)
        end++;
    struct memory_growth longer = growth;
    longer.bytes += gain(curve, curve->when[end], (double)growth.span.from);
    size_t i = end;
    for (; i > 0; i--) {
        struct span window = {(int64_t)curve->when[i - 1], (int64_t)curve->when[i]};
        double due = per_call * timeline_sum(course, rank, window).calls;
        if (curve->rises[i] <= due / SAME_LEAK_FACTOR || curve->rises[i] > due * SAME_LEAK_FACTOR)
            break;
        longer.span.from = window.from;
        longer.bytes += curve->rises[i];
    }
    return end - i >= LEAST_UNBROKEN_RISES ? longer : growth;
}

static bool find_until(const timeline *course, size_t rank, int64_t until, double least_bytes,
                       struct memory_growth *found)
{
    struct curve curve;
    read_curve(&curve, course, rank, until);
    if (curve.count <= LEAST_RISES)
        return false;
    double end = curve.when[curve.count - 1], onset;
    /* Growth from the very start has half of its bytes in the second half. Most ranks stop here. */
    double middle = MIN(end / 2, curve.when[curve.count - 1 - LEAST_RISES]);
    if (gain(&curve, middle, end) < least_bytes / 3 || !find_onset(&curve, &onset))
        return false;
    struct span span = {(int64_t)onset, MIN((int64_t)end, until)};
    int64_t half = span.to - (span.to - span.from) / 2, sixth = span.to - (span.to - span.from) / 6;
    struct span early = {span.from, half};
    struct span late = {half, span.to};
    if (gain(&curve, onset, end) < MAX(least_bytes, FALL_FACTOR * curve.largest_fall) ||
        !rises_often(&curve, onset, timeline_sum(course, rank, early).fresh_paths >= 1) ||
        !keeps_up(&curve, course, rank, early, late, LEAST_LATE_RATE) ||
        !keeps_up(&curve, course, rank, span, (struct span){sixth, span.to}, LEAST_FINAL_RATE))
        return false;
    *found = trace_back(&curve, course, rank, growth_in(&curve, course, rank, span));
    struct memory_growth latest = growth_in(&curve, course, rank, late);
    if (fabs(log(memory_growth_rate(&latest) / memory_growth_rate(found))) > log(SAME_LEAK_FACTOR))
        found->latest_rate = memory_growth_rate(&latest);
    return true;
}

bool memory_growth_find(const timeline *course, size_t rank, bool has_exited, double least_bytes,
                        struct memory_growth *found)
{
    if (profile_rank_entry_count(profile_rank_at(course->job, rank), RECORD_WINDOWS) <= LEAST_RISES)
        return false;
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    /* An exit repeats the last heartbeat's reading. */
    count -= has_exited && windows[count - 1].resident_bytes == windows[count - 2].resident_bytes;
    /* The way out begins where memory first falls in the last windows, or MPI's calls end. */
    size_t last = count - 1;
    for (size_t w = last; has_exited && w + MAX(3, count / 8) >= count; w--)
        if (!windows[w].calls || windows[w].resident_bytes < windows[w - 1].resident_bytes)
            last = w - 1;
    for (size_t w = count - 1;; w = last) {
        int64_t until = course->starts[rank] + (int64_t)windows[w].end;
        bool has_fallen = w > last && windows[w].resident_bytes < windows[last].resident_bytes;
        if (!has_fallen && find_until(course, rank, until, least_bytes, found))
            return true;
        if (w == last)
            return false;
    }
}

struct memory_growth memory_growth_within(const timeline *course, size_t rank, struct span span)
{
    struct curve curve;
    read_curve(&curve, course, rank, span.to);
    return growth_in(&curve, course, rank, span);
}

bool memory_growth_is_first_use(const timeline *course, size_t rank,
                                const struct memory_growth *growth)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count, first = 0;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    while (first + 1 < count &&
           course->starts[rank] + (int64_t)windows[first].end <= growth->span.from)
        first++;
    double least = LEAST_MAPPED_SHARE * growth->bytes;
    for (size_t w = first;
         w < count && course->starts[rank] + (int64_t)windows[w].end <= growth->span.to; w++)
        if ((double)windows[w].data_bytes - (double)windows[first].data_bytes >= least ||
            (double)windows[w].address_space_bytes - (double)windows[first].address_space_bytes >=
                least)
            return false;
    return count && windows[first].address_space_bytes;
}
