/* Threads of one rank wait for each other, or for one that waits in MPI. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/diagnosis/blockers.h"
#include "graphs/analysis/diagnosis/scripts.h"
#include "graphs/analysis/diagnosis/stalls.h"

enum { THREADS_NAMED = 4 };

static bool has_stalled(const struct rank_state *state)
{
    return state->idle_ns >= STALL_NS && state->fate != FATE_FINISHED &&
           state->fate != FATE_STOPPED && !rank_state_has_failed(state);
}

/* For each rank, whether waits end at it, or go round through it. */
static bool *find_awaited(const struct facts *facts, bool only_cycles)
{
    bool *is_awaited = g_new0(bool, facts->count);
    for (guint s = 0; s < facts->stalls->len; s++) {
        const struct stall *stall = stall_at(facts, s);
        for (guint i = 0; (!only_cycles || stall->kind == STALL_CYCLE) && i < stall->knot->len; i++)
            if (g_array_index(stall->knot, uint32_t, i) < facts->count)
                is_awaited[g_array_index(stall->knot, uint32_t, i)] = true;
    }
    return is_awaited;
}

static int compare_paths(const void *first, const void *second)
{
    profile_path_id a = *(const profile_path_id *)first, b = *(const profile_path_id *)second;
    return (a > b) - (a < b);
}

static GHashTable *new_groups(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

/* Ranks whose threads are at the same places share a finding, which is told of the first. */
static void add(const struct rank_state *state, const GPtrArray *threads, enum certainty certainty,
                GHashTable *by_places, GPtrArray *findings)
{
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(profile_path_id));
    for (guint i = 0; i < threads->len; i++)
        g_array_append_val(paths, ((const struct thread_wait *)threads->pdata[i])->path);
    g_autoptr(GArray) sorted = g_array_copy(paths);
    g_array_sort(sorted, compare_paths);
    g_autoptr(GBytes) key = g_bytes_new(sorted->data, sorted->len * sizeof(profile_path_id));
    struct finding *found = g_hash_table_lookup(by_places, key);
    if (!found && findings->len == SUSPECT_LIMIT)
        return;
    if (!found) {
        found = rule_found(findings, certainty);
        found->subject = state;
        found->paths = g_array_ref(paths);
        finding_set(found, "thread", ((const struct thread_wait *)threads->pdata[0])->tid);
        g_hash_table_insert(by_places, g_bytes_ref(key), found);
    }
    rankset_add(found->ranks, state->rank);
    rule_blame(found, state->rank, g_array_index(paths, profile_path_id, 0));
}

static void blame_none_of_all(const struct facts *facts, GPtrArray *findings)
{
    struct finding *only = findings->len == 1 ? findings->pdata[0] : NULL;
    if (only && facts->count > 1 && rankset_count(only->ranks) == facts->count)
        g_array_set_size(only->suspects, 0);
}

/* `clause` goes on after "rank 2" or "each of ranks 0-3", which follow `start`. */
static void write_words(struct finding *found, const char *start, const char *clause)
{
    g_autofree char *ranks = words_ranks(found->ranks);
    found->summary = words_capital(
        g_strconcat(start, words_verb(found->ranks, "", "each of "), ranks, clause, ".", NULL));
    for (guint i = 0; i < found->suspects->len; i++) {
        struct suspect *suspect = finding_suspect(found, i);
        suspect->reason = i == 0 ? g_strdup(found->summary)
                                 : words_capital(g_strdup_printf("%srank %" PRId32 "%s.", start,
                                                                 suspect->rank, clause));
    }
}

/* ---- Among themselves ---- */

/* A thread that spins for a lock may get it the next moment. */
static bool is_asleep(const GPtrArray *threads)
{
    for (guint i = 0; i < threads->len; i++)
        if (((const struct thread_wait *)threads->pdata[i])->sighting->state !=
            RECORD_SIGHTING_BLOCKED)
            return false;
    return true;
}

