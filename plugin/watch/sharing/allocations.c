#include "plugin/watch/sharing/allocations.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "plugin/record/tallies.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/threads.h"
#include "plugin/stack/memo.h"
#include "plugin/watch/sharing/blocks.h"
#include "plugin/watch/sharing/imports.h"
#include "plugin/watch/sharing/thinning.h"

enum { TRACER_LIMIT = 64, ENTRY_LINES = 5 /* of an entry in the memo, as a rule */ };

/* A program may allocate on endless paths, and must leave room for its samples. */
enum { WHOLE_PATHS_UNTIL_BYTES = 2 << 20, SHORT_PATH_FRAMES = 8 };

/* What it takes to find a path. Threads get them in turn, so only a crowd has to share. */
static struct tracer {
    bool is_busy;
    uint64_t user;
    struct memo_result *latest; /* NULL if it was not in the memo */
    struct walk walk;
    struct trail trail;
    struct memo memo;
} * tracers[TRACER_LIMIT];

static LASTING bool is_stopped;

/* 1 on each path that allocates. Together they show which functions only wrap the allocator. */
static struct tallies sites;

static record_ref walk_to_caller(struct tracer *tracer, const struct registers *caller)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    walk_stack(&tracer->walk, caller, WALK_FROM_CALL);
    if (LOAD(record_header->used) > WHOLE_PATHS_UNTIL_BYTES &&
        tracer->walk.depth > SHORT_PATH_FRAMES) {
        tracer->walk.depth = SHORT_PATH_FRAMES;
        tracer->walk.complete = false;
    }
    record_ref path = walk_to_path_along(&tracer->walk, &tracer->trail, REGION_SAMPLES);
    STORE(*tallies_on(&sites, path, 0), 1);
    memo_add(&tracer->memo, 0, caller, &tracer->walk, (struct memo_result){.path = path});
    return path;
}

static struct tracer *take_tracer(void)
{
    static uint64_t users;
    static _Thread_local struct {
        uint64_t user;
        unsigned place;
    } own __attribute__((tls_model("initial-exec")));
    if (!own.user) {
        own.user = FETCH_ADD(users, 1) + 1;
        own.place = (unsigned)own.user;
    }
    for (unsigned tried = 0; tried < TRACER_LIMIT; tried++, own.place++) {
        struct tracer **place = &tracers[own.place % TRACER_LIMIT], *tracer = LOAD(*place);
        if (!tracer) {
            struct tracer *made = pages_new(sizeof *made);
            if (!made)
                return NULL;
            if (COMPARE_SWAP(*place, tracer, made))
                tracer = made;
            else
                pages_free(made, sizeof *made);
        }
        if (EXCHANGE(tracer->is_busy, true))
            continue;
        if (tracer->user != own.user)
            walk_forget_stacks(&tracer->walk);
        tracer->user = own.user;
        return tracer;
    }
    return NULL;
}

/* A program allocates in the same order again and again, but so seldom that each entry of the memo
 * has left the caches. So an entry's precedent is the one that followed it last time, which spares
 * the search and can be fetched early. */
static struct memo_result *recall(struct tracer *tracer, const struct registers *caller)
{
    struct memo_result *before = tracer->latest, *found;
    struct memo_entry *guess = before && memo_is_current(&tracer->memo) ? before->precedent : NULL;
    if (guess && memo_entry_matches(guess, 0, caller))
        found = &guess->result;
    else if ((found = memo_find(&tracer->memo, 0, caller)) && before)
        before->precedent = (char *)found - offsetof(struct memo_entry, result);
    for (size_t line = 0; found && found->precedent && line < ENTRY_LINES; line++)
        __builtin_prefetch((char *)found->precedent + line * CACHE_LINE);
    return tracer->latest = found;
}

static record_ref path_of(const struct registers *caller)
{
    struct tracer *tracer = take_tracer();
    if (!tracer)
        return 0;
    const struct memo_result *known = recall(tracer, caller);
    record_ref path = known ? known->path : walk_to_caller(tracer, caller);
    STORE(tracer->is_busy, false);
    return path;
}

/* What an MPI call allocates belongs to that call, without the library's own frames. */
static __attribute__((noinline)) void *note(void *start, size_t size, struct registers caller)
{
    static THREAD_LOCAL volatile bool is_noting;
    if (!start || is_noting || is_stopped)
        return start;
    is_noting = true;
    blocks_expect((uintptr_t)start, size);
    int saved_errno = errno;
    const struct thread *thread = current_thread;
    record_ref path = thread && caller.sp < thread->call_sp ? thread->call_path : path_of(&caller);
    if (path)
        blocks_add((struct block){(uintptr_t)start, size, path});
    errno = saved_errno;
    is_noting = false;
    return start;
}

#define NOTED(allocation, size)                                                                    \
    (thinning_keeps(size, CALLER_REGISTERS()) ? note(allocation, size, CALLER_REGISTERS())         \
                                              : (allocation))

static void *noting_malloc(size_t size)
{
    return NOTED(malloc(size), size);
}

static void *noting_calloc(size_t count, size_t size)
{
    return NOTED(calloc(count, size), count * size);
}

static void *noting_aligned_alloc(size_t alignment, size_t size)
{
    return NOTED(aligned_alloc(alignment, size), size);
}

static void *noting_memalign(size_t alignment, size_t size)
{
    return NOTED(memalign(alignment, size), size);
}

static int noting_posix_memalign(void **start, size_t alignment, size_t size)
{
    int failure = posix_memalign(start, alignment, size);
    (void)NOTED(failure ? NULL : *start, size);
    return failure;
}

static void *noting_realloc(void *start, size_t size)
{
    struct block former;
    bool was_known = blocks_remove((uintptr_t)start, &former);
    void *moved = realloc(start, size);
    if (!moved && size && was_known)
        blocks_add(former);
    return NOTED(moved, size);
}

static __attribute__((noinline)) void forget(void *start)
{
    blocks_remove((uintptr_t)start, &(struct block){0});
}

static void noting_free(void *start)
{
    if (UNLIKELY(LOAD(*blocks_mark((uintptr_t)start))))
        forget(start);
    free(start);
}

/* The record is the parent's. */
static void stop_in_child(void)
{
    is_stopped = true;
}

void allocations_start(void)
{
#define NOTING(name)                                                                               \
    {                                                                                              \
#name, (void *)(name), (void *)noting_##name                                               \
    }
    const struct redirection redirections[] = {
        NOTING(free),          NOTING(realloc),  NOTING(malloc),        NOTING(calloc),
        NOTING(aligned_alloc), NOTING(memalign), NOTING(posix_memalign)};
    is_stopped = false;
    tallies_declare(
        &sites, &(struct record_metric){.depends_on_timing = true, .name = "allocation_sites"}, 1);
    pthread_atfork(NULL, NULL, stop_in_child);
    imports_redirect(redirections, COUNT_OF(redirections));
}
