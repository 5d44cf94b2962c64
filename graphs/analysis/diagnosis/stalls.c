#include "graphs/analysis/diagnosis/stalls.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/deadlocks.h"
#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/phrases.h"

/* In the order in which they are likely to be the cause. */
enum cause {
    CAUSE_RANK, /* one that is outside MPI, stopped or finished */
    CAUSE_DEADLOCK,
    CAUSE_UNRECORDED,
    CAUSE_COLLECTIVE, /* one that all have entered */
    CAUSE_LIBRARY,    /* a rank in an MPI call that names no peer */
};

struct stall {
    const GArray *knot;
    uint32_t node;
    enum cause cause;
    uint64_t waited_ns; /* the longest that a rank has waited for it directly */
    uint64_t idle_ns;   /* of the rank itself */
};

static bool is_cycle(const GArray *graph, const GArray *knot)
{
    return waits_node(graph, g_array_index(knot, uint32_t, 0))->edges->len > 0;
}

static enum cause cause_of(const struct facts *facts, const GArray *graph, const GArray *knot)
{
    uint32_t index = g_array_index(knot, uint32_t, 0);
    if (is_cycle(graph, knot))
        return CAUSE_DEADLOCK;
    if (index >= facts->count)
        return waits_node(graph, index)->kind == NODE_COLLECTIVE ? CAUSE_COLLECTIVE
                                                                 : CAUSE_UNRECORDED;
    const struct rank_state *state = &facts->states[index];
    return state->call && state->fate != FATE_STOPPED ? CAUSE_LIBRARY : CAUSE_RANK;
}

/* For each node, the longest wait of a rank for it, directly or through nodes that are no rank. */
static uint64_t *measure_waits(const struct facts *facts, const GArray *graph)
{
    uint64_t *waited = g_new0(uint64_t, graph->len);
    for (uint32_t i = 0; i < graph->len; i++) {
        const struct node *node = waits_node(graph, i);
        uint64_t ns = i < facts->count ? facts->states[i].idle_ns : waited[i];
        for (guint e = 0; e < node->edges->len; e++)
            waited[waits_edge(node, e)->to] = MAX(waited[waits_edge(node, e)->to], ns);
    }
    return waited;
}

