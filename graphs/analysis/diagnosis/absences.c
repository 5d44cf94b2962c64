#include "graphs/analysis/diagnosis/absences.h"

#include <inttypes.h>

char *absences_compare(const profile *job, profile_path_id path, int32_t absent, int32_t present)
{
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    const struct profile_series *series =
        calls ? profile_find_series(calls, path, PROFILE_ROOT) : NULL;
    int64_t own = series ? profile_series_value(series, absent) : 0;
    int64_t theirs = series ? profile_series_value(series, present) : 0;
    if (own <= 0 || own >= theirs)
        return g_strdup("");
    /* One call of a Python package may be several of MPI, so their count tells no turns. */
    if (words_is_python(job, path))
        return g_strdup_printf(" Rank %" PRId32
                               " joined that %s in earlier turns, but not in this one.",
                               absent, words_callee(job, path));
    g_autofree char *turns = words_count((uint64_t)own, "earlier turn");
    return g_strdup_printf(" Rank %" PRId32 " joined that %s in %s, but not in this one.", absent,
                           words_callee(job, path), turns);
}

/* The step below `fork` on the way to `path`. */
static profile_path_id step_towards(const profile *job, profile_path_id fork, profile_path_id path)
{
    while (path != PROFILE_ROOT && profile_path_at(job, path)->parent != fork)
        path = profile_path_at(job, path)->parent;
    return path;
}

/* Without source lines, what was called from there tells the place. */
static char *describe_branch(const profile *job, profile_path_id branch, profile_path_id path)
{
    const struct profile_frame *frame = profile_path_at(job, branch)->frame;
    if (frame->line)
        return words_frame_phrase(frame);
    g_autofree char *callee =
        words_function(profile_path_at(job, step_towards(job, branch, path))->frame);
    return g_strconcat("into ", callee, NULL);
}

char *absences_fork(const profile *job, int32_t rank, profile_path_id own, profile_path_id theirs)
{
    profile_path_id one = own, other = theirs;
    while (one && other &&
           profile_path_at(job, one)->parent != profile_path_at(job, other)->parent) {
        profile_path_id *deeper =
            profile_path_at(job, one)->depth > profile_path_at(job, other)->depth ? &one : &other;
        *deeper = profile_path_at(job, *deeper)->parent;
    }
    const struct profile_frame *a = profile_path_at(job, one)->frame,
                               *b = profile_path_at(job, other)->frame;
    /* Calls from one function without lines share its frame. */
    if (a && b && !a->line && a->function != b->function && one != own && other != theirs) {
        one = other = profile_path_at(job, one)->parent;
        a = b = profile_path_at(job, one)->frame;
    }
    if (!a || !b || one == own || other == theirs || a->function != b->function ||
        a->kind != PROFILE_FRAME_FUNCTION || a->startup || a->installed ||
        (one == words_own_place(job, own).path && other == words_own_place(job, theirs).path))
        return g_strdup("");
    g_autofree char *function = words_function(a);
    g_autofree char *here = describe_branch(job, one, own),
                    *there = describe_branch(job, other, theirs);
    return g_strdup_printf(" They parted in %s: rank %" PRId32 " %s, the others %s.", function,
                           rank, here, there);
}

static bool is_crossed(const struct rank_state *absent, const struct rank_state *waiter)
{
    const struct record_arguments *own = &absent->call->arguments;
    const struct profile_communicator *view = members_view(waiter, own->communicator);
    return absent->call->path == waiter->call->path && view &&
           view->common->entered < own->position;
}

char *absences_describe(const struct facts *facts, const struct rank_state *absent)
{
    g_autoptr(rankset) waiting = rankset_new();
    const struct rank_state *first = NULL;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        const struct record_call *call = state->call;
        const struct profile_communicator *view =
            call && call->arguments.position && (!first || call->path == first->call->path)
                ? members_view(absent, call->arguments.communicator)
                : NULL;
        if (!view || view->common->entered >= call->arguments.position)
            continue;
        first = first ? first : state;
        rankset_add(waiting, state->rank);
    }
    if (!first)
        return NULL;
    g_autofree char *named = words_ranks(waiting);
    g_autofree char *call = words_call(facts->job, first->call->path);
    g_autofree char *communicator =
        words_communicator(facts->job, members_view(first, first->call->arguments.communicator));
    if (is_crossed(absent, first))
        return g_strdup_printf("while %s %s for it in the same call on another communicator: they "
                               "go through their communicators in different orders",
                               named, words_verb(waiting, "waits", "wait"));
    g_autofree char *fork =
        absences_fork(facts->job, absent->rank, absent->call->path, first->call->path);
    g_autofree char *turns =
        absences_compare(facts->job, first->call->path, absent->rank, first->rank);
    g_autofree char *counts = g_strconcat(fork, turns, NULL);
    return g_strdup_printf("while %s %s for it in %s on %s%s%.*s", named,
                           words_verb(waiting, "waits", "wait"), call, communicator,
                           *counts ? "." : "", (int)strlen(counts) - (*counts != 0), counts);
}
