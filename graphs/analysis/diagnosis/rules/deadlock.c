/* Who is to blame among ranks that wait for each other: the one that stands out by the scores
 * below, and the other end of its wait. Of the two ends of a wrong tag, the sender is first if
 * other ranks send the expected tag from the same place, or if the message lies unreceived at a
 * third rank that does not usually receive from it. If all did the same, the pattern is at fault
 * and no rank is named. Ranks that all merely poll are not blamed. */
#include "graphs/analysis/diagnosis/rules/deadlock.h"

#include "graphs/analysis/diagnosis/call_order.h"
#include "graphs/analysis/diagnosis/stalls.h"

/* How strongly each sign points at a rank. */
enum {
    SCORE_SKIPPED = 400,       /* it went past a send that another rank waits for */
    SCORE_LOCKED_OUT = 300,    /* it waits for a lock, which points at the holder alone */
    SCORE_WRONG_MESSAGE = 200, /* it was sent something else than it waits for */
    SCORE_OVERTAKEN = 100, /* it waits for a message from a rank that has gone on to a collective */
    SCORE_OTHER_TAG = 90,  /* it waits for any source, and one has sent it another tag */
    SCORE_NO_SENDER = 85,  /* it waits for any source, and none has sent it anything */
    SCORE_ALONE = 80,      /* divided among the ranks that wait at one place */
    SCORE_ONLY_ENTRANT = 10, /* the others at its place are on other communicators */
    SCORE_NEW_STEP = 4,
    NEW_STEPS_COUNTED = 4,
};

/* Whether the peer is in a collective, or past one that the waiter has yet to enter. */
static bool has_overtaken(const struct rank_state *peer, const struct rank_state *waiter)
{
    for (size_t i = peer->thread ? peer->thread->recent_count : 0; i-- > 0;) {
        const struct record_call *call = &peer->thread->recent[i];
        if (!call->arguments.position)
            continue;
        const struct profile_communicator *view =
            members_view(waiter, call->arguments.communicator);
        return rank_state_waits_in(peer, call) ||
               (view && view->common->entered < call->arguments.position);
    }
    return false;
}

static int score_edge(const struct facts *facts, const struct rank_state *waiter,
                      const struct edge *edge)
{
    if (edge->kind == EDGE_COLLECTIVE)
        return 0;
    if (edge->kind == EDGE_LOCK)
        return SCORE_LOCKED_OUT;
    if (edge->to >= facts->count)
        return edge->supply == SUPPLY_OTHER ? SCORE_OTHER_TAG : SCORE_NO_SENDER;
    return (edge->kind == EDGE_RECEIVE && edge->supply == SUPPLY_OTHER ? SCORE_WRONG_MESSAGE : 0) +
           (has_overtaken(&facts->states[edge->to], waiter) ? SCORE_OVERTAKEN : 0);
}

static int64_t count_turns(const struct facts *facts, const struct rank_state *state)
{
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    return calls ? profile_series_value(profile_find_series(calls, state->call->path, PROFILE_ROOT),
                                        state->rank)
                 : 0;
}

/* Equal for ranks that stand at one place in the same round, and ask for the same tag. */
static uint64_t manner_of(const struct facts *facts, uint32_t index)
{
    const struct node *node = waits_node(facts->graph, index);
    const struct rank_state *state = &facts->states[index];
    if (!node->edges->len)
        return 0;
    const struct record_arguments *arguments = waits_edge(node, 0)->arguments;
    profile_path_id path = state->call->path;
    uint64_t round = arguments->position;
    if (!round && !state->call->failed_poll)
        round = (uint64_t)count_turns(facts, state);
    return ((uint64_t)path << 32) + round * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

/* Among equals, a stall spreads from the rank that stalled first. */
static int compare_by_time(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->score != b->score)
        return b->score - a->score;
    uint64_t a_since = a->state->seen_unix_ns - a->state->idle_ns;
    uint64_t b_since = b->state->seen_unix_ns - b->state->idle_ns;
    return (a_since > b_since) - (a_since < b_since);
}

/* Where two paths part: below 0 if the first is at the later line. */
static int later_line_first(const profile *job, profile_path_id one, profile_path_id other)
{
    const struct profile_path *a = profile_path_at(job, one), *b = profile_path_at(job, other);
    while (a->depth && b->depth && (a->depth != b->depth || a->parent != b->parent)) {
        const struct profile_path **deeper = a->depth > b->depth ? &a : &b;
        *deeper = profile_path_at(job, (*deeper)->parent);
    }
    if (!a->depth || !b->depth)
        return 0;
    return (a->frame->line < b->frame->line) - (a->frame->line > b->frame->line);
}

