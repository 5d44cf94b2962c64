/* Both ends of a message that was sent and fits its receive, after both have stalled inside MPI for
 * about a second. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/unknowns.h"
#include "graphs/analysis/diagnosis/waits.h"

/* A large message moves only while both ends are inside MPI, and the two records must show that
 * for the same time. */
static bool had_time_to_pass(const struct rank_state *waiter, const struct rank_state *other)
{
    bool has_finished = other->fate == FATE_FINISHED;
    uint64_t since = other->seen_unix_ns - (has_finished ? 0 : other->idle_ns);
    return (has_finished ||
            (other->call && other->idle_ns >= STALL_NS && other->fate != FATE_STOPPED)) &&
           waiter->idle_ns >= STALL_NS && waiter->seen_unix_ns > since + STALL_NS / 2;
}

/* How many messages the rank waits for, if they were all sent and nothing else explains its wait.
 */
static guint count_overdue(const struct facts *facts, const struct rank_state *waiter,
                           const struct node *node)
{
    guint receives = 0;
    for (guint e = 0; e < node->edges->len; e++) {
        const struct edge *edge = waits_edge(node, e);
        bool is_served = edge->kind == EDGE_RECEIVE ? edge->supply == SUPPLY_FITS
                                                    : edge->kind == EDGE_SEND && !edge->is_certain;
        if (!is_served || edge->to >= facts->count ||
            !had_time_to_pass(waiter, &facts->states[edge->to]))
            return 0;
        receives += edge->kind == EDGE_RECEIVE;
    }
    return receives;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    for (uint32_t i = 0; i < facts->count && findings->len < SUSPECT_LIMIT; i++) {
        const struct rank_state *waiter = &facts->states[i];
        guint overdue = count_overdue(facts, waiter, waits_node(facts->graph, i));
        if (!overdue)
            continue;
        /* Receives come before sends. */
        const struct edge *edge = waits_edge(waits_node(facts->graph, i), 0);
        const struct rank_state *sender = &facts->states[edge->to];
        struct finding *found = rule_found(findings, FINDING_INFERRED);
        found->subject = edge;
        rule_blame(found, waiter->rank, waits_call(waiter, edge));
        rule_blame(found, sender->rank, messages_last_unreceived(sender, waiter)->last_path);
        finding_set(found, "messages", overdue);
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct edge *edge = found->subject;
    const struct suspect *waiter = finding_suspect(found, 0);
    g_autofree char *call = words_call(facts->job, waiter->path);
    g_autofree char *tag = words_tag(edge->arguments->receive_tag);
    g_autofree char *unknown = unknowns_describe(facts, found->ranks);
    rule_reason(found, 0, "waits in %s for %s from rank %" PRId32 ", which has sent it%s. %s", call,
                tag, facts->states[edge->to].rank,
                finding_get(found, "messages") > 1 ? ", as have its other senders" : "",
                unknown ? unknown : "A message seems to be lost inside MPI or the network.");
    if (found->suspects->len > 1)
        rule_reason(found, 1, "sent rank %" PRId32 " a message that it has not received.",
                    waiter->rank);
}

const struct rule lost_message_rule = {find, describe};
