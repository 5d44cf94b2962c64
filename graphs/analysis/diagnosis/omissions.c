#include "graphs/analysis/diagnosis/omissions.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/phrases.h"

enum {
    LEAST_WITNESSES = 2,
    LEAST_CALLS = 4,
    FOLLOWERS_TRIED = 3,
    WITNESSES_ASKED = 8,
};

struct counts {
    const struct facts *facts;
    const struct profile_metric *calls;
    const struct profile_metric *first_seen;
    GHashTable *orders; /* by rank: an array of struct debut, earliest first */
};

struct debut {
    int64_t when;
    profile_path_id path;
};

struct omission {
    const struct rank_state *state;
    profile_path_id path;
    profile_path_id follower;
    int64_t count;
    size_t witnesses;
};

static int compare_debuts(const void *first, const void *second)
{
    const struct debut *a = first, *b = second;
    return (a->when > b->when) - (a->when < b->when);
}

/* The paths of a rank in the order in which it first took them, but for polls. */
static const GArray *order_of(struct counts *counts, int32_t rank)
{
    GArray *order = g_hash_table_lookup(counts->orders, GINT_TO_POINTER(rank));
    if (order)
        return order;
    order = g_array_new(false, false, sizeof(struct debut));
    for (size_t i = 0; i < profile_series_count(counts->first_seen); i++) {
        const struct profile_series *series = profile_series_at(counts->first_seen, i);
        struct debut debut = {profile_series_value(series, rank), series->path};
        if (debut.when && !profile_path_polls(counts->facts->job, debut.path))
            g_array_append_val(order, debut);
    }
    g_array_sort(order, compare_debuts);
    g_hash_table_insert(counts->orders, GINT_TO_POINTER(rank), order);
    return order;
}

/* Whether the rank stopped after a call on `path`, and before the one that follows it. */
static bool is_between(const struct rank_state *state, profile_path_id path,
                       profile_path_id follower)
{
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;)
        if (state->thread->recent[i].path == path || state->thread->recent[i].path == follower)
            return state->thread->recent[i].path == path;
    return false;
}

/* Whether one function makes both calls. Code with no name has only its callers to go by. */
static bool are_siblings(const profile *job, profile_path_id one, profile_path_id other)
{
    const struct profile_path *a = profile_path_at(job, profile_path_at(job, one)->parent);
    const struct profile_path *b = profile_path_at(job, profile_path_at(job, other)->parent);
    return a->frame && b->frame && a->parent == b->parent &&
           (a->frame->function == b->frame->function || a->frame->kind == PROFILE_FRAME_UNNAMED);
}

static bool falls_short(const struct counts *counts, struct omission *omission)
{
    const struct facts *facts = counts->facts;
    const struct profile_series *own = profile_find_series(counts->calls, omission->path, 0);
    const struct profile_series *next = profile_find_series(counts->calls, omission->follower, 0);
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        int64_t count = profile_series_value(own, state->rank);
        int64_t expected = profile_series_value(next, state->rank);
        if (count < 0 || expected < 0)
            return false;
        int64_t surplus = count - expected;
        if (count && surplus >= 0 && is_between(state, omission->path, omission->follower))
            surplus--;
        if (surplus == 0) {
            omission->witnesses += count > 0;
        } else if (surplus == -1 && !omission->state) {
            omission->state = state;
            omission->count = count;
        } else {
            return false;
        }
    }
    /* A rank that seldom makes the call may just have another role. */
    return omission->count >= LEAST_CALLS && omission->witnesses >= LEAST_WITNESSES &&
           2 * omission->witnesses >= facts->count;
}

static bool find_omission(struct counts *counts, const struct profile_series *series,
                          struct omission *found)
{
    const GArray *order = order_of(counts, series->runs[0].first);
    guint at = 0;
    while (at < order->len && g_array_index(order, struct debut, at).path != series->path)
        at++;
    for (guint i = at + 1; i < order->len && i <= at + FOLLOWERS_TRIED; i++) {
        *found = (struct omission){.path = series->path,
                                   .follower = g_array_index(order, struct debut, i).path};
        if (are_siblings(counts->facts->job, found->path, found->follower) &&
            falls_short(counts, found))
            return true;
    }
    return false;
}

static size_t count_ranks(const struct profile_series *series)
{
    size_t count = 0;
    for (size_t i = 0; i < series->run_count; i++)
        count += (size_t)(series->runs[i].last - series->runs[i].first) + 1;
    return count;
}

static void accuse(struct facts *facts, const struct omission *omission)
{
    int32_t rank = omission->state->rank;
    g_autofree char *call = words_call(facts->job, omission->path);
    g_autofree char *follower = words_call(facts->job, omission->follower);
    facts_accuse(facts, rank, omission->path,
                 "Rank %" PRId32 " seems to have left out one %s. On %zu other ranks, that call "
                 "comes before each %s.",
                 rank, call, omission->witnesses, follower);
}