/* Ranks come to collectives at much the same time, and who was first is chance. The likelier side
 * is the smaller one, or else has left the usual order of calls, or else is in the rarer call, as
 * after a loop that it left early, or else is further on in the source. */
static int compare_in_collectives(const void *first, const void *second, void *job)
{
    const struct candidate *a = first, *b = second;
    if (a->score != b->score)
        return b->score - a->score;
    if (a->company != b->company)
        return a->company < b->company ? -1 : 1;
    if (a->has_rare_step != b->has_rare_step)
        return b->has_rare_step - a->has_rare_step;
    if (a->turns != b->turns)
        return a->turns < b->turns ? -1 : 1;
    int order = later_line_first(job, a->state->call->path, b->state->call->path);
    return order ? order : (a->state > b->state) - (a->state < b->state);
}

/* Whether no other member has come to the rank's collective. */
static bool is_only_entrant(const struct facts *facts, const struct rank_state *state)
{
    const struct record_arguments *given = &state->call->arguments;
    const struct members *members =
        given->position ? members_find(facts->communicators, given->communicator) : NULL;
    for (size_t i = 0; members && i < members->list->len; i++)
        if (members_at(members, i)->state != state &&
            members_at(members, i)->view->common->entered >= given->position)
            return false;
    return members != NULL;
}

static struct candidate assess(const struct facts *facts, uint32_t index, size_t company,
                               profile_path_id skipped)
{
    const struct node *node = waits_node(facts->graph, index);
    struct candidate candidate = {.state = &facts->states[index],
                                  .edge = waits_edge(node, 0),
                                  .skipped = skipped,
                                  .company = company};
    candidate.has_rare_step = call_order_has_rare_step(facts->call_order, candidate.state, company);
    candidate.turns = count_turns(facts, candidate.state);
    for (guint e = 1; e < node->edges->len; e++)
        if (score_edge(facts, candidate.state, waits_edge(node, e)) >
            score_edge(facts, candidate.state, candidate.edge))
            candidate.edge = waits_edge(node, e);
    if (candidate.edge->to < facts->count)
        candidate.peer = &facts->states[candidate.edge->to];
    else if (candidate.edge->supply == SUPPLY_OTHER)
        candidate.peer = messages_find_supplier(facts, candidate.state, candidate.edge->arguments,
                                                &(enum supply){0});
    unsigned new_steps = call_order_new_steps(facts->call_order, candidate.state);
    candidate.score =
        score_edge(facts, candidate.state, candidate.edge) + SCORE_ALONE / (int)company +
        (company > 1 && is_only_entrant(facts, candidate.state) ? SCORE_ONLY_ENTRANT : 0) +
        (skipped ? SCORE_SKIPPED : 0) + SCORE_NEW_STEP * (int)MIN(new_steps, NEW_STEPS_COUNTED);
    return candidate;
}

/* For each rank, a send that it seems to have left out and that a rank of the knot waits for. */
static profile_path_id *find_skipped_sends(const struct facts *facts, const GArray *knot)
{
    profile_path_id *skipped = g_new0(profile_path_id, facts->count);
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        const struct node *node = waits_node(facts->graph, index);
        for (guint e = 0; e < node->edges->len; e++) {
            const struct edge *edge = waits_edge(node, e);
            if (edge->kind == EDGE_RECEIVE && edge->to < facts->count && !skipped[edge->to])
                skipped[edge->to] =
                    call_order_past_send(facts->call_order, &facts->states[edge->to],
                                         &facts->states[index])
                        .skipped;
        }
    }
    return skipped;
}

