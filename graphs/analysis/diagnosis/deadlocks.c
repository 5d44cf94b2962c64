#include "graphs/analysis/diagnosis/deadlocks.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/knots.h"
#include "graphs/analysis/diagnosis/phrases.h"

/* How strongly each sign points at a rank. */
enum {
    SCORE_SKIPPED = 400,       /* it went past a send that another rank waits for */
    SCORE_WRONG_MESSAGE = 200, /* it was sent something else than it waits for */
    SCORE_OVERTAKEN = 100, /* it waits for a message from a rank that has gone on to a collective */
    SCORE_OTHER_TAG = 90,  /* it waits for any source, and one has sent it another tag */
    SCORE_ALONE = 80,      /* divided among the ranks that wait at one place */
    SCORE_NEW_STEP = 4,
    NEW_STEPS_COUNTED = 4,
};

struct candidate {
    uint32_t node;
    const struct rank_state *state;
    const struct edge *edge;       /* the most telling of its waits */
    const struct rank_state *peer; /* at the end of that edge; NULL if that is no rank */
    profile_path_id skipped;       /* a send that it seems to have left out */
    size_t company;                /* how many ranks of the job wait in the same way */
    int score;
};

bool deadlock_is_proven(const struct facts *facts, const GArray *graph, const GArray *knot)
{
    /* Records are read one by one, so the waits must be known to have overlapped. */
    uint64_t all_waited_from = 0;
    uint64_t all_waited_until = UINT64_MAX;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(graph, index);
        if (node->kind != NODE_RANK)
            continue;
        const struct rank_state *state = &facts->states[index];
        bool needs_all = path_call_class(facts->job, state->call->path) != RECORD_CALL_WAIT_ANY;
        guint certain = 0;
        for (guint e = 0; e < node->edges->len; e++)
            certain += waits_edge(node, e)->is_certain;
        if (certain < (needs_all ? 1 : node->edges->len) || state->idle_ns < STALL_NS)
            return false;
        all_waited_from = MAX(all_waited_from, state->seen_unix_ns - state->idle_ns);
        all_waited_until = MIN(all_waited_until, state->seen_unix_ns);
    }
    return all_waited_from < all_waited_until;
}

/* Whether the peer is in a collective, or past one that the waiter has yet to enter. */
static bool has_overtaken(const struct rank_state *peer, const struct rank_state *waiter)
{
    for (size_t i = peer->thread ? peer->thread->recent_count : 0; i-- > 0;) {
        const struct record_call *call = &peer->thread->recent[i];
        if (!call->arguments.position)
            continue;
        const struct profile_communicator *view =
            members_view(waiter, call->arguments.communicator);
        return call == peer->call || (view && view->entered < call->arguments.position);
    }
    return false;
}

static int score_edge(const struct facts *facts, const struct rank_state *waiter,
                      const struct edge *edge)
{
    if (edge->kind == EDGE_COLLECTIVE)
        return 0;
    if (edge->to >= facts->count)
        return edge->supply == SUPPLY_OTHER ? SCORE_OTHER_TAG : 0;
    return (edge->kind == EDGE_RECEIVE && edge->supply == SUPPLY_OTHER ? SCORE_WRONG_MESSAGE : 0) +
           (has_overtaken(&facts->states[edge->to], waiter) ? SCORE_OVERTAKEN : 0);
}

/* Equal for ranks that stand at one place in the same round, and ask for the same tag. */
static uint64_t manner_of(const struct facts *facts, const GArray *graph, uint32_t index)
{
    const struct node *node = waits_node(graph, index);
    const struct rank_state *state = &facts->states[index];
    if (!node->edges->len)
        return 0;
    const struct record_arguments *arguments = waits_edge(node, 0)->arguments;
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    profile_path_id path = state->call->path;
    uint64_t round = arguments->position;
    if (!round && calls && !state->call->failed_poll)
        round = (uint64_t)profile_series_value(profile_find_series(calls, path, PROFILE_ROOT),
                                               state->rank);
    return ((uint64_t)path << 32) + round * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->score != b->score)
        return b->score - a->score;
    uint64_t a_since = a->state->seen_unix_ns - a->state->idle_ns;
    uint64_t b_since = b->state->seen_unix_ns - b->state->idle_ns;
    return (a_since > b_since) - (a_since < b_since);
}

