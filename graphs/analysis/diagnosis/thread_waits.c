#include "graphs/analysis/diagnosis/thread_waits.h"

#include <string.h>

/* ---- One thread ---- */

/* The innermost frame of the path that has one of `traits`; NULL if there is none. */
static const struct profile_frame *find_frame(const profile *job, profile_path_id path,
                                              uint32_t traits)
{
    const struct profile_path *step = profile_path_at(job, path);
    while (step->frame && !(step->frame->traits & traits))
        step = profile_path_at(job, step->parent);
    return step->frame;
}

bool path_passes_through_mpi(const profile *job, profile_path_id path)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->module && frame->traits & FRAME_MPI)
            return true;
    }
    return false;
}

bool path_runs_own_code(const profile *job, profile_path_id path)
{
    if (path == PROFILE_ROOT)
        return true;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->traits & FRAME_OPENMP)
            return false;
        if (!frame_is_system(frame) && !frame->startup &&
            (frame->file || !frame->module || !g_str_has_prefix(frame->module, "lib")))
            return !path_passes_through_mpi(job, path);
    }
    return false;
}

static bool is_in_parallel_region(const profile *job, profile_path_id path)
{
    return find_frame(job, words_own_path(job, path), FRAME_OPENMP);
}

/* Whether one of the system's frames beyond the program's last has `part` in its name. */
static bool is_within(const profile *job, profile_path_id path, const char *part)
{
    for (profile_path_id own = words_own_path(job, path); path != own;
         path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (strstr(frame->function, part) || (frame->module && strstr(frame->module, part)))
            return true;
    }
    return false;
}

static bool is_in_openmp_runtime(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame = find_frame(job, path, FRAME_OPENMP | FRAME_USER);
    return frame && frame->traits & FRAME_OPENMP;
}

/* libgomp is stripped and its entries end in jumps, so there the futex tells. LLVM's runtime spins
 * in functions that have names. A thread that spins elsewhere in them may only be passing. */
static enum thread_wait_kind kind_in_openmp(const profile *job, const struct thread_wait *wait)
{
    if (wait->blocker->kind == RECORD_BLOCKER_OPENMP_CRITICAL ||
        is_within(job, wait->path, "kmpc_critical") || is_within(job, wait->path, "critical_start"))
        return THREAD_OPENMP_CRITICAL;
    if (wait->blocker->kind == RECORD_BLOCKER_OPENMP_LOCK ||
        is_within(job, wait->path, "_set_lock") || is_within(job, wait->path, "_set_nest_lock"))
        return THREAD_OPENMP_LOCK;
    bool has_returned = !is_in_parallel_region(job, wait->path);
    return wait->sighting->state == RECORD_SIGHTING_BLOCKED || has_returned ||
                   is_within(job, wait->path, "barrier")
               ? THREAD_OPENMP_BARRIER
               : THREAD_AT_WORK;
}

/* Python makes its locks of semaphores, and all its other waits of locks. */
static enum thread_wait_kind kind_of_semaphore(const profile *job, profile_path_id path)
{
    const struct profile_frame *frame =
        find_frame(job, path, FRAME_PYTHON | FRAME_PACKAGE | FRAME_USER);
    if (!frame || !(frame->traits & FRAME_PYTHON))
        return THREAD_SEMAPHORE;
    return frame->installed && g_strcmp0(frame->file, "threading.py") == 0 ? THREAD_PYTHON_WAKING
                                                                           : THREAD_PYTHON_LOCK;
}

static enum thread_wait_kind kind_of(const profile *job, const struct thread_wait *wait)
{
    /* Only a mutex has a shape that is surer than a name. A stripped C library has few names. */
    static const struct {
        const char *name;
        enum thread_wait_kind kind;
    } functions[] = {{"pthread_cond_", THREAD_CONDITION},
                     {"pthread_barrier_", THREAD_BARRIER},
                     {"sem_wait", THREAD_SEMAPHORE},
                     {"futex_unsigned", THREAD_FUTURE}};
    static const enum thread_wait_kind of_blocker[] = {
        [RECORD_BLOCKER_MUTEX] = THREAD_MUTEX,
        [RECORD_BLOCKER_RWLOCK] = THREAD_RWLOCK,
        [RECORD_BLOCKER_JOIN] = THREAD_JOIN,
        [RECORD_BLOCKER_SEMAPHORE] = THREAD_SEMAPHORE,
    };
    uint32_t blocker = wait->blocker->kind;
    if (is_in_openmp_runtime(job, wait->path) && !is_within(job, wait->path, "omp_get_"))
        return kind_in_openmp(job, wait);
    if (wait->sighting->state != RECORD_SIGHTING_BLOCKED)
        return THREAD_AT_WORK;
    if (blocker == RECORD_BLOCKER_GIL)
        return THREAD_GIL;
    if (blocker == RECORD_BLOCKER_MUTEX && is_within(job, wait->path, "libgfortran"))
        return THREAD_FORTRAN_UNIT;
    for (size_t i = 0; i < G_N_ELEMENTS(functions) && blocker != RECORD_BLOCKER_MUTEX; i++)
        if (is_within(job, wait->path, functions[i].name))
            return functions[i].kind;
    return blocker < G_N_ELEMENTS(of_blocker) ? of_blocker[blocker] : THREAD_AT_WORK;
}

