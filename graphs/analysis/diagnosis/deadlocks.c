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
    const struct standing *standing;
    const struct edge *edge;     /* the most telling of its waits */
    const struct standing *peer; /* at the end of that edge; NULL if that is no rank */
    profile_path_id skipped;     /* a send that it seems to have left out */
    size_t company;              /* how many ranks of the job wait in the same way */
    int score;
};

bool deadlock_is_proven(const struct inquiry *inquiry, const GArray *graph, const GArray *knot)
{
    /* Records are read one by one, so the waits must be known to have overlapped. */
    uint64_t all_waited_from = 0;
    uint64_t all_waited_until = UINT64_MAX;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(graph, index);
        if (node->kind != NODE_RANK)
            continue;
        const struct standing *standing = &inquiry->standings[index];
        bool needs_all =
            path_call_class(inquiry->job, standing->call->path) != RECORD_CALL_WAIT_ANY;
        guint certain = 0;
        for (guint e = 0; e < node->edges->len; e++)
            certain += waits_edge(node, e)->is_certain;
        if (certain < (needs_all ? 1 : node->edges->len) || standing->idle_ns < STALL_NS)
            return false;
        all_waited_from = MAX(all_waited_from, standing->seen_unix_ns - standing->idle_ns);
        all_waited_until = MIN(all_waited_until, standing->seen_unix_ns);
    }
    return all_waited_from < all_waited_until;
}

/* Whether the peer is in a collective, or past one that the waiter has yet to enter. */
static bool has_overtaken(const struct standing *peer, const struct standing *waiter)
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

static int score_edge(const struct inquiry *inquiry, const struct standing *waiter,
                      const struct edge *edge)
{
    if (edge->kind == EDGE_COLLECTIVE)
        return 0;
    if (edge->to >= inquiry->count)
        return edge->supply == SUPPLY_OTHER ? SCORE_OTHER_TAG : 0;
    return (edge->kind == EDGE_RECEIVE && edge->supply == SUPPLY_OTHER ? SCORE_WRONG_MESSAGE : 0) +
           (has_overtaken(&inquiry->standings[edge->to], waiter) ? SCORE_OVERTAKEN : 0);
}

/* Equal for ranks that stand at one place in the same round, and ask for the same tag. */
static uint64_t manner_of(const struct inquiry *inquiry, const GArray *graph, uint32_t index)
{
    const struct node *node = waits_node(graph, index);
    const struct standing *standing = &inquiry->standings[index];
    if (!node->edges->len)
        return 0;
    const struct record_arguments *arguments = waits_edge(node, 0)->arguments;
    const struct profile_metric *calls = profile_find_metric(inquiry->job, "calls");
    profile_path_id path = standing->call->path;
    uint64_t round = arguments->position;
    if (!round && calls && !standing->call->failed_poll)
        round = (uint64_t)profile_series_value(profile_find_series(calls, path, PROFILE_ROOT),
                                               standing->rank);
    return ((uint64_t)path << 32) + round * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->score != b->score)
        return b->score - a->score;
    uint64_t a_since = a->standing->seen_unix_ns - a->standing->idle_ns;
    uint64_t b_since = b->standing->seen_unix_ns - b->standing->idle_ns;
    return (a_since > b_since) - (a_since < b_since);
}

static struct candidate assess(const struct inquiry *inquiry, const habits *learnt,
                               const GArray *graph, uint32_t index, size_t company,
                               profile_path_id skipped)
{
    const struct node *node = waits_node(graph, index);
    struct candidate candidate = {.node = index,
                                  .standing = &inquiry->standings[index],
                                  .edge = waits_edge(node, 0),
                                  .skipped = skipped,
                                  .company = company};
    for (guint e = 1; e < node->edges->len; e++)
        if (score_edge(inquiry, candidate.standing, waits_edge(node, e)) >
            score_edge(inquiry, candidate.standing, candidate.edge))
            candidate.edge = waits_edge(node, e);
    if (candidate.edge->to < inquiry->count)
        candidate.peer = &inquiry->standings[candidate.edge->to];
    else if (candidate.edge->supply == SUPPLY_OTHER)
        candidate.peer = messages_find_supplier(inquiry, candidate.standing,
                                                candidate.edge->arguments, &(enum supply){0});
    unsigned new_steps = habits_new_steps(learnt, candidate.standing);
    candidate.score = score_edge(inquiry, candidate.standing, candidate.edge) +
                      SCORE_ALONE / (int)company + (skipped ? SCORE_SKIPPED : 0) +
                      SCORE_NEW_STEP * (int)MIN(new_steps, NEW_STEPS_COUNTED);
    return candidate;
}

