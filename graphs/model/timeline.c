#include "graphs/model/timeline.h"

#include <stdlib.h>

/* Ranks leave MPI_Init together, so hosts that disagree on that by more have clocks that differ. */
#define CLOCK_TOLERANCE_NS INT64_C(500000000)

/* Sums of a few of these do not overflow, whatever a damaged record holds. */
static int64_t bounded(int64_t ns)
{
    return CLAMP(ns, -(INT64_MAX / 16), INT64_MAX / 16);
}

const struct record_window *timeline_windows(const profile *job, size_t rank, size_t *count)
{
    struct profile_entries entries =
        profile_rank_entries(profile_rank_at(job, rank), RECORD_WINDOWS);
    *count = entries.count;
    return entries.start;
}

static struct span span_of(const timeline *course, size_t rank, const struct record_window *window)
{
    return (struct span){course->starts[rank] + (int64_t)window->start,
                         course->starts[rank] + (int64_t)window->end};
}

/* For each rank, the moment at which MPI_Init returned, or 0. */
static int64_t *find_init_returns(const profile *job)
{
    const struct profile_metric *first = profile_find_metric(job, "first_seen");
    const struct profile_metric *time = profile_find_metric(job, "time");
    int64_t *returns = g_new0(int64_t, profile_rank_count(job));
    for (size_t s = 0; first && time && s < profile_series_count(first); s++) {
        const struct profile_series *series = profile_series_at(first, s);
        const struct profile_frame *frame = profile_path_at(job, series->path)->frame;
        if (!frame || (frame->call_class & RECORD_CALL_CLASS_MASK) != RECORD_CALL_INIT)
            continue;
        const struct profile_series *spent = profile_find_series(time, series->path, PROFILE_ROOT);
        for (size_t i = 0; i < profile_rank_count(job); i++) {
            int32_t rank = profile_rank_at(job, i)->header.rank;
            int64_t took = profile_series_value(spent, rank);
            if (took > 0 && !returns[i])
                returns[i] = bounded(profile_series_value(series, rank)) + bounded(took);
        }
    }
    return returns;
}

int64_t *timeline_starts(const profile *job)
{
    size_t count = profile_rank_count(job);
    g_autofree int64_t *returns = find_init_returns(job);
    int64_t *starts = g_new(int64_t, count), earliest = 0;
    const struct profile_header *first = &profile_rank_at(job, 0)->header;
    for (size_t i = 0; i < count; i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        starts[i] = bounded((int64_t)(header->start_unix_ns - first->start_unix_ns));
        if (returns[0] && returns[i] && !g_str_equal(header->host, first->host) &&
            llabs(starts[i] + returns[i] - returns[0]) > CLOCK_TOLERANCE_NS)
            starts[i] = returns[0] - returns[i];
        earliest = MIN(earliest, starts[i]);
    }
    for (size_t i = 0; i < count; i++)
        starts[i] -= earliest;
    return starts;
}

timeline *timeline_new(const profile *job)
{
    g_autoptr(timeline) course = g_new(timeline, 1);
    *course = (timeline){.job = job, .starts = timeline_starts(job)};
    size_t longest = 0;
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        int64_t end = (int64_t)profile_rank_at(job, i)->windows.end;
        if (end && course->starts[i] + end > course->run.to) {
            course->run.to = course->starts[i] + end;
            longest = i;
        }
    }
    const struct record_window *windows = timeline_windows(job, longest, &course->count);
    if (!course->count)
        return NULL;
    course->windows = g_new(struct span, course->count);
    for (size_t w = 0; w < course->count; w++)
        course->windows[w] = span_of(course, longest, &windows[w]);
    course->windows[0].from = 0;
    return g_steal_pointer(&course);
}

void timeline_free(timeline *course)
{
    if (!course)
        return;
    g_free(course->starts);
    g_free(course->windows);
    g_free(course);
}

/* The rank's windows from the first that ends after `when`. */
static const struct record_window *windows_from(const timeline *course, size_t rank, int64_t when,
                                                size_t *count)
{
    const struct record_window *windows = timeline_windows(course->job, rank, count);
    size_t low = 0, high = *count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (span_of(course, rank, &windows[middle]).to <= when)
            low = middle + 1;
        else
            high = middle;
    }
    *count -= low;
    return *count ? windows + low : NULL;
}