/* Threads that the rank does not wait for count only if nothing else explains why it stands. */
static void find_deadlocks(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GHashTable) by_places = new_groups();
    g_autofree bool *is_awaited = find_awaited(facts, false);
    bool has_halted = facts->situation != JOB_RUNNING;
    for (size_t r = 0; r < facts->count; r++) {
        const struct rank_state *state = &facts->states[r];
        if (!has_stalled(state))
            continue;
        g_autoptr(GArray) waits = thread_waits_new(facts->job, state);
        bool may_be_any = has_halted && state->call && (is_awaited[r] || !facts->stalls->len);
        for (guint i = 0; i < waits->len; i++) {
            const struct thread_wait *wait = thread_waits_at(waits, i);
            if (wait->sighting != state->sighting && !may_be_any)
                continue;
            enum certainty certainty;
            g_autoptr(GPtrArray) threads = thread_waits_deadlock(waits, wait, &certainty);
            if (threads && (has_halted || is_asleep(threads))) {
                add(state, threads, certainty, by_places, findings);
                break;
            }
        }
    }
    blame_none_of_all(facts, findings);
}

static const char *name_locks(const GPtrArray *threads)
{
    static const char *const plurals[THREAD_WAIT_KINDS] = {
        [THREAD_MUTEX] = "for each other's mutexes",
        [THREAD_RWLOCK] = "for each other's read-write locks",
        [THREAD_OPENMP_LOCK] = "for OpenMP locks",
        [THREAD_OPENMP_CRITICAL] = "to enter OpenMP critical sections",
    };
    const struct thread_wait *first = threads->pdata[0];
    for (guint i = 1; i < threads->len; i++)
        if (((const struct thread_wait *)threads->pdata[i])->kind != first->kind)
            return NULL;
    return plurals[first->kind];
}

static const struct profile_frame *own_frame(const profile *job, const struct thread_wait *wait)
{
    return profile_path_at(job, words_own_place(job, wait->path).path)->frame;
}

static int compare_lines(const void *first, const void *second, void *job)
{
    const struct profile_frame *a = own_frame(job, *(void *const *)first);
    const struct profile_frame *b = own_frame(job, *(void *const *)second);
    return a && b ? (a->line > b->line) - (a->line < b->line) : !a - !b;
}

/* The last call of a function may be a jump, which leaves no frame. */
static char *name_site(const profile *job, const struct thread_wait *wait)
{
    const struct profile_frame *frame = own_frame(job, wait);
    if (!frame)
        return g_strdup("at the end of a function");
    g_autofree char *place = words_location(frame);
    if (frame->file && !frame->line) /* The compiler has merged several calls. */
        return g_strconcat("in ", place, NULL);
    return wait->blocker->flags & RECORD_BLOCKER_JUMPED && frame->file
               ? g_strconcat("at or after ", place, NULL)
               : words_frame_phrase(frame);
}

/* "at a.c:21 and a.c:22", or with `has_objects` "one at a.c:21 for a mutex and one ...". */
static void append_places(GString *text, const profile *job, const GPtrArray *threads,
                          bool has_objects)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < threads->len && places->len < THREADS_NAMED; i++) {
        const struct thread_wait *wait = threads->pdata[i];
        g_autofree char *site = name_site(job, wait);
        g_autofree char *place = has_objects
                                     ? g_strdup_printf("one %s %s", site, blocker_object(wait))
                                     : g_steal_pointer(&site);
        if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
            g_ptr_array_add(places, g_steal_pointer(&place));
    }
    for (guint i = 0; i < places->len; i++) {
        const char *place = places->pdata[i], *before = i ? places->pdata[i - 1] : "";
        size_t preposition =
            g_str_has_prefix(place, "at or after ") ? strlen("at or after ") : strlen("at ");
        if (!has_objects && strncmp(place, before, preposition) == 0 && strchr(place, ':'))
            place += preposition;
        const char *link = i + 1 < places->len ? ", " : has_objects ? ", and " : " and ";
        g_string_append_printf(text, "%s%s", i ? link : "", place);
    }
}

