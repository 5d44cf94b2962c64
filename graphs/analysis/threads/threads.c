#include "graphs/analysis/threads/threads.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/blockers.h"

static struct place place_of_caller(const struct rank_state *state,
                                    const struct profile_thread *thread)
{
    const struct record_call *wait = rank_state_wait_of(state, thread);
    if (wait)
        return (struct place){.path = wait->path, .state = "in MPI"};
    if (state->fate == FATE_FINISHED || thread->state != RECORD_THREAD_LIVE)
        return (struct place){.path = PROFILE_ROOT, .state = "finished"};
    struct place place = {.state = "outside MPI", .is_last_call = thread->recent_count > 0};
    place.path = place.is_last_call ? thread->recent[thread->recent_count - 1].path : PROFILE_ROOT;
    return place;
}

static struct thread_view *find_or_add(GArray *threads, int32_t tid)
{
    for (guint i = 0; i < threads->len; i++)
        if (g_array_index(threads, struct thread_view, i).tid == tid)
            return &g_array_index(threads, struct thread_view, i);
    struct thread_view added = {.tid = tid, .name = ""};
    g_array_append_val(threads, added);
    return &g_array_index(threads, struct thread_view, threads->len - 1);
}

static void add_sighting(GArray *threads, const profile *job, const struct rank_state *state,
                         const struct thread_wait *wait)
{
    struct thread_view *thread = find_or_add(threads, wait->tid);
    thread->name = wait->sighting->thread_name;
    thread->is_helper = wait->is_helper && !thread->calls && wait->sighting != state->sighting;
    thread->blocker = blocker_describe(job, state, wait);
    thread->place.state = wait->sighting->state == RECORD_SIGHTING_BLOCKED ? "blocked" : "running";
    if (wait->path != PROFILE_ROOT)
        thread->place = (struct place){.path = wait->path, .state = thread->place.state};
}

static void add_sightings(GArray *threads, const profile *job, const struct rank_state *state)
{
    g_autoptr(GArray) waits = thread_waits_new(job, state);
    enum { SPEAKER, OTHERS, HELPERS };
    for (int turn = SPEAKER; turn <= HELPERS; turn++)
        for (guint i = 0; i < waits->len; i++) {
            const struct thread_wait *wait = thread_waits_at(waits, i);
            int own_turn = wait->sighting == state->sighting ? SPEAKER
                           : wait->is_helper                 ? HELPERS
                                                             : OTHERS;
            if (wait->sighting && own_turn == turn)
                add_sighting(threads, job, state, wait);
        }
}

static void clear_thread(void *thread)
{
    g_free(((struct thread_view *)thread)->blocker);
}

struct rank_view *rank_view_new(const report *found, const struct profile_rank *record)
{
    struct rank_state state;
    rank_state_read(&state, found->job, record, found->now_unix_ns);
    GArray *threads = g_array_new(false, false, sizeof(struct thread_view));
    g_array_set_clear_func(threads, clear_thread);
    for (size_t i = 0; i < record->thread_count; i++) {
        const struct profile_thread *calls = &record->threads[i];
        struct thread_view thread = {
            .tid = calls->tid, .name = "", .place = place_of_caller(&state, calls), .calls = calls};
        g_array_append_val(threads, thread);
    }
    if (state.fate != FATE_FINISHED)
        add_sightings(threads, found->job, &state);
    if (rank_state_has_failed(&state)) {
        struct thread_view *failed = find_or_add(threads, record->header.ending.tid);
        failed->place = rank_state_place(&state);
        failed->is_helper = false;
        g_clear_pointer(&failed->blocker, g_free);
    }
    struct rank_view *view = g_new(struct rank_view, 1);
    *view = (struct rank_view){record, threads};
    return view;
}

void rank_view_free(struct rank_view *view)
{
    if (!view)
        return;
    g_array_unref(view->threads);
    g_free(view);
}

static void add_peer(GPtrArray *parts, const char *role, int32_t peer, int32_t tag)
{
    if (peer == RECORD_NOBODY && tag == RECORD_NOBODY)
        return;
    const char *name = peer == RECORD_ANY ? "any rank" : "MPI_PROC_NULL";
    g_ptr_array_add(parts, peer < 0 ? g_strdup_printf("%s %s", role, name)
                                    : g_strdup_printf("%s %" PRId32, role, peer));
    if (tag != RECORD_NOBODY)
        g_ptr_array_add(parts, words_tag(tag));
}

static char *name_communicator(const profile *job, const struct profile_rank *record, uint64_t id)
{
    const struct profile_communicator *known = NULL;
    for (size_t i = 0; i < record->communicator_count && !known; i++)
        if (record->communicators[i].common->id == id)
            known = &record->communicators[i];
    g_autofree char *name = words_communicator(job, known);
    return g_strconcat("on ", name, NULL);
}

char *rank_view_arguments(const profile *job, const struct rank_view *view, profile_path_id path,
                          const struct record_arguments *arguments)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    bool is_collective = path_call_class(job, path) == RECORD_CALL_COLLECTIVE;
    if (arguments->position)
        g_ptr_array_add(parts, g_strdup_printf("#%" PRIu64, arguments->position));
    add_peer(parts, is_collective ? "root" : "to", arguments->destination, arguments->send_tag);
    add_peer(parts, "from", arguments->source, arguments->receive_tag);
    if (arguments->bytes)
        g_ptr_array_add(parts, words_amount(RECORD_UNIT_BYTES, value_bounded(arguments->bytes)));
    if (arguments->communicator && arguments->communicator != RECORD_WORLD_ID)
        g_ptr_array_add(parts, name_communicator(job, view->record, arguments->communicator));
    g_ptr_array_add(parts, NULL);
    return g_strjoinv(", ", (char **)parts->pdata);
}
