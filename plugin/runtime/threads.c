#include "plugin/runtime/threads.h"

#include <errno.h>
#include <pthread.h>

#include "plugin/record/mapping.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/runtime.h"
#include "plugin/runtime/thread_starts.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/support/files.h"

enum { THREAD_LIMIT = 1024 };

THREAD_LOCAL struct thread *current_thread;
HOT bool threads_are_several;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static struct thread *first_thread;
static size_t thread_count;
static size_t live_count;
static uint64_t unrecorded_calls;

static struct region_table table = {RECORD_THREADS, sizeof(struct record_thread), REGION_ESSENTIAL,
                                    0};

static void detach(void *state)
{
    struct thread *thread = state;
    if (thread != current_thread) /* in a forked child */
        return;
    current_thread = NULL;
    OPEN_BUS_ERRORS(bus_errors_open());
    pthread_mutex_lock(&lock);
    STORE(thread->entry->state, RECORD_THREAD_EXITED);
    /* It must not keep alive a process whose own threads have all ended. */
    if (--live_count == 0)
        watchdog_stop();
    pthread_mutex_unlock(&lock);
}

bool threads_start(void)
{
    return pthread_key_create(&exit_key, detach) == 0;
}

static struct thread *find_exited(void)
{
    struct thread *thread = first_thread;
    while (thread && thread->entry->state != RECORD_THREAD_EXITED)
        thread = thread->next;
    if (thread) {
        memo_clear(&thread->memo);
        walk_forget_stacks(&thread->walk);
        thread->call_sp = 0;
        thread->call_ticks = 0;
        thread->quiet_polls = thread->quiet_poll_limit = 0;
        thread->entry->polling_since = 0;
    }
    return thread;
}

static struct thread *add_thread(void)
{
    struct thread *thread = thread_count < THREAD_LIMIT ? pages_new(sizeof *thread) : NULL;
    if (!thread || !(thread->entry = region_add(&table))) {
        pages_free(thread, sizeof *thread);
        return NULL;
    }
    thread_count++;
    thread->next = first_thread;
    STORE(first_thread, thread);
    return thread;
}

static void attach(void)
{
    pthread_mutex_lock(&lock);
    STORE(threads_are_several, thread_count > 0);
    struct thread *thread = find_exited();
    if (thread || (thread = add_thread())) {
        thread->errno_place = &errno;
        thread->entry->tid = current_tid();
        region_publish(thread->entry, RECORD_THREAD_LIVE);
        pthread_setspecific(exit_key, thread);
        current_thread = thread;
        if (live_count++ == 0)
            watchdog_start();
    } else {
        FETCH_ADD(record_header->lost.calls, 1);
        if (FETCH_ADD(unrecorded_calls, 1) == 0)
            warn_user("%s: no memory or no room for another thread; its calls are not recorded",
                      mapping_path());
    }
    pthread_mutex_unlock(&lock);
}

struct thread *thread_attach(void)
{
    int saved_errno = errno;
    if (runtime_start()) {
        thread_starts_equip();
        /* Before the record existed, nothing had to be asked. */
        bus_errors_are_open = false;
        OPEN_BUS_ERRORS(bus_errors_open());
        attach();
    }
    errno = saved_errno;
    return current_thread;
}

void thread_grow_scratch(struct thread *thread, size_t size)
{
    int saved_errno = errno;
    pages_free(thread->scratch, thread->scratch_size);
    thread->scratch = pages_new(2 * size);
    thread->scratch_size = thread->scratch ? 2 * size : 0;
    errno = saved_errno;
}

struct thread *threads_first(void)
{
    return LOAD(first_thread);
}

uint64_t threads_progress(void)
{
    /* A timeout must not end a job because the thread that works is not recorded. */
    uint64_t progress = LOAD(unrecorded_calls);
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        progress += LOAD(thread->entry->progress);
    return progress;
}

uint64_t thread_open_call_ticks(const struct thread *thread)
{
    uint64_t calls = LOAD(thread->entry->call_count);
    const struct record_call *call = calls ? thread_call(thread, calls) : NULL;
    record_ticks start = call ? LOAD(call->start) : 0, now = arch_ticks();
    return start && start < now && !LOAD(call->end) ? now - start : 0;
}

uint64_t thread_time_in_calls_ns(const struct thread *thread)
{
    uint64_t ticks = LOAD(thread->call_ticks);
    return (uint64_t)heartbeat_ns_of(ticks + thread_open_call_ticks(thread));
}
