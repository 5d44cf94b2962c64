#include "graphs/base/pipeline.h"

#include "graphs/base/parallel.h"

struct task {
    void *item;
    GAsyncQueue *done; /* gets the item */
};

struct pipeline {
    pipeline_work *work;
    GDestroyNotify free_item;
    GThreadPool *workers;
    GQueue tasks;
    GAsyncQueue *waiting; /* those of them that no thread has begun */
};

static void run_task(void *data, void *unused G_GNUC_UNUSED)
{
    const pipeline *line = data;
    const struct task *task = g_async_queue_try_pop(line->waiting);
    if (!task)
        return;
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(task->done);
    line->work(task->item);
    g_async_queue_push(done, task->item);
}

pipeline *pipeline_new(pipeline_work *work, GDestroyNotify free_item)
{
    pipeline *line = g_new(pipeline, 1);
    *line = (pipeline){work, free_item,
                       g_thread_pool_new(run_task, NULL, (int)parallel_width(), FALSE, NULL),
                       G_QUEUE_INIT, g_async_queue_new()};
    return line;
}

void pipeline_free(pipeline *line)
{
    if (!line)
        return;
    for (void *item; (item = pipeline_take(line));)
        line->free_item(item);
    if (line->workers)
        g_thread_pool_free(line->workers, TRUE, TRUE);
    g_async_queue_unref(line->waiting);
    g_free(line);
}

void pipeline_push(pipeline *line, void *item)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){item, g_async_queue_new()};
    g_queue_push_tail(&line->tasks, task);
    g_async_queue_push(line->waiting, task);
    /* Under `ulimit -u` or `ulimit -v`, there may never be another thread. */
    if (!line->workers || !g_thread_pool_push(line->workers, line, NULL))
        run_task(line, NULL);
}

guint pipeline_length(const pipeline *line)
{
    return line->tasks.length;
}

void *pipeline_take(pipeline *line)
{
    g_autofree struct task *task = g_queue_pop_head(&line->tasks);
    if (!task)
        return NULL;
    g_autoptr(GAsyncQueue) done = task->done;
    return g_async_queue_pop(done);
}