static struct candidate assess(const struct facts *facts, const call_order *learnt,
                               const GArray *graph, uint32_t index, size_t company,
                               profile_path_id skipped)
{
    const struct node *node = waits_node(graph, index);
    struct candidate candidate = {.node = index,
                                  .state = &facts->states[index],
                                  .edge = waits_edge(node, 0),
                                  .skipped = skipped,
                                  .company = company};
    for (guint e = 1; e < node->edges->len; e++)
        if (score_edge(facts, candidate.state, waits_edge(node, e)) >
            score_edge(facts, candidate.state, candidate.edge))
            candidate.edge = waits_edge(node, e);
    if (candidate.edge->to < facts->count)
        candidate.peer = &facts->states[candidate.edge->to];
    else if (candidate.edge->supply == SUPPLY_OTHER)
        candidate.peer = messages_find_supplier(facts, candidate.state, candidate.edge->arguments,
                                                &(enum supply){0});
    unsigned new_steps = call_order_new_steps(learnt, candidate.state);
    candidate.score = score_edge(facts, candidate.state, candidate.edge) +
                      SCORE_ALONE / (int)company + (skipped ? SCORE_SKIPPED : 0) +
                      SCORE_NEW_STEP * (int)MIN(new_steps, NEW_STEPS_COUNTED);
    return candidate;
}

/* For each rank, a send that it seems to have left out and that a rank of the knot waits for. */
static profile_path_id *find_skipped_sends(const struct facts *facts, const call_order *learnt,
                                           const GArray *graph, const GArray *knot)
{
    profile_path_id *skipped = g_new0(profile_path_id, facts->count);
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(graph, index);
        for (guint e = 0; e < node->edges->len; e++) {
            const struct edge *edge = waits_edge(node, e);
            if (edge->kind == EDGE_RECEIVE && edge->to < facts->count && !skipped[edge->to])
                skipped[edge->to] =
                    call_order_past_send(learnt, &facts->states[edge->to], &facts->states[index])
                        .skipped;
        }
    }
    return skipped;
}

static GArray *list_candidates(const struct facts *facts, const call_order *learnt,
                               const GArray *graph, const GArray *knot)
{
    g_autofree uint64_t *manners = g_new(uint64_t, facts->count);
    g_autoptr(GHashTable) companies = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < facts->count; i++) {
        manners[i] = manner_of(facts, graph, i);
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[i]));
        g_hash_table_insert(companies, &manners[i], GSIZE_TO_POINTER(company + 1));
    }
    g_autofree profile_path_id *skipped = find_skipped_sends(facts, learnt, graph, knot);
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index >= facts->count)
            continue;
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[index]));
        struct candidate candidate =
            assess(facts, learnt, graph, index, MAX(company, 1), skipped[index]);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

static void set_cycle(struct facts *facts, const GArray *graph, uint32_t start)
{
    if (facts->verdict->cycle->len)
        return;
    g_autoptr(GArray) cycle = knots_cycle(graph, start);
    for (guint i = 0; i < cycle->len; i++) {
        uint32_t index = g_array_index(cycle, uint32_t, i);
        if (index < facts->count)
            g_array_append_val(facts->verdict->cycle, facts->states[index].rank);
    }
}

static size_t count_pollers(const struct facts *facts, const GArray *knot, rankset *pollers)
{
    size_t count = 0;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index < facts->count && facts->states[index].call->failed_poll) {
            count++;
            if (pollers)
                rankset_add(pollers, facts->states[index].rank);
        }
    }
    return count;
}

void deadlock_trace(struct facts *facts, const GArray *graph, const GArray *knot)
{
    const GArray *suspects = facts->verdict->suspects;
    uint32_t start = UINT32_MAX;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index < facts->count && suspects->len &&
            facts->states[index].rank == g_array_index(suspects, struct suspect, 0).rank) {
            start = index;
            break;
        }
        start = MIN(start, index);
    }
    set_cycle(facts, graph, start);
}

static bool is_pattern(const GArray *candidates)
{
    const struct candidate *first = &g_array_index(candidates, struct candidate, 0);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        if (other->state->call->path != first->state->call->path ||
            other->company != first->company || other->company < candidates->len ||
            other->edge->kind == EDGE_COLLECTIVE || other->edge->supply != first->edge->supply ||
            other->skipped)
            return false;
    }
    return candidates->len > 1;
}

static void conclude_pattern(struct facts *facts, const GArray *candidates)
{
    const struct candidate *first = &g_array_index(candidates, struct candidate, 0);
    g_autoptr(rankset) ranks = rankset_new();
    for (guint i = 0; i < candidates->len; i++)
        rankset_add(ranks, g_array_index(candidates, struct candidate, i).state->rank);
    g_autofree char *named = words_ranks(ranks);
    g_autofree char *call = words_call(facts->job, first->state->call->path);
    g_autofree char *sending = g_strdup_printf(
        "Each sends %" PRIu64 " bytes before it receives, which works only while MPI buffers the "
        "message",
        first->edge->arguments->bytes);
    const char *cause = first->edge->kind == EDGE_SEND ? sending
                        : first->edge->supply == SUPPLY_OTHER
                            ? "Each was sent another tag or "
                              "communicator than it waits for"
                            : "Each waits for a message before it sends one";
    facts_conclude(facts,
                   "The pattern is at fault, not one rank: %s wait for each other in %s. %s.",
                   named, call, cause);
}