static bool is_idling(const struct thread_wait *wait)
{
    uint32_t kind = wait->blocker->kind;
    return kind == RECORD_BLOCKER_SLEEP || kind == RECORD_BLOCKER_POLL ||
           kind == RECORD_BLOCKER_SIGNAL;
}

/* The standard library's threads, such as a Timer, are there to run the user's code. */
static bool is_of_package(const profile *job, profile_path_id path)
{
    if (!words_is_python(job, path))
        return true;
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if (frame->installed && frame->file_path && strstr(frame->file_path, "-packages/"))
            return true;
    }
    return false;
}

static bool is_helper(const profile *job, const struct rank_state *state,
                      const struct thread_wait *wait)
{
    if (wait->tid == state->record->header.pid || path_runs_own_code(job, wait->path) ||
        thread_wait_is_openmp_lock(wait) || is_in_parallel_region(job, wait->path))
        return false;
    if (wait->kind == THREAD_GIL)
        return is_of_package(job, wait->path);
    if (path_passes_through_mpi(job, wait->path) || wait->kind >= THREAD_OPENMP_BARRIER ||
        is_idling(wait))
        return true;
    /* What is left is a library's thread, which matters while it has work. */
    return wait->sighting->state == RECORD_SIGHTING_BLOCKED && !wait->blocker->kind;
}

static const struct record_blocker *blocker_of(const struct profile_rank *record,
                                               const struct record_sighting *sighting)
{
    static const struct record_blocker none;
    struct profile_entries entries = profile_rank_entries(record, RECORD_BLOCKERS);
    const struct record_blocker *blockers = entries.start;
    for (size_t i = 0; sighting && i < entries.count; i++)
        if (blockers[i].tid == sighting->tid && blockers[i].path == sighting->path &&
            sighting->state == RECORD_SIGHTING_BLOCKED)
            return &blockers[i];
    return &none;
}

/* ---- Who waits for whom ---- */

const struct thread_wait *thread_waits_find(const GArray *waits, int32_t tid)
{
    for (guint i = 0; i < waits->len; i++)
        if (thread_waits_at(waits, i)->tid == tid)
            return thread_waits_at(waits, i);
    return NULL;
}

static bool names_holder(const struct thread_wait *wait)
{
    return wait->kind >= THREAD_MUTEX && wait->kind <= THREAD_JOIN && wait->blocker->holder;
}

/* How likely it is that `other` keeps a thread waiting whose wait names nobody; 0 if not at all. */
static int likelihood(const profile *job, enum thread_wait_kind kind,
                      const struct thread_wait *other)
{
    if (other->is_helper || other->kind >= THREAD_OPENMP_BARRIER)
        return 0;
    int activity = thread_wait_is_openmp_lock(other)                   ? 1
                   : other->kind != THREAD_AT_WORK                     ? 2
                   : other->sighting->state == RECORD_SIGHTING_BLOCKED ? 3
                                                                       : 4;
    if (kind > THREAD_OPENMP_BARRIER)
        return is_idling(other) ? 0 : activity;
    if (thread_wait_is_openmp_lock(other))
        return kind == THREAD_OPENMP_BARRIER ? activity : 0;
    if (other->path == PROFILE_ROOT || is_in_parallel_region(job, other->path))
        return activity;
    /* Any thread may take a lock, but only those of a team come to its barrier. */
    return kind != THREAD_OPENMP_BARRIER && other->kind == THREAD_AT_WORK && !is_idling(other);
}

static const struct thread_wait *likeliest(const profile *job, const GArray *waits,
                                           enum thread_wait_kind kind)
{
    const struct thread_wait *best = NULL;
    int most = 0;
    for (guint i = 0; i < waits->len; i++) {
        int likely = likelihood(job, kind, thread_waits_at(waits, i));
        if (likely > most) {
            most = likely;
            best = thread_waits_at(waits, i);
        }
    }
    return best;
}

static bool joins_python_thread(const profile *job, const struct thread_wait *wait)
{
    return wait->kind == THREAD_PYTHON_WAKING &&
           (is_within(job, wait->path, "join") || is_within(job, wait->path, "_shutdown"));
}

/* NULL unless just one other thread runs the user's code. */
static const struct thread_wait *only_other(const GArray *waits, const struct thread_wait *wait)
{
    const struct thread_wait *only = NULL;
    for (guint i = 0; i < waits->len; i++) {
        const struct thread_wait *other = thread_waits_at(waits, i);
        if (other == wait || other->is_helper)
            continue;
        if (only)
            return NULL;
        only = other;
    }
    return only;
}

