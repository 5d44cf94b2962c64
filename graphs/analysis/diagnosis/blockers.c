#include "graphs/analysis/diagnosis/blockers.h"

#include <inttypes.h>

#include "graphs/base/text.h"
#include "graphs/model/sites.h"

/* ---- Files and processes ---- */

static char *name_process(const profile *job, const struct rank_state *state,
                          const struct record_blocker *blocker, const char *noun)
{
    for (size_t i = 0; blocker->kind == RECORD_BLOCKER_FILE_LOCK && i < profile_rank_count(job);
         i++) {
        const struct profile_header *other = &profile_rank_at(job, i)->header;
        if (other->pid == blocker->holder && g_str_equal(other->host, state->record->header.host))
            return other->rank == state->rank ? g_strdup("the same rank")
                                              : g_strdup_printf("rank %" PRId32, other->rank);
    }
    g_autofree char *command = text_printable(blocker->holder_name);
    return g_strdup_printf("%s %" PRId32 "%s%s%s", noun, blocker->holder, *command ? " (" : "",
                           command, *command ? ")" : "");
}

static char *name_object(const struct record_blocker *blocker)
{
    g_autofree char *name = text_printable(blocker->name);
    switch (blocker->object) {
    case RECORD_OBJECT_FILE:
        return *name ? g_strconcat("the file ", name, NULL) : g_strdup("a file");
    case RECORD_OBJECT_FIFO:
        return *name ? g_strconcat("the FIFO ", name, NULL) : g_strdup("a FIFO");
    case RECORD_OBJECT_PIPE:
        return g_strdup("a pipe");
    case RECORD_OBJECT_SOCKET:
        return *name ? g_strconcat("a socket connected to ", name, NULL) : g_strdup("a socket");
    case RECORD_OBJECT_STDIN:
        return g_strdup("standard input");
    case RECORD_OBJECT_STDOUT:
        return g_strdup("standard output");
    case RECORD_OBJECT_STDERR:
        return g_strdup("standard error");
    default:
        return g_strdup(*name ? name : "a descriptor");
    }
}

static char *describe_file(const profile *job, const struct rank_state *state,
                           const struct record_blocker *blocker)
{
    static const char *const verbs[] = {[RECORD_BLOCKER_OPEN] = "opening",
                                        [RECORD_BLOCKER_READ] = "reading from",
                                        [RECORD_BLOCKER_WRITE] = "writing to",
                                        [RECORD_BLOCKER_FILE_LOCK] = "waiting for a lock on"};
    g_autofree char *object = name_object(blocker);
    g_autofree char *holder = blocker->holder ? name_process(job, state, blocker, "process") : NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", verbs[blocker->kind], object);
    if (holder && blocker->kind == RECORD_BLOCKER_FILE_LOCK)
        g_string_append_printf(text, ", which %s holds", holder);
    else if (holder)
        g_string_append_printf(text, " whose other end is its child %s", holder);
    else if (blocker->kind == RECORD_BLOCKER_OPEN && blocker->object == RECORD_OBJECT_FIFO)
        g_string_append_printf(text, ", which no process has opened for %s",
                               blocker->flags & RECORD_BLOCKER_WRITING ? "reading" : "writing");
    else if (blocker->kind == RECORD_BLOCKER_WRITE &&
             (blocker->object == RECORD_OBJECT_FIFO || blocker->object == RECORD_OBJECT_PIPE))
        g_string_append(text, ", which is full");
    else if (blocker->object == RECORD_OBJECT_STDIN && state->rank != 0)
        g_string_append(text, ", which launchers usually give to rank 0 alone");
    return g_string_free(text, false);
}

static char *describe_sleep(const struct record_blocker *blocker)
{
    const char *loop = blocker->flags & RECORD_BLOCKER_REPEATED ? " again and again" : "";
    if (!blocker->amount)
        return g_strconcat("sleeping", loop, NULL);
    g_autofree char *length = words_amount(RECORD_UNIT_DURATION, value_bounded(blocker->amount));
    return g_strconcat("sleeping for ", length, loop, NULL);
}

static char *describe_system_call(const profile *job, const struct rank_state *state,
                                  const struct record_blocker *blocker)
{
    g_autofree char *name = text_printable(blocker->name);
    switch (blocker->kind) {
    case RECORD_BLOCKER_OPEN:
    case RECORD_BLOCKER_READ:
    case RECORD_BLOCKER_WRITE:
    case RECORD_BLOCKER_FILE_LOCK:
        return describe_file(job, state, blocker);
    case RECORD_BLOCKER_ACCEPT:
        return g_strconcat("waiting for a connection to ", *name ? name : "its socket", NULL);
    case RECORD_BLOCKER_CONNECT:
        return g_strconcat("connecting to ", *name ? name : "a socket", NULL);
    case RECORD_BLOCKER_POLL:
        return blocker->amount > 1
                   ? g_strdup_printf("waiting for one of %" PRIu64 " descriptors to be ready",
                                     blocker->amount)
                   : g_strdup("waiting for a descriptor to be ready");
    case RECORD_BLOCKER_CHILD: {
        if (!blocker->holder)
            return g_strdup("waiting for a child process to end");
        g_autofree char *child = name_process(job, state, blocker, "its child process");
        return g_strdup_printf("waiting for %s to end", child);
    }
    case RECORD_BLOCKER_SLEEP:
        return describe_sleep(blocker);
    case RECORD_BLOCKER_SIGNAL:
        return g_strdup("waiting for a signal");
    default:
        return NULL;
    }
}