/* How much of `window` lies in `span`; not above 0 if none does. */
static double part_in(struct span window, struct span span)
{
    return ((double)MIN(window.to, span.to) - (double)MAX(window.from, span.from)) /
           span_length(window);
}

struct timeline_sums timeline_sum(const timeline *course, size_t rank, struct span span)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    struct timeline_sums sums = {0};
    size_t count;
    const struct record_window *windows = windows_from(course, rank, span.from, &count);
    for (size_t w = 0; w < count; w++) {
        struct span own = span_of(course, rank, &windows[w]);
        double part = part_in(own, span);
        if (part <= 0)
            break;
        sums.covered_ns += part * span_length(own);
#define ADD(field) (sums.field += part * (double)windows[w].field)
        ADD(calls);
        ADD(collectives);
        ADD(failed_polls);
        ADD(fresh_paths);
        ADD(mpi_ns);
        ADD(computing_ns);
        ADD(blocked_ns);
        ADD(coreless_ns);
        ADD(coreless_mpi_ns);
        ADD(read_bytes);
        ADD(written_bytes);
    }
    return sums;
}

struct point {
    int64_t when;
    double value;
};

static double between(struct point before, struct point after, int64_t when)
{
    double part = (double)(when - before.when) / (double)MAX(after.when - before.when, 1);
    return before.value + CLAMP(part, 0, 1) * (after.value - before.value);
}

double timeline_resident(const timeline *course, size_t rank, int64_t when)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count, later;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    if (!count)
        return 0;
    windows_from(course, rank, when, &later);
    size_t w = count - MAX(later, 1);
    struct span own = span_of(course, rank, &windows[w]);
    return between((struct point){own.from, (double)windows[w ? w - 1 : 0].resident_bytes},
                   (struct point){own.to, (double)windows[w].resident_bytes}, when);
}

/* Without source lines, several calls of one function are one path, and the busiest stands for it.
 */
static double count_of(const struct record_window *window, profile_path_id pacer)
{
    double count = -1;
    for (size_t i = 0; pacer && i < RECORD_PACERS; i++)
        if (window->pacers[i].path == pacer)
            count = MAX(count, window->pacers[i].amount);
    return count;
}

double timeline_taken(const timeline *course, size_t rank, profile_path_id pacer, int64_t when)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count;
    const struct record_window *windows = timeline_windows(course->job, rank, &count);
    struct point before = {0, -1};
    for (size_t w = 0; w < count; w++) {
        struct point after = {span_of(course, rank, &windows[w]).to, count_of(&windows[w], pacer)};
        if (after.value < MAX(before.value, 0))
            continue;
        /* A path is seen to recur only some time after it began to. */
        if (before.value < 0)
            before = (struct point){span_of(course, rank, &windows[w ? w - 1 : 0]).from, 0};
        if (after.when > when)
            return between(before, after, when);
        before = after;
    }
    return before.value;
}

static const struct record_share *shares_of(const struct record_window *window,
                                            enum timeline_list list, size_t *count)
{
    *count = list == TIMELINE_SAMPLED   ? RECORD_SAMPLED_SHARES
             : list == TIMELINE_WAITING ? RECORD_WAITING_SHARES
                                        : RECORD_GROWING_SHARES;
    return list == TIMELINE_SAMPLED   ? window->sampled
           : list == TIMELINE_WAITING ? window->waiting
                                      : window->growing;
}

void timeline_visit(const timeline *course, size_t rank, struct span span, enum timeline_list list,
                    share_visitor *visit, void *context)
{
    PROFILE_SKIM(profile_rank_at(course->job, rank));
    size_t count, share_count;
    const struct record_window *windows = windows_from(course, rank, span.from, &count);
    for (size_t w = 0; w < count; w++) {
        double part = part_in(span_of(course, rank, &windows[w]), span);
        if (part <= 0)
            break;
        const struct record_share *shares = shares_of(&windows[w], list, &share_count);
        for (size_t i = 0; i < share_count; i++) {
            double calls = list == TIMELINE_WAITING ? windows[w].waiting_calls[i] : 0;
            if (shares[i].amount > 0 || calls > 0)
                visit(context, (struct timeline_share){shares[i].path, part * shares[i].amount,
                                                       part * calls});
        }
    }
}
