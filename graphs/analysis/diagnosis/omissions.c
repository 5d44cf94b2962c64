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
    const struct inquiry *inquiry;
    const struct profile_metric *calls;
    const struct profile_metric *first_seen;
    GHashTable *orders; /* by rank: an array of struct debut, earliest first */
};

struct debut {
    int64_t when;
    profile_path_id path;
};

struct omission {
    const struct standing *standing;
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
        if (debut.when && !profile_path_polls(counts->inquiry->job, debut.path))
            g_array_append_val(order, debut);
    }
    g_array_sort(order, compare_debuts);
    g_hash_table_insert(counts->orders, GINT_TO_POINTER(rank), order);
    return order;
}

/* Whether the rank stopped after a call on `path`, and before the one that follows it. */
static bool is_between(const struct standing *standing, profile_path_id path,
                       profile_path_id follower)
{
    for (size_t i = standing->thread ? standing->thread->recent_count : 0; i-- > 0;)
        if (standing->thread->recent[i].path == path ||
            standing->thread->recent[i].path == follower)
            return standing->thread->recent[i].path == path;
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
    const struct inquiry *inquiry = counts->inquiry;
    const struct profile_series *own = profile_find_series(counts->calls, omission->path, 0);
    const struct profile_series *next = profile_find_series(counts->calls, omission->follower, 0);
    for (size_t i = 0; i < inquiry->count; i++) {
        const struct standing *standing = &inquiry->standings[i];
        int64_t count = profile_series_value(own, standing->rank);
        int64_t expected = profile_series_value(next, standing->rank);
        if (count < 0 || expected < 0)
            return false;
        int64_t surplus = count - expected;
        if (count && surplus >= 0 && is_between(standing, omission->path, omission->follower))
            surplus--;
        if (surplus == 0) {
            omission->witnesses += count > 0;
        } else if (surplus == -1 && !omission->standing) {
            omission->standing = standing;
            omission->count = count;
        } else {
            return false;
        }
    }
    /* A rank that seldom makes the call may just have another role. */
    return omission->count >= LEAST_CALLS && omission->witnesses >= LEAST_WITNESSES &&
           2 * omission->witnesses >= inquiry->count;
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
        if (are_siblings(counts->inquiry->job, found->path, found->follower) &&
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

static void accuse(struct inquiry *inquiry, const struct omission *omission)
{
    int32_t rank = omission->standing->rank;
    g_autofree char *call = words_call(inquiry->job, omission->path);
    g_autofree char *follower = words_call(inquiry->job, omission->follower);
    inquiry_accuse(inquiry, rank, omission->path,
                   "Rank %" PRId32 " seems to have left out one %s. On %zu other ranks, that call "
                   "comes before each %s.",
                   rank, call, omission->witnesses, follower);
}

void omissions_accuse(struct inquiry *inquiry)
{
    g_autoptr(GHashTable) orders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct counts counts = {inquiry, profile_find_metric(inquiry->job, "calls"),
                            profile_find_metric(inquiry->job, "first_seen"), orders};
    if (!counts.calls || !counts.first_seen)
        return;
    struct omission best = {0};
    for (size_t i = 0; i < profile_series_count(counts.calls); i++) {
        const struct profile_series *series = profile_series_at(counts.calls, i);
        struct omission found;
        if (path_is_needed_by_others(inquiry->job, series->path) &&
            2 * count_ranks(series) >= inquiry->count && find_omission(&counts, series, &found) &&
            !found.standing->record->header.lost.calls &&
            (!best.standing || found.count > best.count))
            best = found;
    }
    if (best.standing)
        accuse(inquiry, &best);
}

struct bypass {
    const struct member *member;
    struct shortcut shortcut;
    const struct standing *witness;  /* made the missing call before `later` */
    const struct record_call *later; /* a collective that the member has entered too */
};

static bool is_better(const struct bypass *one, const struct bypass *other)
{
    if (!one->witness != !other->witness)
        return one->witness;
    if (one->shortcut.precedents != other->shortcut.precedents || !other->member)
        return one->shortcut.precedents > other->shortcut.precedents;
    return one->member->standing < other->member->standing;
}

static bool has_entered(const struct standing *standing, const struct record_arguments *collective)
{
    const struct profile_communicator *view = members_view(standing, collective->communicator);
    return view && view->entered >= collective->position;
}

/* Whether the two ranks have taken `later` and the missing collective in opposite orders. */
static bool is_crossed(const struct member *behind, const struct member *ahead,
                       const struct record_arguments *later)
{
    return has_entered(behind->standing, later) && !has_entered(ahead->standing, later) &&
           members_view(ahead->standing, later->communicator);
}

/* MPI requires two ranks to make the blocking collectives that they share in the same order. The
 * witness shows the right one: it made the missing call, or its like on another communicator. */
static void find_inversion(const profile *job, const struct standing *witness,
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
        if ((made_it && has_entered(behind->standing, arguments)) ||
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

static void find_bypass(const struct inquiry *inquiry, const habits *learnt,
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
            .shortcut = habits_past_collective(learnt, member, position, expected->path)};
        for (size_t w = 0; w < MIN(members->list->len, WITNESSES_ASKED); w++)
            find_inversion(inquiry->job, members_at(members, w)->standing, furthest, &found);
        for (size_t w = 0; w < MIN(inquiry->count, WITNESSES_ASKED); w++)
            find_inversion(inquiry->job, &inquiry->standings[w], furthest, &found);
        if (is_better(&found, best))
            *best = found;
    }
}

void omissions_accuse_shortcut(struct inquiry *inquiry, const habits *learnt)
{
    struct bypass best = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, inquiry->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        find_bypass(inquiry, learnt, members, &best);
    if (!best.member)
        return;
    int32_t rank = best.member->standing->rank;
    g_autofree char *call = words_call(inquiry->job, best.shortcut.skipped);
    g_autofree char *communicator = words_communicator(inquiry->job, best.member->view);
    g_autofree char *later = best.later ? words_call(inquiry->job, best.later->path) : NULL;
    g_autofree char *sign =
        later ? g_strdup_printf("has entered %s, which rank %" PRId32 " called afterwards", later,
                                best.witness->rank)
              : g_strdup_printf("went on from the %s that otherwise comes just before",
                                words_callee(inquiry->job, best.shortcut.after));
    inquiry_accuse(inquiry, rank, standing_place(best.member->standing).path,
                   "Rank %" PRId32 " seems to have left out %s, collective #%" PRIu64
                   " on %s: it %s.",
                   rank, call, best.member->view->entered + 1, communicator, sign);
}