/* ---- Other threads ---- */

const char *blocker_object(const struct thread_wait *wait)
{
    static const char *const objects[THREAD_WAIT_KINDS] = {
        [THREAD_MUTEX] = "for a mutex",
        [THREAD_FORTRAN_UNIT] = "for the lock of a Fortran unit",
        [THREAD_RWLOCK] = "for a read-write lock",
        [THREAD_GIL] = "for the GIL",
        [THREAD_JOIN] = "for a thread to end",
        [THREAD_OPENMP_LOCK] = "for an OpenMP lock",
        [THREAD_OPENMP_CRITICAL] = "to enter an OpenMP critical section",
        [THREAD_OPENMP_BARRIER] = "at an OpenMP barrier",
        [THREAD_CONDITION] = "on a condition variable",
        [THREAD_SEMAPHORE] = "on a semaphore",
        [THREAD_BARRIER] = "at a barrier of threads",
        [THREAD_FUTURE] = "for a future",
        [THREAD_PYTHON_LOCK] = "for a lock",
        [THREAD_PYTHON_WAKING] = "for another thread",
    };
    return objects[wait->kind];
}

static char *describe_holder(const profile *job, const struct rank_state *state,
                             const struct thread_wait *wait)
{
    const struct record_blocker *blocker = wait->blocker;
    if (wait->kind == THREAD_RWLOCK && !blocker->holder)
        return g_strdup(" that is held for reading");
    if (blocker->flags & RECORD_BLOCKER_JUMPED)
        return g_strdup(" at or after that line");
    if (wait->kind >= THREAD_JOIN || !blocker->holder)
        return g_strdup("");
    if (blocker->flags & RECORD_BLOCKER_ORPHANED)
        return g_strdup(" whose holder has exited without releasing it");
    if (blocker->flags & RECORD_BLOCKER_FOREIGN) {
        g_autofree char *process = name_process(job, state, blocker, "process");
        return g_strdup_printf(" that %s holds", process);
    }
    if (blocker->holder == wait->tid)
        return g_strconcat(" that the same thread already holds",
                           wait->kind == THREAD_FORTRAN_UNIT
                               ? ": this I/O statement runs inside another one (recursive I/O)"
                               : "",
                           NULL);
    const struct thread_wait *holder = wait->next;
    g_autofree char *site = words_in_own_code(job, holder ? holder->path : PROFILE_ROOT);
    return g_strdup_printf(" held by thread %" PRId32 "%s%s%s%s", blocker->holder,
                           *site ? ", now" : "", holder && holder->call ? " in " : "",
                           holder && holder->call ? words_callee(job, holder->path) : "", site);
}

char *blocker_describe(const profile *job, const struct rank_state *state,
                       const struct thread_wait *wait)
{
    if (!blocker_object(wait))
        return describe_system_call(job, state, wait->blocker);
    if (wait->kind == THREAD_JOIN)
        return g_strdup_printf("waiting for thread %" PRId32 " to end", wait->blocker->holder);
    g_autofree char *holder = describe_holder(job, state, wait);
    return g_strconcat("waiting ", blocker_object(wait), holder, NULL);
}

static void append_waiter(GString *text, const profile *job, const struct thread_wait *waiter,
                          const struct thread_wait *last)
{
    g_autofree char *site = words_in_own_code(job, waiter->path);
    bool is_direct = waiter->next == last && waiter->kind <= THREAD_JOIN;
    g_string_append_printf(text, ", while another thread waits%s %s%s", site,
                           is_direct && waiter->kind == THREAD_JOIN ? "for this one to end"
                           : waiter->kind == THREAD_PYTHON_WAKING   ? "to be woken"
                                                                    : blocker_object(waiter),
                           is_direct && waiter->kind != THREAD_JOIN ? " that this one holds" : "");
}

char *blocker_describe_rank(const profile *job, const struct rank_state *state)
{
    g_autoptr(GArray) waits = thread_waits_new(job, state);
    const struct thread_wait *last = thread_waits_find(waits, state->sighting->tid);
    struct place place = rank_state_place(state);
    g_autofree char *site = words_in_own_code(job, place.path);
    g_autofree char *blocker = last ? blocker_describe(job, state, last) : NULL;
    GString *text = g_string_new(place.state);
    g_string_append_printf(text, "%s%s%s", site, blocker ? ", " : "", blocker ? blocker : "");
    const struct thread_wait *waiter =
        state->held_up ? thread_waits_find(waits, state->held_up->tid) : NULL;
    for (guint i = 0; last && !waiter && i < waits->len; i++) {
        const struct thread_wait *wait = thread_waits_at(waits, i);
        if (wait->kind == THREAD_GIL && wait->next == last && !wait->is_helper)
            waiter = wait;
    }
    if (waiter)
        append_waiter(text, job, waiter, last);
    return g_string_free(text, false);
}
