#include "graphs/analysis/diagnosis/locks.h"

const struct record_call *locks_held(const profile *job, const struct rank_state *state,
                                     const struct record_arguments *wanted)
{
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;) {
        const struct record_call *call = &state->thread->recent[i];
        if (call->arguments.communicator != wanted->communicator ||
            path_call_class(job, call->path) != RECORD_CALL_ONE_SIDED)
            continue;
        if (rank_state_waits_in(state, call))
            return NULL;
        const char *function = words_callee(job, call->path);
        if (call->arguments.destination != wanted->destination &&
            !g_str_has_suffix(function, "_all"))
            continue;
        if (g_str_has_prefix(function, "MPI_Win_unlock"))
            return NULL;
        if (g_str_has_prefix(function, "MPI_Win_lock"))
            return call;
    }
    return NULL;
}