/* For each rank, a send that it seems to have left out and that a rank of the knot waits for. */
static profile_path_id *find_skipped_sends(const struct inquiry *inquiry, const habits *learnt,
                                           const GArray *graph, const GArray *knot)
{
    profile_path_id *skipped = g_new0(profile_path_id, inquiry->count);
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(graph, index);
        for (guint e = 0; e < node->edges->len; e++) {
            const struct edge *edge = waits_edge(node, e);
            if (edge->kind == EDGE_RECEIVE && edge->to < inquiry->count && !skipped[edge->to])
                skipped[edge->to] = habits_past_send(learnt, &inquiry->standings[edge->to],
                                                     &inquiry->standings[index])
                                        .skipped;
        }
    }
    return skipped;
}

static GArray *list_candidates(const struct inquiry *inquiry, const habits *learnt,
                               const GArray *graph, const GArray *knot)
{
    g_autofree uint64_t *manners = g_new(uint64_t, inquiry->count);
    g_autoptr(GHashTable) companies = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < inquiry->count; i++) {
        manners[i] = manner_of(inquiry, graph, i);
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[i]));
        g_hash_table_insert(companies, &manners[i], GSIZE_TO_POINTER(company + 1));
    }
    g_autofree profile_path_id *skipped = find_skipped_sends(inquiry, learnt, graph, knot);
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index >= inquiry->count)
            continue;
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[index]));
        struct candidate candidate =
            assess(inquiry, learnt, graph, index, MAX(company, 1), skipped[index]);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

static void set_cycle(struct inquiry *inquiry, const GArray *graph, uint32_t start)
{
    if (inquiry->verdict->cycle->len)
        return;
    g_autoptr(GArray) cycle = knots_cycle(graph, start);
    for (guint i = 0; i < cycle->len; i++) {
        uint32_t index = g_array_index(cycle, uint32_t, i);
        if (index < inquiry->count)
            g_array_append_val(inquiry->verdict->cycle, inquiry->standings[index].rank);
    }
}

static size_t count_pollers(const struct inquiry *inquiry, const GArray *knot, rankset *pollers)
{
    size_t count = 0;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index < inquiry->count && inquiry->standings[index].call->failed_poll) {
            count++;
            if (pollers)
                rankset_add(pollers, inquiry->standings[index].rank);
        }
    }
    return count;
}

void deadlock_trace(struct inquiry *inquiry, const GArray *graph, const GArray *knot)
{
    const GArray *suspects = inquiry->verdict->suspects;
    uint32_t start = UINT32_MAX;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index < inquiry->count && suspects->len &&
            inquiry->standings[index].rank == g_array_index(suspects, struct suspect, 0).rank) {
            start = index;
            break;
        }
        start = MIN(start, index);
    }
    set_cycle(inquiry, graph, start);
}

static bool is_pattern(const GArray *candidates)
{
    const struct candidate *first = &g_array_index(candidates, struct candidate, 0);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        if (other->standing->call->path != first->standing->call->path ||
            other->company != first->company || other->company < candidates->len ||
            other->edge->kind == EDGE_COLLECTIVE || other->edge->supply != first->edge->supply ||
            other->skipped)
            return false;
    }
    return candidates->len > 1;
}

static void conclude_pattern(struct inquiry *inquiry, const GArray *candidates)
{
    const struct candidate *first = &g_array_index(candidates, struct candidate, 0);
    g_autoptr(rankset) ranks = rankset_new();
    for (guint i = 0; i < candidates->len; i++)
        rankset_add(ranks, g_array_index(candidates, struct candidate, i).standing->rank);
    g_autofree char *named = words_ranks(ranks);
    g_autofree char *call = words_call(inquiry->job, first->standing->call->path);
    g_autofree char *sending = g_strdup_printf(
        "Each sends %" PRIu64 " bytes before it receives, which works only while MPI buffers the "
        "message",
        first->edge->arguments->bytes);
    const char *cause = first->edge->kind == EDGE_SEND ? sending
                        : first->edge->supply == SUPPLY_OTHER
                            ? "Each was sent another tag or "
                              "communicator than it waits for"
                            : "Each waits for a message before it sends one";
    inquiry_conclude(inquiry,
                     "The pattern is at fault, not one rank: %s wait for each other in %s. %s.",
                     named, call, cause);
}

/* Whether the latest receive that fits the message named its sender, so that it is merely early. */
static bool is_usual_source(const struct inquiry *inquiry, const struct standing *from,
                            const struct standing *to, const struct record_traffic *sent)
{
    for (size_t i = to->thread->recent_count; i-- > 0;) {
        const struct record_arguments *receive = &to->thread->recent[i].arguments;
        if (receive->source >= 0 && receive->receive_tag == sent->last_tag &&
            receive->communicator == sent->last_communicator)
            return members_world_rank(inquiry->communicators, to, receive->communicator,
                                      receive->source) == from->rank;
    }
    return false;
}