/* Whether the latest receive that fits the message named its sender, so that it is merely early. */
static bool is_usual_source(const struct facts *facts, const struct rank_state *from,
                            const struct rank_state *to, const struct record_traffic *sent)
{
    for (size_t i = to->thread->recent_count; i-- > 0;) {
        const struct record_arguments *receive = &to->thread->recent[i].arguments;
        if (receive->source >= 0 && receive->receive_tag == sent->last_tag &&
            receive->communicator == sent->last_communicator)
            return members_world_rank(facts->communicators, to, receive->communicator,
                                      receive->source) == from->rank;
    }
    return false;
}

/* A message of the peer's that went to a third rank, which neither took it nor waits for it. */
static const struct rank_state *find_stray(const struct facts *facts,
                                           const struct candidate *waiter)
{
    const struct profile_rank *record = waiter->peer->record;
    for (size_t i = 0; i < record->peer_count; i++) {
        const struct rank_state *third = facts_find(facts, record->peers[i].world_rank);
        const struct record_traffic *sent =
            third && third != waiter->state ? messages_last_unreceived(waiter->peer, third) : NULL;
        if (sent && sent->last_tag == waiter->edge->arguments->receive_tag &&
            sent->last_communicator == waiter->edge->arguments->communicator &&
            !messages_expected(facts, waiter->peer, third) && third->call &&
            !is_usual_source(facts, waiter->peer, third, sent))
            return third;
    }
    return NULL;
}

/* What became of the message that the candidate waits for. */
static char *describe_supply(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_traffic *sent = messages_last_unreceived(waiter->peer, waiter->state);
    if (sent && waiter->edge->supply == SUPPLY_OTHER) {
        g_autofree char *call = words_call(facts->job, sent->last_path);
        g_autofree char *communicator =
            words_communicator(facts->job, members_view(waiter->peer, sent->last_communicator));
        bool is_elsewhere = sent->last_communicator != waiter->edge->arguments->communicator;
        return g_strdup_printf("sent it tag %" PRId32 "%s%s instead, by %s", sent->last_tag,
                               is_elsewhere ? " on " : "", is_elsewhere ? communicator : "", call);
    }
    if (waiter->edge->supply == SUPPLY_FITS)
        return g_strdup("has sent it, so it is lost or still on its way");
    if (waiter->edge->supply == SUPPLY_UNKNOWN)
        return g_strdup("has sent it messages that it has not received");
    g_autofree char *activity = phrase_activity(facts->job, waiter->peer);
    const struct rank_state *third = find_stray(facts, waiter);
    if (third)
        return g_strdup_printf("sent that tag to rank %" PRId32
                               ", where it lies unreceived, and %s",
                               third->rank, activity);
    return g_strdup_printf("has not sent it and %s", activity);
}

static char *describe_wait(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_arguments *arguments = waiter->edge->arguments;
    g_autofree char *call = words_call(facts->job, waiter->state->call->path);
    g_autofree char *communicator =
        words_communicator(facts->job, members_view(waiter->state, arguments->communicator));
    g_autofree char *tag = words_tag(arguments->receive_tag);
    if (waiter->edge->kind == EDGE_COLLECTIVE)
        return g_strdup_printf("waits in %s, collective #%" PRIu64 " on %s, for ranks that in turn "
                               "wait for it",
                               call, arguments->position, communicator);
    if (!waiter->peer)
        return g_strdup_printf("waits in %s for %s from any rank of %s, all of which wait too",
                               call, tag, communicator);
    if (waiter->edge->kind == EDGE_RECEIVE) {
        g_autofree char *supply = describe_supply(facts, waiter);
        if (arguments->source == RECORD_ANY)
            return g_strdup_printf("waits in %s for %s from any rank, and rank %" PRId32 " %s",
                                   call, tag, waiter->peer->rank, supply);
        return g_strdup_printf("waits in %s for %s from rank %" PRId32 ", which %s", call, tag,
                               waiter->peer->rank, supply);
    }
    g_autofree char *activity = phrase_activity(facts->job, waiter->peer);
    if (waiter->edge->kind == EDGE_ONE_SIDED)
        return g_strdup_printf("waits in %s for rank %" PRId32 ", which %s", call,
                               waiter->peer->rank, activity);
    return g_strdup_printf(
        "waits in %s to send %" PRIu64 " bytes with tag %" PRId32 " to rank %" PRId32 ", which %s",
        call, arguments->bytes, arguments->send_tag, waiter->peer->rank, activity);
}

