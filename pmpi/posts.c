#include "pmpi/posts.h"

/* The gaps between samples vary, so that no loop keeps step with them. */
enum { LEAST_GAP = 16, GAP_CHOICES = 32 };

/* A row that outlasts an interrupt, of up to a 5,000th of a second, hides a pause, perhaps in a
 * post. All posts are then timed for so many times as long, so little of a thread's time can go
 * unseen. */
enum { ROWS_PER_SECOND = 5000, PENALTY = 32 };

bool posts_judge(struct thread *thread, record_ticks start, record_ticks end)
{
    uint64_t second = LOAD(record_header->ticks_per_second);
    if (end - start <= second / ROWS_PER_SECOND)
        return false;
    thread->posts.timed_until = end + PENALTY * MINIMUM(end - start, second);
    return true;
}

uint64_t posts_weigh_sample(struct thread *thread, record_ticks start, record_ticks end)
{
    uint64_t reading = arch_ticks() - end; /* which a quiet post does not pay for */
    uint64_t ticks = end - start, quiet = thread->posts.gap;
    thread->posts.gap = thread->posts.until_sample = LEAST_GAP + hash_add(0, end) % GAP_CHOICES;
    return posts_judge(thread, start, end) ? ticks
                                           : ticks + quiet * (ticks - MINIMUM(reading, ticks));
}