/* A message of the peer's that went to a third rank, which neither took it nor waits for it. */
static const struct standing *find_stray(const struct inquiry *inquiry,
                                         const struct candidate *waiter)
{
    const struct profile_rank *record = waiter->peer->record;
    for (size_t i = 0; i < record->peer_count; i++) {
        const struct standing *third = inquiry_find(inquiry, record->peers[i].world_rank);
        const struct record_traffic *sent = third && third != waiter->standing
                                                ? messages_last_unreceived(waiter->peer, third)
                                                : NULL;
        if (sent && sent->last_tag == waiter->edge->arguments->receive_tag &&
            sent->last_communicator == waiter->edge->arguments->communicator &&
            !messages_expected(inquiry, waiter->peer, third) && third->call &&
            !is_usual_source(inquiry, waiter->peer, third, sent))
            return third;
    }
    return NULL;
}

/* What became of the message that the candidate waits for. */
static char *describe_supply(const struct inquiry *inquiry, const struct candidate *waiter)
{
    const struct record_traffic *sent = messages_last_unreceived(waiter->peer, waiter->standing);
    if (sent && waiter->edge->supply == SUPPLY_OTHER) {
        g_autofree char *call = words_call(inquiry->job, sent->last_path);
        g_autofree char *communicator =
            words_communicator(inquiry->job, members_view(waiter->peer, sent->last_communicator));
        bool is_elsewhere = sent->last_communicator != waiter->edge->arguments->communicator;
        return g_strdup_printf("sent it tag %" PRId32 "%s%s instead, by %s", sent->last_tag,
                               is_elsewhere ? " on " : "", is_elsewhere ? communicator : "", call);
    }
    if (waiter->edge->supply == SUPPLY_FITS)
        return g_strdup("has sent it, so it is lost or still on its way");
    if (waiter->edge->supply == SUPPLY_UNKNOWN)
        return g_strdup("has sent it messages that it has not received");
    g_autofree char *activity = phrase_activity(inquiry->job, waiter->peer);
    const struct standing *third = find_stray(inquiry, waiter);
    if (third)
        return g_strdup_printf("sent that tag to rank %" PRId32
                               ", where it lies unreceived, and %s",
                               third->rank, activity);
    return g_strdup_printf("has not sent it and %s", activity);
}

static char *describe_wait(const struct inquiry *inquiry, const struct candidate *waiter)
{
    const struct record_arguments *arguments = waiter->edge->arguments;
    g_autofree char *call = words_call(inquiry->job, waiter->standing->call->path);
    g_autofree char *communicator =
        words_communicator(inquiry->job, members_view(waiter->standing, arguments->communicator));
    g_autofree char *tag = words_tag(arguments->receive_tag);
    if (waiter->edge->kind == EDGE_COLLECTIVE)
        return g_strdup_printf("waits in %s, collective #%" PRIu64 " on %s, for ranks that in turn "
                               "wait for it",
                               call, arguments->position, communicator);
    if (!waiter->peer)
        return g_strdup_printf("waits in %s for %s from any rank of %s, all of which wait too",
                               call, tag, communicator);
    if (waiter->edge->kind == EDGE_RECEIVE) {
        g_autofree char *supply = describe_supply(inquiry, waiter);
        if (arguments->source == RECORD_ANY)
            return g_strdup_printf("waits in %s for %s from any rank, and rank %" PRId32 " %s",
                                   call, tag, waiter->peer->rank, supply);
        return g_strdup_printf("waits in %s for %s from rank %" PRId32 ", which %s", call, tag,
                               waiter->peer->rank, supply);
    }
    g_autofree char *activity = phrase_activity(inquiry->job, waiter->peer);
    if (waiter->edge->kind == EDGE_ONE_SIDED)
        return g_strdup_printf("waits in %s for rank %" PRId32 ", which %s", call,
                               waiter->peer->rank, activity);
    return g_strdup_printf(
        "waits in %s to send %" PRIu64 " bytes with tag %" PRId32 " to rank %" PRId32 ", which %s",
        call, arguments->bytes, arguments->send_tag, waiter->peer->rank, activity);
}