static int compare_stalls(const void *first, const void *second)
{
    const struct stall *a = first, *b = second;
    if (a->cause != b->cause)
        return (int)a->cause - (int)b->cause;
    if (a->idle_ns != b->idle_ns)
        return a->idle_ns > b->idle_ns ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static GArray *list_stalls(const struct facts *facts, const GArray *graph, const GPtrArray *knots)
{
    g_autofree uint64_t *waited = measure_waits(facts, graph);
    GArray *stalls = g_array_new(false, false, sizeof(struct stall));
    for (guint i = 0; i < knots->len; i++) {
        const GArray *knot = knots->pdata[i];
        struct stall stall = {knot, UINT32_MAX, cause_of(facts, graph, knot), UINT64_MAX, 0};
        for (guint n = 0; n < knot->len; n++) {
            uint32_t node = g_array_index(knot, uint32_t, n);
            stall.node = MIN(stall.node, node);
            stall.waited_ns = MIN(stall.waited_ns, waited[node]);
            if (node < facts->count)
                stall.idle_ns = MAX(stall.idle_ns, facts->states[node].idle_ns);
        }
        if (stall.waited_ns >= STALL_NS || facts->verdict->timed_out)
            g_array_append_val(stalls, stall);
    }
    g_array_sort(stalls, compare_stalls);
    return stalls;
}

bool stalls_are_proven(const struct facts *facts, const GArray *graph, const GPtrArray *knots)
{
    for (guint i = 0; i < knots->len; i++)
        if (is_cycle(graph, knots->pdata[i]) && deadlock_is_proven(facts, graph, knots->pdata[i]))
            return true;
    return false;
}

bool stalls_are_mutual(const struct facts *facts, const GArray *graph, const GPtrArray *knots)
{
    g_autoptr(GArray) stalls = list_stalls(facts, graph, knots);
    return stalls->len && g_array_index(stalls, struct stall, 0).cause == CAUSE_DEADLOCK;
}

static size_t count_waiters(const struct facts *facts, const GArray *graph, const GArray *knot)
{
    g_autofree uint32_t *distances = knots_distances(graph, knot);
    size_t count = 0;
    for (size_t i = 0; i < facts->count; i++)
        count += distances[i] != 0 && distances[i] != UINT32_MAX;
    return count;
}

uint64_t stalls_round(const struct verdict *verdict, uint64_t ns)
{
    uint64_t apart = MAX(ns, verdict->idle_ns) - MIN(ns, verdict->idle_ns);
    bool is_same = verdict->idle_ns >= STALL_NS && apart <= MAX(SECOND_NS, verdict->idle_ns / 20);
    return is_same ? verdict->idle_ns : ns;
}

static void accuse_rank(struct facts *facts, const GArray *graph, const struct stall *stall)
{
    const struct rank_state *state = &facts->states[stall->node];
    g_autofree char *activity = phrase_activity(facts->job, state);
    g_autofree char *duration = words_duration(stalls_round(facts->verdict, stall->waited_ns));
    size_t waiters = count_waiters(facts, graph, stall->knot);
    const char *verb = !facts->verdict->has_live_ranks ? "had" : waiters == 1 ? "has" : "have";
    /* It may be slow, and yet make progress with others. */
    if (state->idle_ns < STALL_NS / 2 &&
        (state->fate == FATE_ALIVE || state->fate == FATE_GONE || state->fate == FATE_TERMINATED))
        facts_accuse(facts, state->rank, rank_state_place(state).path,
                     "Rank %" PRId32
                     " still made progress when last seen, but %zu %s %s waited for "
                     "it for up to %s.",
                     state->rank, waiters, waiters == 1 ? "rank" : "ranks", verb, duration);
    else
        facts_accuse(facts, state->rank, rank_state_place(state).path,
                     "Rank %" PRId32 " %s; %zu %s %s waited for it for up to %s.", state->rank,
                     activity, waiters, waiters == 1 ? "rank" : "ranks", verb, duration);
}

static void accuse_unrecorded(struct facts *facts)
{
    g_autoptr(rankset) absent = rankset_copy(profile_missing_ranks(facts->job));
    rankset_add_all(absent, profile_damaged_ranks(facts->job));
    g_autofree char *named = words_ranks(absent);
    size_t count;
    const struct rank_range *ranges = rankset_ranges(absent, &count);
    if (rankset_count(absent) > 1)
        facts_conclude(facts,
                       "The others wait for one or more of %s, which have no readable "
                       "record.",
                       named);
    for (size_t i = 0, accused = 0; i < count; i++)
        for (int rank = ranges[i].first; rank <= ranges[i].last && accused++ < SUSPECT_LIMIT;
             rank++)
            facts_accuse(facts, rank, PROFILE_ROOT,
                         "Rank %d has no readable record, and others seem to wait for it.", rank);
}

void stalls_conclude_for_one(struct facts *facts)
{
    g_autofree char *activity = phrase_activity(facts->job, facts->states);
    facts_conclude(facts, "Rank %" PRId32 " %s. One record does not show which rank is at fault.",
                   facts->states->rank, activity);
}

static bool is_within(const GArray *graph, uint32_t rank_node, uint32_t collective)
{
    const struct node *node = waits_node(graph, rank_node);
    for (guint e = 0; e < node->edges->len; e++)
        if (waits_edge(node, e)->to == collective)
            return true;
    return false;
}

/* All members have entered. If a few are on the other side of its end than the rest, it is them. */
static void accuse_in_collective(struct facts *facts, const GArray *graph,
                                 const struct stall *stall)
{
    const struct node *node = waits_node(graph, stall->node);
    const struct members *members = members_find(facts->communicators, node->communicator);
    g_autoptr(GPtrArray) within = g_ptr_array_new();
    g_autoptr(GPtrArray) past = g_ptr_array_new();
    for (size_t i = 0; members && i < members->list->len; i++) {
        const struct rank_state *state = members_at(members, i)->state;
        bool is_in = is_within(graph, (uint32_t)(state - facts->states), stall->node);
        g_ptr_array_add(is_in ? within : past, (void *)state);
    }
    if (!within->len)
        return;
    const struct rank_state *first = within->pdata[0];
    g_autofree char *call = words_call(facts->job, first->call->path);
    g_autofree char *name = words_communicator(facts->job, members_view(first, node->communicator));
    if (!past->len) {
        facts_conclude(facts,
                       "All members entered %s, collective #%" PRIu64 " on %s, and none "
                       "has left. Look at the network, the MPI library or the file system.",
                       call, node->position, name);
        return;
    }
    bool are_few_past = past->len <= within->len;
    const GPtrArray *few = are_few_past ? past : within;
    g_autoptr(rankset) rest = rankset_new();
    const GPtrArray *many = are_few_past ? within : past;
    for (guint i = 0; i < many->len; i++)
        rankset_add(rest, ((const struct rank_state *)many->pdata[i])->rank);
    g_autofree char *others = words_ranks(rest);
    for (guint i = 0; i < MIN(few->len, SUSPECT_LIMIT); i++) {
        const struct rank_state *state = few->pdata[i];
        facts_accuse(facts, state->rank, rank_state_place(state).path,
                     "Rank %" PRId32 " %s %s, collective #%" PRIu64 " on %s, which all members "
                     "entered and %s %s.",
                     state->rank, are_few_past ? "has returned from" : "is still in", call,
                     node->position, name, others,
                     are_few_past ? "cannot finish" : words_verb(rest, "has left", "have left"));
    }
    facts_note(facts, "Some member's part in that collective seems to be lost inside MPI or "
                      "the network; the records do not prove whose.");
}

void stalls_accuse(struct facts *facts, const call_order *learnt, const GArray *graph,
                   const GPtrArray *knots)
{
    g_autoptr(GArray) stalls = list_stalls(facts, graph, knots);
    bool is_explained = facts->verdict->summary != NULL;
    g_autofree char *polling = NULL;
    for (guint i = 0; i < MIN(stalls->len, SUSPECT_LIMIT); i++) {
        const struct stall *stall = &g_array_index(stalls, struct stall, i);
        if (is_explained) {
            if (stall->cause == CAUSE_DEADLOCK)
                deadlock_trace(facts, graph, stall->knot);
        } else if (stall->cause == CAUSE_DEADLOCK) {
            deadlock_accuse(facts, learnt, graph, stall->knot);
            if (!polling)
                polling = deadlock_describe_polling(facts, stall->knot);
        } else if (stall->cause == CAUSE_UNRECORDED)
            accuse_unrecorded(facts);
        else if (stall->cause == CAUSE_COLLECTIVE)
            accuse_in_collective(facts, graph, stall);
        else
            accuse_rank(facts, graph, stall);
    }
    if (polling && facts->verdict->summary)
        facts_note(facts, "%s", polling);
    else if (polling)
        facts_conclude(facts, "%s", polling);
}

void stalls_accuse_absent(struct facts *facts)
{
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (size_t i = 0; i < facts->count; i++)
        if (!facts->states[i].call && facts->states[i].fate != FATE_FINISHED)
            g_ptr_array_add(absent, &facts->states[i]);
    bool is_whole = facts->count == (size_t)profile_world_size(facts->job);
    if (!absent->len && !is_whole)
        facts_conclude(facts, "Every recorded rank is in an MPI call. The cause may lie with a "
                              "rank that has no readable record.");
    else if (!absent->len)
        facts_conclude(facts, "Every rank is in an MPI call, and the records do not show what "
                              "for. Look at the network, the MPI library or the file system.");
    else if (absent->len == facts->count && facts->count > 1)
        facts_conclude(facts, "Every %srank is outside MPI, so none waits for another.",
                       is_whole ? "" : "recorded ");
    for (guint i = 0; i < MIN(absent->len, SUSPECT_LIMIT) && absent->len < MAX(facts->count, 2);
         i++) {
        const struct rank_state *state = absent->pdata[i];
        g_autofree char *activity = phrase_activity(facts->job, state);
        facts_accuse(facts, state->rank, rank_state_place(state).path, "Rank %" PRId32 " %s.",
                     state->rank, activity);
    }
}