void omissions_accuse(struct facts *facts)
{
    g_autoptr(GHashTable) orders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct counts counts = {facts, profile_find_metric(facts->job, "calls"),
                            profile_find_metric(facts->job, "first_seen"), orders};
    if (!counts.calls || !counts.first_seen)
        return;
    struct omission best = {0};
    for (size_t i = 0; i < profile_series_count(counts.calls); i++) {
        const struct profile_series *series = profile_series_at(counts.calls, i);
        struct omission found;
        if (path_is_needed_by_others(facts->job, series->path) &&
            2 * count_ranks(series) >= facts->count && find_omission(&counts, series, &found) &&
            !found.state->record->header.lost.calls && (!best.state || found.count > best.count))
            best = found;
    }
    if (best.state)
        accuse(facts, &best);
}

struct bypass {
    const struct member *member;
    struct shortcut shortcut;
    const struct rank_state *witness; /* made the missing call before `later` */
    const struct record_call *later;  /* a collective that the member has entered too */
};

static bool is_better(const struct bypass *one, const struct bypass *other)
{
    if (!one->witness != !other->witness)
        return one->witness;
    if (one->shortcut.precedents != other->shortcut.precedents || !other->member)
        return one->shortcut.precedents > other->shortcut.precedents;
    return one->member->state < other->member->state;
}

static bool has_entered(const struct rank_state *state, const struct record_arguments *collective)
{
    const struct profile_communicator *view = members_view(state, collective->communicator);
    return view && view->entered >= collective->position;
}

/* Whether the two ranks have taken `later` and the missing collective in opposite orders. */
static bool is_crossed(const struct member *behind, const struct member *ahead,
                       const struct record_arguments *later)
{
    return has_entered(behind->state, later) && !has_entered(ahead->state, later) &&
           members_view(ahead->state, later->communicator);
}

/* MPI requires two ranks to make the blocking collectives that they share in the same order. The
 * witness shows the right one: it made the missing call, or its like on another communicator. */
static void find_inversion(const profile *job, const struct rank_state *witness,
                           const struct member *ahead, struct bypass *bypass)
{
    const struct member *behind = bypass->member;
    uint64_t position = behind->view->entered + 1;
    profile_path_id expected = members_collective(ahead->view, position)->path;
    bool made_it = false, made_its_like = false;
    if (bypass->witness || witness->live_threads != 1 || !witness->thread)
        return;
    for (size_t i = 0; i < witness->thread->recent_count; i++) {
        const struct record_call *call = &witness->thread->recent[i];
        const struct record_arguments *arguments = &call->arguments;
        if (!arguments->position || path_call_flags(job, call->path) != RECORD_CALL_COLLECTIVE)
            continue;
        if ((made_it && has_entered(behind->state, arguments)) ||
            (made_its_like && is_crossed(behind, ahead, arguments))) {
            *bypass = (struct bypass){behind, {.skipped = expected}, witness, call};
            return;
        }
        if (arguments->communicator == behind->view->id)
            made_it |= arguments->position == position;
        else
            made_its_like = call->path == expected;
    }
}

static void find_bypass(const struct facts *facts, const call_order *learnt,
                        const struct members *members, struct bypass *best)
{
    const struct member *furthest = members_furthest(members);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        uint64_t position = member->view->entered + 1;
        const struct record_collective *expected = members_collective(furthest->view, position);
        if (!expected)
            continue;
        struct bypass found = {
            .member = member,
            .shortcut = call_order_past_collective(learnt, member, position, expected->path)};
        for (size_t w = 0; w < MIN(members->list->len, WITNESSES_ASKED); w++)
            find_inversion(facts->job, members_at(members, w)->state, furthest, &found);
        for (size_t w = 0; w < MIN(facts->count, WITNESSES_ASKED); w++)
            find_inversion(facts->job, &facts->states[w], furthest, &found);
        if (is_better(&found, best))
            *best = found;
    }
}

void omissions_accuse_shortcut(struct facts *facts, const call_order *learnt)
{
    struct bypass best = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        find_bypass(facts, learnt, members, &best);
    if (!best.member)
        return;
    int32_t rank = best.member->state->rank;
    g_autofree char *call = words_call(facts->job, best.shortcut.skipped);
    g_autofree char *communicator = words_communicator(facts->job, best.member->view);
    g_autofree char *later = best.later ? words_call(facts->job, best.later->path) : NULL;
    g_autofree char *sign =
        later ? g_strdup_printf("has entered %s, which rank %" PRId32 " called afterwards", later,
                                best.witness->rank)
              : g_strdup_printf("went on from the %s that otherwise comes just before",
                                words_callee(facts->job, best.shortcut.after));
    facts_accuse(facts, rank, rank_state_place(best.member->state).path,
                 "Rank %" PRId32 " seems to have left out %s, collective #%" PRIu64
                 " on %s: it %s.",
                 rank, call, best.member->view->entered + 1, communicator, sign);
}