static void link_waits(const profile *job, GArray *waits)
{
    const struct thread_wait *inferred[THREAD_WAIT_KINDS] = {0};
    bool is_sought[THREAD_WAIT_KINDS] = {0};
    for (guint i = 0; i < waits->len; i++) {
        struct thread_wait *wait = &g_array_index(waits, struct thread_wait, i);
        if (names_holder(wait)) {
            wait->next = thread_waits_find(waits, wait->blocker->holder);
        } else if (wait->kind >= THREAD_OPENMP_LOCK && !wait->is_helper) {
            if (!is_sought[wait->kind])
                inferred[wait->kind] = likeliest(job, waits, wait->kind);
            is_sought[wait->kind] = true;
            wait->next = inferred[wait->kind];
            if (!wait->next && joins_python_thread(job, wait))
                wait->next = only_other(waits, wait);
        }
    }
}

GArray *thread_waits_new(const profile *job, const struct rank_state *state)
{
    const struct profile_rank *record = state->record;
    GArray *waits = g_array_new(false, false, sizeof(struct thread_wait));
    for (size_t i = 0; i < record->thread_count; i++) {
        const struct record_call *call = rank_state_wait_of(state, &record->threads[i]);
        if (!call)
            continue;
        struct thread_wait wait = {.tid = record->threads[i].tid,
                                   .kind = THREAD_IN_CALL,
                                   .path = call->path,
                                   .call = call,
                                   .blocker = blocker_of(record, NULL)};
        g_array_append_val(waits, wait);
    }
    for (size_t i = 0; i < record->sighting_count; i++) {
        const struct record_sighting *sighting = &record->sightings[i];
        if (!rank_state_is_current(state, sighting) || thread_waits_find(waits, sighting->tid))
            continue;
        struct thread_wait wait = {.tid = sighting->tid,
                                   .path = sighting->path,
                                   .sighting = sighting,
                                   .blocker = blocker_of(record, sighting)};
        wait.kind = kind_of(job, &wait);
        if (wait.kind == THREAD_SEMAPHORE)
            wait.kind = kind_of_semaphore(job, wait.path);
        wait.is_helper = is_helper(job, state, &wait);
        g_array_append_val(waits, wait);
    }
    link_waits(job, waits);
    return waits;
}

const struct thread_wait *thread_waits_follow(const GArray *waits, const struct thread_wait *start)
{
    const struct thread_wait *first = thread_waits_at(waits, 0);
    g_autofree bool *is_passed = g_new0(bool, waits->len);
    for (;; start = start->next) {
        is_passed[start - first] = true;
        if (!start->next || is_passed[start->next - first])
            return start;
    }
}

/* ---- Waits that cannot end ---- */

static bool is_firm(const struct thread_wait *wait)
{
    return (wait->blocker->flags & (RECORD_BLOCKER_STEADY | RECORD_BLOCKER_TIMED)) ==
           RECORD_BLOCKER_STEADY;
}

static bool is_certain(const struct thread_wait *wait)
{
    return names_holder(wait) && is_firm(wait);
}

const struct thread_wait *thread_waits_held_by_call(const GArray *waits,
                                                    const struct thread_wait *wait)
{
    for (guint steps = 0; steps < waits->len && is_certain(wait) && wait->next; steps++) {
        const struct record_call *call = wait->next->call;
        /* Before that call, the holder may have let go. */
        if (call)
            return !call->failed_poll && call->start < wait->sighting->when ? wait->next : NULL;
        wait = wait->next;
    }
    return NULL;
}

static GPtrArray *find_cycle(const struct thread_wait *last, enum certainty *certainty)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    const struct thread_wait *wait = last;
    do {
        wait = wait->next;
        if (names_holder(wait) ? !is_firm(wait) : wait->kind > THREAD_OPENMP_BARRIER)
            return NULL;
        if (!names_holder(wait))
            *certainty = FINDING_INFERRED;
        g_ptr_array_add(threads, (void *)wait);
    } while (wait != last);
    return g_steal_pointer(&threads);
}

/* OpenMP's locks do not tell who has them, but somebody has to be at work to release one. */
static GPtrArray *find_openmp_waiters(const GArray *waits)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 0; i < waits->len; i++) {
        const struct thread_wait *wait = thread_waits_at(waits, i);
        if (!thread_wait_is_openmp_lock(wait))
            continue;
        if (wait->blocker->kind && !is_firm(wait))
            return NULL;
        g_ptr_array_add(threads, (void *)wait);
    }
    return g_steal_pointer(&threads);
}

GPtrArray *thread_waits_deadlock(const GArray *waits, const struct thread_wait *start,
                                 enum certainty *certainty)
{
    const struct thread_wait *last = thread_waits_follow(waits, start);
    *certainty = thread_wait_is_openmp_lock(last) ? FINDING_INFERRED : FINDING_PROVEN;
    if (last->next)
        return find_cycle(last, certainty);
    if (thread_wait_is_openmp_lock(last))
        return find_openmp_waiters(waits);
    if (!is_certain(last) || !(last->blocker->flags & RECORD_BLOCKER_ORPHANED))
        return NULL;
    GPtrArray *threads = g_ptr_array_new();
    g_ptr_array_add(threads, (void *)last);
    return threads;
}
