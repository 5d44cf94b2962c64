/* A rank made a send or a collective once less than a later call of the same function, and the two
 * counts are equal on all other ranks. Unlike the recent calls, the counts go back to the start of
 * the run. Without debug information the calls that one function makes of one MPI function share a
 * path, which weakens this rule. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/failures.h"

enum {
    LEAST_CALLS = 4,     /* that the rank has made */
    LEAST_WITNESSES = 2, /* and half of the ranks must make both calls */
    FOLLOWERS_TRIED = 3,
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
    const GArray *order = order_of(counts, profile_series_run(series, 0).first);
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
        count +=
            (size_t)(profile_series_run(series, i).last - profile_series_run(series, i).first) + 1;
    return count;
}

/* A send that depends on the data is no reason for the error of a message between two others. */
static bool is_bystander(const struct facts *facts, const struct omission *omission)
{
    const struct rank_state *failed =
        facts->situation == JOB_IN_ERROR ? failures_first(facts) : NULL;
    if (!failed || !failed->call || !path_sends(facts->job, omission->path))
        return false;
    const struct record_arguments *given = &failed->call->arguments;
    int32_t source =
        members_world_rank(facts->communicators, failed, given->communicator, given->source);
    return source >= 0 && omission->state->rank != source && omission->state != failed;
}

static void find(const struct facts *facts, GPtrArray *findings)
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
        struct omission next;
        if (path_is_needed_by_others(facts->job, series->path) &&
            2 * count_ranks(series) >= facts->count && find_omission(&counts, series, &next) &&
            !next.state->record->header.lost.calls && !is_bystander(facts, &next) &&
            (!best.state || next.count > best.count))
            best = next;
    }
    if (!best.state)
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->path = best.follower;
    rule_blame(found, best.state->rank, best.path);
    finding_set(found, "calls", best.count);
    finding_set(found, "witnesses", (int64_t)best.witnesses);
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *call = words_call(facts->job, finding_suspect(found, 0)->path);
    g_autofree char *follower = words_call(facts->job, found->path);
    rule_reason(found, 0,
                "seems to have left out one %s. On %" PRId64
                " other ranks, that call comes before each %s.",
                call, finding_get(found, "witnesses"), follower);
}

const struct rule omission_rule = {find, describe};
