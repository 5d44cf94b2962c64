/* The windows of all ranks on one axis: nanoseconds since the job's first rank started.
 * Within a window, all is taken to be spread evenly. A rank is given by its profile_rank_at()
 * index.
 */
#ifndef ODDRANK_MODEL_TIMELINE_H
#define ODDRANK_MODEL_TIMELINE_H

#include "graphs/model/profile.h"
#include "plugin/record/format_timeline.h"

struct span {
    int64_t from, to;
};

typedef struct timeline {
    const profile *job;
    int64_t *starts; /* of each rank: add it to the rank's moments */
    struct span run; /* from 0 to the end of the last window */
    /* The windows of a rank that lived longest. Other ranks' lie a little apart from these. */
    size_t count;
    struct span *windows;
} timeline;

/* The `starts` alone, which need no windows. For g_free(). */
int64_t *timeline_starts(const profile *job);

/* NULL if no record has a window. */
timeline *timeline_new(const profile *job);
void timeline_free(timeline *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timeline, timeline_free)

/* A rank's own, in rising order and without overlaps. Their times are the rank's moments.
 * Whoever asks this of many ranks should PROFILE_SKIM() each. */
const struct record_window *timeline_windows(const profile *job, size_t rank, size_t *count);

/* As in struct record_window. */
struct timeline_sums {
    double covered_ns; /* how much of the span the rank's windows cover */
    double calls, collectives, failed_polls, fresh_paths;
    double mpi_ns, computing_ns, blocked_ns, coreless_ns, coreless_mpi_ns;
    double read_bytes, written_bytes;
};

struct timeline_sums timeline_sum(const timeline *course, size_t rank, struct span span);

/* Resident memory; 0 for a rank without windows. */
double timeline_resident(const timeline *course, size_t rank, int64_t when);

/* How often the rank had taken the path by then; negative if it was never one of its pacers. */
double timeline_taken(const timeline *course, size_t rank, profile_path_id pacer, int64_t when);

enum timeline_list { TIMELINE_SAMPLED, TIMELINE_WAITING, TIMELINE_GROWING };

struct timeline_share {
    profile_path_id path; /* may be PROFILE_ROOT */
    double amount;        /* ns, or bytes of growth */
    double calls;         /* only of TIMELINE_WAITING */
};

/* Tells of each share of each window that meets the span, so a path may come many times. */
typedef void share_visitor(void *context, struct timeline_share share);
void timeline_visit(const timeline *course, size_t rank, struct span span, enum timeline_list list,
                    share_visitor *visit, void *context);

static inline double span_length(struct span span)
{
    return (double)(span.to - span.from);
}

#endif
