#include "graphs/analysis/diagnosis/scripts.h"

profile_path_id script_line(const profile *job, profile_path_id path)
{
    profile_path_id own = words_is_python(job, path) ? words_own_place(job, path).path : 0;
    profile_path_id collector = words_collector(job, path);
    return own && collector ? collector : own;
}

static bool is_clean_up(const profile *job, profile_path_id path)
{
    return words_interpreter_exit(job, path) && !script_line(job, path);
}

/* As a hung job is being ended, MPI_Finalize may return. */
bool script_has_ended(const profile *job, const struct rank_state *state)
{
    const struct record_call *call = state->call ? state->call : rank_state_last_call(state);
    return call && is_clean_up(job, call->path) &&
           (state->call || path_call_class(job, call->path) == RECORD_CALL_FINALIZE);
}

profile_path_id script_last_call(const profile *job, const struct rank_state *state)
{
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;)
        if (script_line(job, state->thread->recent[i].path))
            return state->thread->recent[i].path;
    return PROFILE_ROOT;
}

char *script_describe_end(const profile *job, const struct rank_state *state)
{
    profile_path_id last = script_last_call(job, state);
    g_autofree char *call = last ? words_call(job, last) : NULL;
    return g_strconcat("reached the end of its program", call ? ", after " : NULL, call, NULL);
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
