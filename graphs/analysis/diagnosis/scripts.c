#include "graphs/analysis/diagnosis/scripts.h"

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/raises.h"

profile_path_id script_line(const profile *job, profile_path_id path)
{
    profile_path_id own = words_is_python(job, path) ? words_own_place(job, path).path : 0;
    profile_path_id collector = words_collector(job, path);
    return own && collector ? collector : own;
}

bool script_is_over(const profile *job, profile_path_id path)
{
    for (profile_path_id outer = path; outer; outer = profile_path_at(job, outer)->parent) {
        const struct profile_frame *frame = profile_path_at(job, outer)->frame;
        if (!(frame->traits & (FRAME_USER | FRAME_PYTHON)) && g_str_equal(frame->function, "exit"))
            return true;
    }
    return words_interpreter_exit(job, path);
}

bool script_is_clean_up(const profile *job, profile_path_id path)
{
    return words_interpreter_exit(job, path) && !script_line(job, path);
}

/* As a hung job is being ended, MPI_Finalize may return. */
bool script_has_ended(const profile *job, const struct rank_state *state)
{
    const struct record_call *call = state->call ? state->call : rank_state_last_call(state);
    return call && script_is_clean_up(job, call->path) &&
           (state->call || path_call_class(job, call->path) == RECORD_CALL_FINALIZE);
}

/* The last that the script has completed; may be NULL. MPI_Init is only an import to the user. */
static const struct record_call *find_last_call(const profile *job, const struct rank_state *state)
{
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;) {
        const struct record_call *call = &state->thread->recent[i];
        if (!rank_state_waits_in(state, call) && script_line(job, call->path))
            return path_call_class(job, call->path) == RECORD_CALL_INIT ? NULL : call;
    }
    return NULL;
}

static bool leads_to_call(const profile *job, const struct profile_frame *line)
{
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    for (size_t i = 0; calls && i < profile_series_count(calls); i++)
        for (profile_path_id path = profile_series_at(calls, i)->path; path;
             path = profile_path_at(job, path)->parent)
            if (profile_path_at(job, path)->frame == line)
                return true;
    return false;
}

profile_path_id script_quit(const profile *job, const struct rank_state *state)
{
    const struct record_exception *quit = raises_quit(state->record);
    profile_path_id line = quit ? script_line(job, quit->latest.path) : PROFILE_ROOT;
    return line && !leads_to_call(job, profile_path_at(job, line)->frame) ? line : PROFILE_ROOT;
}

/* What another rank catches too is no reason to differ. */
static const struct record_exception *find_caught(const struct facts *facts,
                                                  const struct rank_state *state)
{
    const struct record_exception *caught = raises_caught(state->record);
    const struct record_exception *uncaught = raises_uncaught(state->record);
    bool has_other = uncaught && !(uncaught->flags & RECORD_EXCEPTION_EXIT);
    const struct record_call *last = find_last_call(facts->job, state);
    if (!caught || (last && last->start > caught->thrown) || has_other ||
        raises_handled(state->record, caught->tid) || !script_line(facts->job, caught->latest.path))
        return NULL;
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_exception *theirs = raises_caught(facts->states[i].record);
        if (theirs && theirs != caught && theirs->latest.path == caught->latest.path)
            return NULL;
    }
    return caught;
}

bool script_has_left_early(const struct facts *facts, const struct rank_state *state)
{
    return script_has_ended(facts->job, state) &&
           (script_quit(facts->job, state) || find_caught(facts, state));
}

void scripts_tell_caught(const struct facts *facts, struct finding *found)
{
    for (guint i = 0; !finding_is_aside(found) && i < found->suspects->len; i++) {
        struct suspect *suspect = finding_suspect(found, i);
        const struct rank_state *state = facts_find(facts, suspect->rank);
        bool is_held = state && (state->call || script_has_ended(facts->job, state)) &&
                       !rank_state_has_failed(state);
        const struct record_exception *caught = is_held ? find_caught(facts, state) : NULL;
        if (!caught)
            continue;
        g_autofree char *reason = suspect->reason, *raised = exception_describe(facts->job, caught);
        suspect->reason = g_strdup_printf("%s Before that it %s, and caught it.", reason, raised);
    }
}

profile_path_id script_last_place(const struct facts *facts, const struct rank_state *state)
{
    profile_path_id quit = script_quit(facts->job, state);
    const struct record_exception *caught = find_caught(facts, state);
    const struct record_call *last = find_last_call(facts->job, state);
    return caught ? caught->latest.path : quit ? quit : last ? last->path : PROFILE_ROOT;
}

char *script_describe_end(const profile *job, const struct rank_state *state)
{
    profile_path_id quit = script_quit(job, state);
    const struct record_call *last = find_last_call(job, state);
    g_autofree char *site = quit ? words_in_own_code(job, quit) : g_strdup("");
    g_autofree char *call = last ? words_call(job, last->path) : NULL;
    return g_strconcat(quit ? "exited with status 0" : "reached the end of its program", site,
                       call ? ", after " : NULL, call, NULL);
}

bool script_is_reducing(const profile *job, const struct rank_state *state,
                        const struct record_call *call)
{
    return words_is_mpi4py_copy(job, members_view(state, call->arguments.communicator));
}

bool script_waits_for_all(const profile *job, const struct rank_state *state)
{
    const struct record_call *call = state->call;
    if (!call || !script_line(job, call->path))
        return false;
    const struct profile_frame *caller =
        profile_path_at(job, profile_path_at(job, call->path)->parent)->frame;
    return call->arguments.position || script_is_reducing(job, state, call) ||
           (caller->installed && !(caller->traits & FRAME_PYTHON));
}

bool scripts_all_wait(const struct facts *facts)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        if (!script_waits_for_all(facts->job, state) && !script_has_ended(facts->job, state))
            return false;
    return facts_are_whole(facts);
}

rankset *scripts_find_alike(const struct facts *facts, const struct rank_state *model,
                            const struct rank_state *except)
{
    rankset *alike = rankset_new();
    profile_path_id line = script_line(facts->job, rank_state_place(model).path);
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        if (state != except && script_line(facts->job, rank_state_place(state).path) == line)
            rankset_add(alike, state->rank);
    return alike;
}
