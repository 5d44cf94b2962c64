#include "graphs/base/parallel.h"

#include <glib.h>

enum { MOST_THREADS = 16 };

struct loop {
    size_t count, stride;
    parallel_work *work;
    void *context;
    gsize next;
};

unsigned parallel_width(void)
{
    static gsize width; /* asking reads a file */
    if (g_once_init_enter(&width))
        g_once_init_leave(&width, MIN(g_get_num_processors(), MOST_THREADS));
    return (unsigned)width;
}

static void take_turns(void *data, void *unused G_GNUC_UNUSED)
{
    struct loop *loop = data;
    for (size_t first;
         (first = __atomic_fetch_add(&loop->next, loop->stride, __ATOMIC_RELAXED)) < loop->count;)
        for (size_t i = first; i < MIN(first + loop->stride, loop->count); i++)
            loop->work(loop->context, i);
}

void parallel_for(size_t count, size_t stride, parallel_work *work, void *context)
{
    struct loop loop = {count, stride, work, context, 0};
    size_t others = count ? MIN((count - 1) / stride, parallel_width() - 1) : 0;
    GThreadPool *pool =
        others ? g_thread_pool_new(take_turns, NULL, (int)others, FALSE, NULL) : NULL;
    for (size_t i = 0; pool && i < others; i++)
        g_thread_pool_push(pool, &loop, NULL);
    take_turns(&loop, NULL);
    if (pool)
        g_thread_pool_free(pool, TRUE, TRUE);
}
