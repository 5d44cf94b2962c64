#include "graphs/analysis/diagnosis/subgroups.h"

enum { CALLERS_COMPARED = 2, COMMUNICATORS_TRIED = 16 };

/* The main program calls everything, so only its own calls are near each other. */
static bool are_near(const profile *job, profile_path_id one, profile_path_id other)
{
    const struct profile_path *a = profile_path_at(job, one);
    for (int i = 0; i < CALLERS_COMPARED && (a = profile_path_at(job, a->parent))->frame; i++) {
        const struct profile_path *b = profile_path_at(job, other);
        for (int k = 0; k < CALLERS_COMPARED && (b = profile_path_at(job, b->parent))->frame; k++) {
            const struct profile_frame *above = profile_path_at(job, a->parent)->frame;
            if (a->frame->function == b->frame->function && (i == k || (above && !above->startup)))
                return !a->frame->startup;
        }
    }
    return false;
}

/* Whether all members of `inner`, and no other of `outer`, have made a call on the path. */
static bool is_only_for(const struct facts *facts, const struct members *outer,
                        const struct members *inner, profile_path_id path)
{
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    const struct profile_series *series =
        calls ? profile_find_series(calls, path, PROFILE_ROOT) : NULL;
    for (size_t i = 0; series && i < outer->list->len; i++) {
        const struct rank_state *state = members_at(outer, i)->state;
        if (!members_view(state, inner->id) != !profile_series_value(series, state->rank))
            return false;
    }
    return series != NULL;
}

const struct profile_communicator *
subgroups_find_meant(const struct facts *facts, const struct member *member, uint64_t position)
{
    const struct profile_thread *thread = member->state->thread;
    const struct record_call *before = NULL, *call = NULL;
    for (size_t i = 0; thread && !call && i < thread->recent_count; i++) {
        const struct record_arguments *given = &thread->recent[i].arguments;
        if (given->communicator == member->view->common->id && given->position == position)
            call = &thread->recent[i];
        else if (given->communicator)
            before = &thread->recent[i];
    }
    const struct members *outer = members_find(facts->communicators, member->view->common->id);
    const struct members *inner =
        call && before ? members_find(facts->communicators, before->arguments.communicator) : NULL;
    if (!inner || !outer || inner->size >= outer->size || inner->size < 2 ||
        path_call_class(facts->job, call->path) != RECORD_CALL_COLLECTIVE ||
        !are_near(facts->job, call->path, before->path))
        return NULL;
    return is_only_for(facts, outer, inner, call->path) &&
                   is_only_for(facts, outer, inner, before->path)
               ? members_view(member->state, inner->id)
               : NULL;
}

const struct profile_communicator *
subgroups_find_callers(const struct facts *facts, const struct member *member, uint64_t position)
{
    const struct record_collective *call = members_collective(member->view, position);
    const struct members *outer = members_find(facts->communicators, member->view->common->id);
    const struct profile_rank *record = member->state->record;
    if (!call || !outer || path_call_class(facts->job, call->path) != RECORD_CALL_COLLECTIVE)
        return NULL;
    for (size_t i = 0; i < MIN(record->communicator_count, COMMUNICATORS_TRIED); i++) {
        const struct members *inner =
            members_find(facts->communicators, record->communicators[i].common->id);
        if (inner && inner->size >= 2 && inner->size < outer->size &&
            is_only_for(facts, outer, inner, call->path))
            return &record->communicators[i];
    }
    return NULL;
}