static void describe_deadlock(const struct facts *facts, struct finding *found)
{
    static const char *const numbers[] = {"Two", "Three", "Four"};
    const struct rank_state *state = found->subject;
    g_autoptr(GArray) waits = thread_waits_new(facts->job, state);
    const struct thread_wait *first =
        thread_waits_find(waits, (int32_t)finding_get(found, "thread"));
    enum certainty certainty;
    g_autoptr(GPtrArray) threads = thread_waits_deadlock(waits, first, &certainty);
    g_autoptr(GString) clause = g_string_new(NULL);
    g_autofree char *start = NULL;
    bool is_alive = state->fate == FATE_ALIVE;
    if (threads->len == 1) {
        g_autofree char *site = words_in_own_code(facts->job, first->path);
        g_autofree char *blocker = blocker_describe(facts->job, state, first);
        start = g_strdup(first->tid == state->record->header.pid ? "" : "A thread of ");
        g_string_printf(clause, " %s blocked%s, %s", is_alive ? "is" : "was", site, blocker);
    } else {
        const char *locks = name_locks(threads);
        start = threads->len - 2 < G_N_ELEMENTS(numbers)
                    ? g_strdup_printf("%s threads of ", numbers[threads->len - 2])
                    : g_strdup_printf("%u threads of ", threads->len);
        g_string_printf(clause, " wait %s%s ",
                        locks         ? locks
                        : first->next ? "for each other"
                                      : "in the OpenMP runtime",
                        locks ? "," : ":");
        g_ptr_array_sort_with_data(threads, compare_lines, (void *)facts->job);
        append_places(clause, facts->job, threads, !locks);
    }
    if (thread_wait_is_openmp_lock(first) && !first->next)
        g_string_append_printf(clause, ", and no thread was seen at work that could release %s",
                               threads->len == 1 ? "it" : "them");
    write_words(found, start, clause->str);
}

const struct rule thread_deadlock_rule = {find_deadlocks, describe_deadlock};

/* ---- Behind a call ---- */

/* A message with another tag explains the wait better. */
static bool has_wrong_message(const struct facts *facts, uint32_t index)
{
    const struct node *node = waits_node(facts->graph, index);
    for (guint e = 0; e < node->edges->len; e++)
        if (waits_edge(node, e)->supply == SUPPLY_OTHER)
            return true;
    return false;
}

/* Any thread with a timer comes to want the GIL. It matters if the thread has used MPI, or if a
 * rank waits for a message that a script sends or receives by itself. */
static bool may_be_needed(const struct facts *facts, uint32_t index, const struct thread_wait *wait)
{
    const struct profile_rank *record = facts->states[index].record;
    for (size_t t = 0; t < record->thread_count; t++)
        if (record->threads[t].tid == wait->tid)
            return true;
    for (uint32_t r = 0; r < facts->count; r++) {
        const struct node *node = waits_node(facts->graph, r);
        for (guint e = 0; e < node->edges->len; e++)
            if (waits_edge(node, e)->kind <= EDGE_SEND &&
                (waits_edge(node, e)->to == index || waits_edge(node, e)->to >= facts->count) &&
                !script_waits_for_all(facts->job, &facts->states[r]))
                return true;
    }
    return false;
}

static void find_held_locks(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GHashTable) by_places = new_groups();
    g_autofree bool *is_in_cycle = find_awaited(facts, true);
    for (uint32_t r = 0; r < facts->count; r++)
        if (is_in_cycle[r] && has_wrong_message(facts, r))
            return;
    for (uint32_t r = 0; r < facts->count; r++) {
        if (!is_in_cycle[r])
            continue;
        g_autoptr(GArray) waits = thread_waits_new(facts->job, &facts->states[r]);
        for (guint i = 0; i < waits->len; i++) {
            const struct thread_wait *wait = thread_waits_at(waits, i);
            bool is_behind_call = wait->next && wait->next->call && !wait->is_helper;
            if (!is_behind_call || (wait->kind == THREAD_GIL && !may_be_needed(facts, r, wait)) ||
                !(thread_wait_is_openmp_lock(wait) ||
                  (wait->kind < THREAD_JOIN && thread_waits_held_by_call(waits, wait))))
                continue;
            g_autoptr(GPtrArray) threads = g_ptr_array_new();
            g_ptr_array_add(threads, (void *)wait);
            g_ptr_array_add(threads, (void *)wait->next);
            add(&facts->states[r], threads, FINDING_INFERRED, by_places, findings);
            break;
        }
    }
    blame_none_of_all(facts, findings);
}

static void describe_held_lock(const struct facts *facts, struct finding *found)
{
    g_autoptr(GArray) waits = thread_waits_new(facts->job, found->subject);
    const struct thread_wait *wait =
        thread_waits_find(waits, (int32_t)finding_get(found, "thread"));
    g_autofree char *site = words_in_own_code(facts->job, wait->path);
    g_autofree char *call = words_call(facts->job, wait->next->path);
    g_autofree char *clause = g_strdup_printf(
        " waits%s %s, which another thread %s while it waits in %s", site, blocker_object(wait),
        thread_wait_is_openmp_lock(wait) ? "seems to hold" : "holds", call);
    write_words(found, "A thread of ", clause);
}

const struct rule lock_in_call_rule = {find_held_locks, describe_held_lock};