static GArray *list_candidates(const struct facts *facts, const GArray *knot)
{
    g_autofree uint64_t *manners = g_new(uint64_t, facts->count);
    g_autoptr(GHashTable) companies = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < facts->count; i++) {
        manners[i] = manner_of(facts, i);
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[i]));
        g_hash_table_insert(companies, &manners[i], GSIZE_TO_POINTER(company + 1));
    }
    g_autofree profile_path_id *skipped = find_skipped_sends(facts, knot);
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    bool are_in_collectives = true;
    for (guint i = 0; i < knot->len; i++) {
        uint32_t index = g_array_index(knot, uint32_t, i);
        if (index >= facts->count)
            continue;
        size_t company = GPOINTER_TO_SIZE(g_hash_table_lookup(companies, &manners[index]));
        struct candidate candidate = assess(facts, index, MAX(company, 1), skipped[index]);
        g_array_append_val(candidates, candidate);
        are_in_collectives &= candidate.edge->kind == EDGE_COLLECTIVE;
    }
    if (are_in_collectives)
        g_array_sort_with_data(candidates, compare_in_collectives, (void *)facts->job);
    else
        g_array_sort(candidates, compare_by_time);
    return candidates;
}

static bool is_pattern(const GArray *candidates)
{
    const struct candidate *first = &g_array_index(candidates, struct candidate, 0);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *other = &g_array_index(candidates, struct candidate, i);
        if (other->state->call->path != first->state->call->path ||
            other->company != first->company || other->company < candidates->len ||
            other->edge->kind == EDGE_COLLECTIVE || other->edge->kind == EDGE_LOCK ||
            other->edge->supply != first->edge->supply || other->skipped)
            return false;
        /* With no source to tell them apart, different tags are different steps. */
        if (other->edge->arguments->source == RECORD_ANY &&
            other->edge->arguments->receive_tag != first->edge->arguments->receive_tag)
            return false;
    }
    return candidates->len > 1;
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

const struct rank_state *deadlock_find_stray(const struct facts *facts,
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
                                                : deadlock_find_stray(facts, waiter) != NULL;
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

static void blame(const struct facts *facts, struct finding *found, const struct candidate *waiter,
                  bool is_other_end)
{
    const struct rank_state *state = is_other_end ? waiter->peer : waiter->state;
    profile_path_id sent =
        is_other_end && waiter->edge->kind == EDGE_RECEIVE
            ? messages_nearest(facts, state, waiter->state, waiter->edge->arguments).path
            : PROFILE_ROOT;
    profile_path_id path = !is_other_end ? waits_call(state, waiter->edge)
                           : sent        ? sent
                                         : rank_state_place(state).path;
    struct charge *charges = found->details;
    if (rule_blame(found, state->rank, path))
        charges[found->suspects->len - 1] = (struct charge){*waiter, is_other_end};
}

static void examine(const struct facts *facts, const struct stall *stall, GPtrArray *findings)
{
    g_autoptr(GArray) list = list_candidates(facts, stall->knot);
    const struct candidate *candidates = (const void *)list->data, *best = candidates;
    size_t pollers = 0;
    for (guint i = 0; i < list->len; i++)
        pollers += candidates[i].state->call->failed_poll != 0;
    bool is_cycle = !pollers || has_sign_of_fault(list);
    if (!is_cycle && pollers == list->len)
        return;
    bool is_proven = !best->skipped && stalls_is_deadlock(facts, stall->knot);
    struct finding *found = rule_found(findings, is_proven ? FINDING_PROVEN : FINDING_INFERRED);
    struct charge *charges = found->details = g_new(struct charge, SUSPECT_LIMIT);
    for (guint i = 0; i < list->len; i++)
        rankset_add(found->ranks, candidates[i].state->rank);
    if (is_pattern(list)) {
        charges->waiter = *best;
        found->path = waits_call(best->state, best->edge);
        finding_set(found, "cycle_from", facts->states[stall->node].rank);
        return;
    }
    if (best->edge->kind == EDGE_LOCK) {
        finding_set(found, "cycle_from", best->peer->rank);
        blame(facts, found, best, true);
        return;
    }
    if (is_cycle)
        finding_set(found, "cycle_from", best->state->rank);
    if (is_sender_likelier(facts, best))
        blame(facts, found, best, true);
    blame(facts, found, best, false);
    if (best->peer && !best->skipped)
        blame(facts, found, best, true);
    for (guint i = 1; i < MIN(list->len, SUSPECT_LIMIT); i++)
        if (candidates[i].score >= best->score - SCORE_NEW_STEP)
            blame(facts, found, &candidates[i], false);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    for (guint i = 0; i < facts->stalls->len; i++)
        if (stall_at(facts, i)->kind == STALL_CYCLE)
            examine(facts, stall_at(facts, i), findings);
}

const struct rule deadlock_rule = {find, deadlock_describe};
