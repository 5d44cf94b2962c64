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
};

static void run_task(void *data, void *line)
{
    const struct task *task = data;
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(task->done);
    ((pipeline *)line)->work(task->item);
    g_async_queue_push(done, task->item);
}

pipeline *pipeline_new(pipeline_work *work, GDestroyNotify free_item)
{
    pipeline *line = g_new(pipeline, 1);
    *line = (pipeline){work, free_item,
                       g_thread_pool_new(run_task, line, (int)parallel_width(), FALSE, NULL),
                       G_QUEUE_INIT};
    return line;
}

void pipeline_free(pipeline *line)
{
    if (!line)
        return;
    for (void *item; (item = pipeline_take(line));)
        line->free_item(item);
    g_thread_pool_free(line->workers, FALSE, TRUE);
    g_free(line);
}

void pipeline_push(pipeline *line, void *item)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){item, g_async_queue_new()};
    g_queue_push_tail(&line->tasks, task);
    g_thread_pool_push(line->workers, task, NULL);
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
