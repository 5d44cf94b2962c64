#include "plugin/sample/sampled.h"

#include "plugin/runtime/tasks.h"

static struct sampled_thread *threads[SAMPLED_LIMIT];
static int newcomers[SAMPLED_LIMIT];
static size_t newcomer_count;
static THREAD_LOCAL struct sampled_thread *self;

struct sampled_thread *sampled_at(size_t index)
{
    return index < SAMPLED_LIMIT ? LOAD(threads[index]) : NULL;
}

static struct sampled_thread *find(int tid)
{
    struct sampled_thread *thread;
    for (size_t i = 0; (thread = sampled_at(i)) && LOAD(thread->tid) != tid; i++)
        continue;
    return thread;
}

struct sampled_thread *sampled_self(void)
{
    int tid = current_tid();
    if (!self || LOAD(self->tid) != tid)
        self = find(tid);
    return self;
}

static void note_present(int tid)
{
    struct sampled_thread *thread = find(tid);
    if (thread)
        thread->is_present = true;
    else if (newcomer_count < SAMPLED_LIMIT)
        newcomers[newcomer_count++] = tid;
}

static struct sampled_thread *take_free(void)
{
    static unsigned count;
    struct sampled_thread *thread = find(0);
    if (!thread && count < SAMPLED_LIMIT && (thread = pages_new(sizeof *thread))) {
        thread->index = count;
        STORE(threads[count++], thread);
    }
    return thread;
}

void sampled_refresh(void (*has_come)(struct sampled_thread *),
                     void (*has_gone)(struct sampled_thread *))
{
    newcomer_count = 0;
    tasks_visit(note_present);
    struct sampled_thread *thread;
    for (size_t i = 0; (thread = sampled_at(i)); i++) {
        /* A listing can miss a thread while others end. */
        if (thread->tid && !thread->is_present && !task_exists(thread->tid)) {
            has_gone(thread);
            STORE(thread->tid, 0);
        }
        thread->is_present = false;
    }
    for (size_t i = 0; i < newcomer_count && (thread = take_free()); i++) {
        walk_forget_stacks(&thread->walk);
        STORE(thread->tid, newcomers[i]);
        has_come(thread);
    }
}
