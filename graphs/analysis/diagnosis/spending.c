#include "graphs/analysis/diagnosis/spending.h"

#include <math.h>

/* Between the polls of a loop that only waits, a rank computes or naps no longer than this. */
#define POLL_COMPUTING_NS 5e3
#define POLL_NAP_NS 20e6

/* A rank whose pace changed by this much more or less does not keep step with the others. */
#define OWN_PACE_RATIO 1.25

enum { MOST_RANKS_SEARCHED = 64 };

struct file_time {
    const profile *job;
    double ns;
};

static void add_file_time(void *context, struct timeline_share share)
{
    struct file_time *sum = context;
    const struct profile_frame *frame = profile_path_at(sum->job, share.path)->frame;
    /* In a collective on a file, a rank may just wait for another. */
    if (frame && frame->kind == PROFILE_FRAME_CALL &&
        (frame->call_class & RECORD_CALL_CLASS_MASK) == RECORD_CALL_FILE)
        sum->ns += share.amount;
}

/* In total. False if the rank's windows do not cover most of the period. */
static bool sum_up(struct spending *sum, const timeline *course, size_t rank,
                   const struct period *period)
{
    double covered = 0;
    struct file_time files = {course->job, 0};
    for (size_t i = 0; i < period->span_count; i++) {
        struct timeline_sums part = timeline_sum(course, rank, period->spans[i]);
        timeline_visit(course, rank, period->spans[i], TIMELINE_WAITING, add_file_time, &files);
        covered += part.covered_ns;
        sum->calls += part.calls;
        sum->computing += part.computing_ns;
        sum->blocked += part.blocked_ns;
        sum->waiting += part.mpi_ns - part.coreless_mpi_ns;
        sum->coreless += part.coreless_ns;
        sum->coreless_share += (part.coreless_ns + part.coreless_mpi_ns) / period->ns;
        sum->bytes += part.read_bytes + part.written_bytes;
        sum->failed_polls += part.failed_polls;
    }
    sum->in_files = files.ns;
    sum->waiting = MAX(0, sum->waiting - files.ns);
    return 2 * covered > period->ns;
}

static struct spending per_step(struct spending sum, double steps)
{
    return (struct spending){sum.computing / steps, sum.blocked / steps,      sum.in_files / steps,
                             sum.waiting / steps,   sum.coreless / steps,     sum.coreless_share,
                             sum.bytes / steps,     sum.failed_polls / steps, sum.calls / steps};
}

static double steps_of(const timeline *course, struct steps steps, const struct period *period)
{
    double count = 0;
    for (size_t i = 0; i < period->span_count; i++)
        count += steps_in(course, steps, period->spans[i]);
    return count;
}

bool change_find(struct change *change, const timeline *course, struct steps steps, size_t rank,
                 const struct onset *onset)
{
    *change = (struct change){rank, onset->before.steps, onset->after.steps, .work = 0};

    if (!sum_up(&change->before, course, rank, &onset->before) ||
        !sum_up(&change->after, course, rank, &onset->after))
        return false;
    steps.rank = rank;
    double own_before = steps_of(course, steps, &onset->before),
           own_after = steps_of(course, steps, &onset->after);
    double pace =
        own_before > 0 ? own_after / own_before : change->after.calls / change->before.calls;
    if (!isnormal(pace))
        return false;
    if (fabs(log(pace * change->steps_before / change->steps_after)) > log(OWN_PACE_RATIO))
        change->steps_after = pace * change->steps_before;
    change->before = per_step(change->before, change->steps_before);
    change->after = per_step(change->after, change->steps_after);

    double polls = CHANGE_OF(change, failed_polls);
    double computing = CHANGE_OF(change, computing), blocked = CHANGE_OF(change, blocked);
    if (polls >= 0.5 && computing < polls * POLL_COMPUTING_NS + blocked / 4 &&
        blocked < polls * POLL_NAP_NS)
        change->after.waiting += computing + blocked;
    else
        change->work = computing + blocked;
    change->work += CHANGE_OF(change, in_files);
    return true;
}

struct excess change_place(const timeline *course, const GPtrArray *changes,
                           const struct onset *onset, enum timeline_list list)
{
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct excess_source));
    size_t count = MIN(changes->len, MOST_RANKS_SEARCHED);
    for (size_t i = 0; i < 2 * count; i++) {
        const struct change *change = changes->pdata[i / 2 * changes->len / count];
        bool is_after = i % 2;
        const struct period *period = is_after ? &onset->after : &onset->before;
        double steps = is_after ? change->steps_after : change->steps_before;
        for (size_t s = 0; s < period->span_count; s++) {
            struct excess_source source = {change->rank, period->spans[s], is_after,
                                           1 / steps / (double)count};
            g_array_append_val(sources, source);
        }
    }
    return excess_find(course, sources, list);
}