static void accuse(struct facts *facts, const struct candidate *candidate)
{
    const struct rank_state *state = candidate->state;
    g_autofree char *wait = describe_wait(facts, candidate);
    g_autofree char *skipped = words_call(facts->job, candidate->skipped);
    if (candidate->skipped)
        facts_accuse(facts, state->rank, state->call->path,
                     "Rank %" PRId32 " seems to have left out %s. It now %s.", state->rank, skipped,
                     wait);
    else
        facts_accuse(facts, state->rank, state->call->path, "Rank %" PRId32 " %s.", state->rank,
                     wait);
}

static void accuse_other_end(struct facts *facts, const struct candidate *waiter)
{
    const struct rank_state *peer = waiter->peer;
    if (waiter->edge->kind != EDGE_RECEIVE) {
        g_autofree char *activity = phrase_activity(facts->job, peer);
        facts_accuse(facts, peer->rank, rank_state_place(peer).path,
                     "Rank %" PRId32 " does not answer rank %" PRId32 ", and %s.", peer->rank,
                     waiter->state->rank, activity);
        return;
    }
    const struct record_traffic *sent = messages_last_unreceived(peer, waiter->state);
    g_autofree char *supply = describe_supply(facts, waiter);
    g_autofree char *tag = words_tag(waiter->edge->arguments->receive_tag);
    facts_accuse(facts, peer->rank, sent ? sent->last_path : rank_state_place(peer).path,
                 "Rank %" PRId32 " keeps rank %" PRId32 " waiting for %s, and %s.", peer->rank,
                 waiter->state->rank, tag, supply);
}

/* Whether the other ranks send the expected tag from where the peer sent another. */
static bool has_sent_odd_tag(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_traffic *sent = messages_last_unreceived(waiter->peer, waiter->state);
    int64_t votes = 0;
    for (size_t r = 0; sent && r < facts->count; r++) {
        const struct profile_rank *record = facts->states[r].record;
        for (size_t i = 0; record != waiter->peer->record && i < record->peer_count; i++) {
            const struct record_traffic *other = &record->peers[i].sent;
            if (other->last_path == sent->last_path)
                votes += (other->last_tag == waiter->edge->arguments->receive_tag) -
                         (other->last_tag == sent->last_tag);
        }
    }
    return votes > 0;
}

static bool is_sender_likelier(const struct facts *facts, const struct candidate *waiter)
{
    if (!waiter->peer || waiter->skipped || waiter->edge->kind != EDGE_RECEIVE)
        return false;
    return waiter->edge->supply == SUPPLY_OTHER ? has_sent_odd_tag(facts, waiter)
                                                : find_stray(facts, waiter) != NULL;
}

/* Whether more than their waiting shows that something went wrong among the candidates. */
static bool has_sign_of_fault(const GArray *candidates)
{
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (candidate->skipped || candidate->edge->supply == SUPPLY_OTHER)
            return true;
    }
    return false;
}

char *deadlock_describe_polling(const struct facts *facts, const GArray *knot)
{
    g_autoptr(rankset) pollers = rankset_new();
    size_t count = count_pollers(facts, knot, pollers), ranges;
    if (!count)
        return NULL;
    const struct rank_state *first = facts_find(facts, rankset_ranges(pollers, &ranges)->first);
    g_autofree char *named = words_ranks(pollers);
    g_autofree char *call = words_call(facts->job, first->call->path);
    g_autofree char *which =
        count > 1 ? g_strdup_printf(", rank %" PRId32, first->rank) : g_strdup("");
    words_capital(named);
    return g_strdup_printf(
        "%s polled without success%s in %s. A loop that polls may do work of its "
        "own and end by itself, so this is no proof of a deadlock.",
        named, which, call);
}

void deadlock_accuse(struct facts *facts, const call_order *learnt, const GArray *graph,
                     const GArray *knot)
{
    g_autoptr(GArray) candidates = list_candidates(facts, learnt, graph, knot);
    const struct candidate *best = &g_array_index(candidates, struct candidate, 0);
    size_t pollers = count_pollers(facts, knot, NULL);
    bool is_cycle = !pollers || has_sign_of_fault(candidates);
    if (!is_cycle && pollers == candidates->len)
        return;
    if (is_pattern(candidates)) {
        deadlock_trace(facts, graph, knot);
        conclude_pattern(facts, candidates);
        return;
    }
    if (is_cycle)
        set_cycle(facts, graph, best->node);
    if (is_sender_likelier(facts, best))
        accuse_other_end(facts, best);
    accuse(facts, best);
    if (best->peer && !best->skipped)
        accuse_other_end(facts, best);
    for (guint i = 1; i < MIN(candidates->len, SUSPECT_LIMIT); i++)
        if (g_array_index(candidates, struct candidate, i).score >= best->score - SCORE_NEW_STEP)
            accuse(facts, &g_array_index(candidates, struct candidate, i));
}