static void accuse(struct inquiry *inquiry, const struct candidate *candidate)
{
    const struct standing *standing = candidate->standing;
    g_autofree char *wait = describe_wait(inquiry, candidate);
    g_autofree char *skipped = words_call(inquiry->job, candidate->skipped);
    if (candidate->skipped)
        inquiry_accuse(inquiry, standing->rank, standing->call->path,
                       "Rank %" PRId32 " seems to have left out %s. It now %s.", standing->rank,
                       skipped, wait);
    else
        inquiry_accuse(inquiry, standing->rank, standing->call->path, "Rank %" PRId32 " %s.",
                       standing->rank, wait);
}

static void accuse_other_end(struct inquiry *inquiry, const struct candidate *waiter)
{
    const struct standing *peer = waiter->peer;
    if (waiter->edge->kind != EDGE_RECEIVE) {
        g_autofree char *activity = phrase_activity(inquiry->job, peer);
        inquiry_accuse(inquiry, peer->rank, standing_place(peer).path,
                       "Rank %" PRId32 " does not answer rank %" PRId32 ", and %s.", peer->rank,
                       waiter->standing->rank, activity);
        return;
    }
    const struct record_traffic *sent = messages_last_unreceived(peer, waiter->standing);
    g_autofree char *supply = describe_supply(inquiry, waiter);
    g_autofree char *tag = words_tag(waiter->edge->arguments->receive_tag);
    inquiry_accuse(inquiry, peer->rank, sent ? sent->last_path : standing_place(peer).path,
                   "Rank %" PRId32 " keeps rank %" PRId32 " waiting for %s, and %s.", peer->rank,
                   waiter->standing->rank, tag, supply);
}

/* Whether the other ranks send the expected tag from where the peer sent another. */
static bool has_sent_odd_tag(const struct inquiry *inquiry, const struct candidate *waiter)
{
    const struct record_traffic *sent = messages_last_unreceived(waiter->peer, waiter->standing);
    int64_t votes = 0;
    for (size_t r = 0; sent && r < inquiry->count; r++) {
        const struct profile_rank *record = inquiry->standings[r].record;
        for (size_t i = 0; record != waiter->peer->record && i < record->peer_count; i++) {
            const struct record_traffic *other = &record->peers[i].sent;
            if (other->last_path == sent->last_path)
                votes += (other->last_tag == waiter->edge->arguments->receive_tag) -
                         (other->last_tag == sent->last_tag);
        }
    }
    return votes > 0;
}

static bool is_sender_likelier(const struct inquiry *inquiry, const struct candidate *waiter)
{
    if (!waiter->peer || waiter->skipped || waiter->edge->kind != EDGE_RECEIVE)
        return false;
    return waiter->edge->supply == SUPPLY_OTHER ? has_sent_odd_tag(inquiry, waiter)
                                                : find_stray(inquiry, waiter) != NULL;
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

char *deadlock_describe_polling(const struct inquiry *inquiry, const GArray *knot)
{
    g_autoptr(rankset) pollers = rankset_new();
    size_t count = count_pollers(inquiry, knot, pollers), ranges;
    if (!count)
        return NULL;
    const struct standing *first = inquiry_find(inquiry, rankset_ranges(pollers, &ranges)->first);
    g_autofree char *named = words_ranks(pollers);
    g_autofree char *call = words_call(inquiry->job, first->call->path);
    g_autofree char *which =
        count > 1 ? g_strdup_printf(", rank %" PRId32, first->rank) : g_strdup("");
    words_capital(named);
    return g_strdup_printf(
        "%s polled without success%s in %s. A loop that polls may do work of its "
        "own and end by itself, so this is no proof of a deadlock.",
        named, which, call);
}

void deadlock_accuse(struct inquiry *inquiry, const habits *learnt, const GArray *graph,
                     const GArray *knot)
{
    g_autoptr(GArray) candidates = list_candidates(inquiry, learnt, graph, knot);
    const struct candidate *best = &g_array_index(candidates, struct candidate, 0);
    size_t pollers = count_pollers(inquiry, knot, NULL);
    bool is_cycle = !pollers || has_sign_of_fault(candidates);
    if (!is_cycle && pollers == candidates->len)
        return;
    if (is_pattern(candidates)) {
        deadlock_trace(inquiry, graph, knot);
        conclude_pattern(inquiry, candidates);
        return;
    }
    if (is_cycle)
        set_cycle(inquiry, graph, best->node);
    if (is_sender_likelier(inquiry, best))
        accuse_other_end(inquiry, best);
    accuse(inquiry, best);
    if (best->peer && !best->skipped)
        accuse_other_end(inquiry, best);
    for (guint i = 1; i < MIN(candidates->len, SUSPECT_LIMIT); i++)
        if (g_array_index(candidates, struct candidate, i).score >= best->score - SCORE_NEW_STEP)
            accuse(inquiry, &g_array_index(candidates, struct candidate, i));
}
