/* A send or receive that only posts a request takes less time than two readings of the clock. So
 * within a dense row of posts, only one in many is timed, and stands for the quiet ones before it.
 * A quiet one is stamped just after the call before. */
#ifndef ODDRANK_PMPI_POSTS_H
#define ODDRANK_PMPI_POSTS_H

#include "pmpi/call.h"

/* A site's first calls are all timed, so that its total does not rest on a few samples. */
enum { TIMED_POSTS = 1024 };

static inline bool is_post(const struct call *call)
{
    return call_is_flagged(call, RECORD_CALL_NONBLOCKING) &&
           (call_class(call) == RECORD_CALL_SEND || call_class(call) == RECORD_CALL_RECEIVE);
}

/* Whether the span is too long for a dense row. If so, all posts are timed for a while. */
bool posts_judge(struct thread *thread, record_ticks start, record_ticks end);

/* Returns the ticks to count for a post that was timed in place of quiet ones. */
uint64_t posts_weigh_sample(struct thread *thread, record_ticks start, record_ticks end);

/* Any call that reads the clock ends the row. A timed post then begins the next. */
static inline record_ticks posts_end_row(struct thread *thread)
{
    record_ticks now = arch_ticks();
    struct posts *posts = &thread->posts;
    if (posts->stamp) {
        posts->stamp = 0;
        if (UNLIKELY(posts->until_sample != posts->until_sample_at_start))
            posts_judge(thread, posts->row_start, now);
    }
    return now;
}

/* The watchdog's heartbeat bounds how old a stamp can be. */
static inline bool stamp_is_current(record_ticks stamp)
{
    return GLANCE(record_header->heartbeat) < stamp;
}

/* Sets the call's start. */
static inline void post_begin(struct call *call, struct thread *thread)
{
    struct posts *posts = &thread->posts;
    bool may_be_quiet =
        stamp_is_current(posts->stamp) && call->site.values[SITE_CALLS] > TIMED_POSTS;
    if (LIKELY(may_be_quiet && posts->until_sample)) {
        posts->until_sample--;
        call->timing = TIMING_QUIET;
        call->start = posts->stamp += ARCH_LEAST_TICKS;
    } else {
        call->timing = may_be_quiet ? TIMING_SAMPLE : TIMING_EXACT;
        call->start = posts_end_row(thread);
    }
}

/* Returns the call's end, and sets the ticks to count for it. */
static inline record_ticks post_end(const struct call *call, uint64_t *ticks)
{
    struct thread *thread = call->thread;
    *ticks = 0;
    if (LIKELY(call->timing == TIMING_QUIET && stamp_is_current(call->start)))
        return call->start;
    record_ticks end = posts_end_row(thread);
    *ticks = call->timing == TIMING_SAMPLE ? posts_weigh_sample(thread, call->start, end)
                                           : end - call->start;
    if (end > thread->posts.timed_until) {
        thread->posts.stamp = thread->posts.row_start = end;
        thread->posts.until_sample_at_start = thread->posts.until_sample;
    }
    return end;
}

#endif
