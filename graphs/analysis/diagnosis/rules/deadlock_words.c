/* Says what each suspect of a cycle waits for, and what became of that. */
#include "graphs/analysis/diagnosis/rules/deadlock.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/absences.h"
#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/collectives.h"
#include "graphs/analysis/diagnosis/locks.h"
#include "graphs/analysis/diagnosis/streams.h"
#include "graphs/analysis/diagnosis/unknowns.h"

/* The rank's latest call that has MPI_PROC_NULL where `other` should stand, if it has never had
 * such a message with `other`; PROFILE_ROOT otherwise. */
static profile_path_id find_null_peer(const struct rank_state *state, uint32_t direction,
                                      const struct rank_state *other, uint64_t communicator,
                                      int32_t tag)
{
    bool sends = direction == RECORD_SENDS;
    for (size_t i = state->thread ? state->thread->recent_count : 0; i-- > 0;) {
        const struct record_arguments *given = &state->thread->recent[i].arguments;
        int32_t own_tag = sends ? given->send_tag : given->receive_tag;
        if (given->communicator == communicator && own_tag == tag &&
            peer_is_null(sends ? given->destination : given->source, own_tag) &&
            !channels_have(state, direction, other->rank, communicator, tag))
            return state->thread->recent[i].path;
    }
    return PROFILE_ROOT;
}

static char *describe_other_message(const struct facts *facts, const struct candidate *waiter,
                                    const struct message *sent)
{
    uint64_t wanted = waiter->edge->arguments->communicator;
    g_autofree char *call = words_call(facts->job, sent->path);
    if (sent->communicator == wanted)
        return g_strdup_printf("sent it tag %" PRId32 " instead, by %s", sent->tag, call);
    g_autofree char *used =
        words_communicator(facts->job, members_view(waiter->peer, sent->communicator));
    g_autofree char *awaited = words_communicator(facts->job, members_view(waiter->state, wanted));
    return g_strdup_printf("sent it tag %" PRId32 " on %s instead of %s, by %s", sent->tag, used,
                           awaited, call);
}

/* A collective that sends from the peer, and that the waiter has not joined; may be PROFILE_ROOT.
 */
static profile_path_id find_broadcast(const struct facts *facts, const struct candidate *waiter)
{
    uint64_t id = waiter->edge->arguments->communicator;
    const struct profile_communicator *own = members_view(waiter->state, id);
    const struct profile_communicator *theirs = members_view(waiter->peer, id);
    const struct record_collective *next =
        own && theirs ? members_collective(theirs, own->common->entered + 1) : NULL;
    return next && next->root == theirs->rank &&
                   collective_flow_of(words_callee(facts->job, next->path)) == FLOW_FROM_ROOT &&
                   (!waiter->peer->call || waiter->peer->call->path != next->path)
               ? next->path
               : PROFILE_ROOT;
}

/* An older receive of the waiter's that it does not wait for, and that fits the same messages. */
static profile_path_id find_stale_receive(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_arguments *wanted = waiter->edge->arguments;
    g_autoptr(GArray) receives = messages_receives(facts, waiter->state);
    for (guint i = 0; messages_unreceived(waiter->peer, waiter->state) && i < receives->len; i++) {
        const struct receive *other = &g_array_index(receives, struct receive, i);
        if (!other->is_awaited && other->arguments->source == wanted->source &&
            other->start < waiter->state->call->start &&
            message_fits(wanted->communicator, wanted->receive_tag, other->arguments))
            return other->path;
    }
    return PROFILE_ROOT;
}

/* What became of the message that the candidate waits for. */
static char *describe_supply(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_arguments *wanted = waiter->edge->arguments;
    struct message sent = messages_nearest(facts, waiter->peer, waiter->state, wanted);
    if (sent.path && waiter->edge->supply == SUPPLY_OTHER)
        return describe_other_message(facts, waiter, &sent);
    if (waiter->edge->supply == SUPPLY_FITS)
        return g_strdup("has sent it, so it is lost or still on its way");
    if (waiter->edge->supply == SUPPLY_UNKNOWN)
        return g_strdup("has sent it messages that it has not received");
    g_autofree char *activity = activity_describe(facts, waiter->peer);
    const struct rank_state *third = deadlock_find_stray(facts, waiter);
    profile_path_id path = third ? messages_last_unreceived(waiter->peer, third)->last_path
                                 : find_null_peer(waiter->peer, RECORD_SENDS, waiter->state,
                                                  wanted->communicator, wanted->receive_tag);
    g_autofree char *call = words_call(facts->job, path);
    if (third)
        return g_strdup_printf("sent that tag to rank %" PRId32
                               ", where it lies unreceived, by %s, and %s",
                               third->rank, call, activity);
    if (path)
        return g_strdup_printf("sent that tag to MPI_PROC_NULL, by %s, and %s", call, activity);
    profile_path_id stale = find_stale_receive(facts, waiter);
    g_autofree char *earlier = words_call(facts->job, stale);
    if (stale)
        return g_strdup_printf(
            "has sent one that an earlier %s, never waited for, seems to have taken, and %s",
            earlier, activity);
    g_autofree char *broadcast = words_call(facts->job, find_broadcast(facts, waiter));
    if (find_broadcast(facts, waiter))
        return g_strdup_printf(
            "has not sent it, but has called %s, which no receive can take, and %s", broadcast,
            activity);
    return g_strdup_printf("has not sent it and %s", activity);
}

/* Whether the call would have returned, had the message been small enough. */
static bool may_buffer(const profile *job, const struct edge *edge)
{
    const char *name = words_callee(job, edge->path);
    return edge->kind == EDGE_SEND && !strcasestr(name, "ssend");
}

static char *describe_send(const struct facts *facts, const struct candidate *waiter,
                           const char *call)
{
    const struct record_arguments *send = waiter->edge->arguments;
    if (waiter->peer == waiter->state)
        return g_strdup_printf("waits in %s to send %" PRIu64
                               " bytes to itself, before it has posted the receive",
                               call, send->bytes);
    g_autofree char *activity = activity_describe(facts, waiter->peer);
    profile_path_id null = find_null_peer(waiter->peer, RECORD_RECEIVES, waiter->state,
                                          send->communicator, send->send_tag);
    g_autofree char *receive = words_call(facts->job, null);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "waits in %s to send %" PRIu64 " bytes with tag %" PRId32 " to rank %" PRId32
                    ", which ",
                    call, send->bytes, send->send_tag, waiter->peer->rank);
    if (null)
        g_string_append_printf(text, "received that tag from MPI_PROC_NULL, by %s, and ", receive);
    g_string_append(text, activity);
    if (!null && may_buffer(facts->job, waiter->edge) && waiter->edge->is_certain)
        g_string_append(text, ". No receive is posted for it, and such a send returns only if the "
                              "message is small enough for MPI to buffer");
    return g_string_free(text, false);
}

/* A further sentence if the message has come from another rank than is named, or nothing. */
static char *describe_other_source(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_arguments *wanted = waiter->edge->arguments;
    enum supply supply = SUPPLY_NONE;
    const struct rank_state *other =
        waiter->edge->supply == SUPPLY_NONE
            ? messages_find_supplier(facts, waiter->state, wanted, &supply)
            : NULL;
    struct message sent = supply == SUPPLY_FITS && other != waiter->peer
                              ? messages_nearest(facts, other, waiter->state, wanted)
                              : (struct message){0};
    if (!sent.path || sent.is_usual || messages_expected(facts, other, waiter->state))
        return g_strdup("");
    g_autofree char *call = words_call(facts->job, sent.path);
    return g_strdup_printf(". That tag has come from rank %" PRId32 ", by %s, and lies unreceived",
                           other->rank, call);
}

static char *describe_wait(const struct facts *facts, const struct candidate *waiter)
{
    const struct record_arguments *arguments = waiter->edge->arguments;
    g_autofree char *call = words_call(facts->job, waits_call(waiter->state, waiter->edge));
    g_autofree char *communicator =
        words_communicator(facts->job, members_view(waiter->state, arguments->communicator));
    g_autofree char *tag = words_tag(arguments->receive_tag);
    if (waiter->edge->kind == EDGE_COLLECTIVE) {
        g_autofree char *others = absences_describe(facts, waiter->state);
        return g_strdup_printf("waits in %s, collective #%" PRIu64 " on %s, %s", call,
                               arguments->position, communicator,
                               others ? others : "for ranks that in turn wait for it");
    }
    if (!waiter->peer)
        return g_strdup_printf("waits in %s for %s from any rank of %s, all of which wait too",
                               call, tag, communicator);
    if (waiter->edge->kind == EDGE_RECEIVE && waiter->peer == waiter->state &&
        waiter->edge->supply == SUPPLY_NONE && arguments->source != RECORD_ANY) {
        g_autofree char *other = describe_other_source(facts, waiter);
        return g_strdup_printf("waits in %s for %s from itself, and has not sent it%s", call, tag,
                               other);
    }
    if (waiter->edge->kind == EDGE_RECEIVE) {
        g_autofree char *supply = describe_supply(facts, waiter);
        if (arguments->source == RECORD_ANY)
            return g_strdup_printf("waits in %s for %s from any rank, and rank %" PRId32 " %s",
                                   call, tag, waiter->peer->rank, supply);
        g_autofree char *other = describe_other_source(facts, waiter);
        return g_strdup_printf("waits in %s for %s from rank %" PRId32 ", which %s%s", call, tag,
                               waiter->peer->rank, supply, other);
    }
    if (waiter->edge->kind == EDGE_SEND)
        return describe_send(facts, waiter, call);
    g_autofree char *activity = activity_describe(facts, waiter->peer);
    return g_strdup_printf("waits in %s for rank %" PRId32 ", which %s", call, waiter->peer->rank,
                           activity);
}

/* What every rank of a pattern does. */
static char *describe_habit(const struct facts *facts, const struct candidate *waiter)
{
    const struct edge *edge = waiter->edge;
    if (edge->kind == EDGE_SEND)
        return g_strdup_printf(
            "Each sends %" PRIu64 " bytes before it receives, %s", edge->arguments->bytes,
            may_buffer(facts->job, edge)
                ? "which works only while MPI buffers the message"
                : "and a synchronous send returns only once its receive is posted");
    if (edge->supply != SUPPLY_OTHER)
        return g_strdup("Each waits for a message before it sends one");
    if (!waiter->peer)
        return g_strdup("Each was sent another tag or communicator than it waits for");
    g_autofree char *tag = words_tag(edge->arguments->receive_tag);
    g_autofree char *supply = describe_supply(facts, waiter);
    return g_strdup_printf(
        "Each was sent another tag or communicator than it waits for: rank %" PRId32
        " waits for %s from rank %" PRId32 ", which %s",
        waiter->state->rank, tag, waiter->peer->rank, supply);
}

static char *describe_pattern(const struct facts *facts, const struct finding *found,
                              const struct candidate *waiter, const char *unknown)
{
    const profile *job = facts->job;
    g_autofree char *named = words_ranks(found->ranks);
    g_autofree char *call = words_call(job, found->path);
    if (unknown)
        return g_strdup_printf("%s wait for each other in %s. %s", words_capital(named), call,
                               unknown);
    g_autofree char *cause = describe_habit(facts, waiter);
    return g_strdup_printf(
        "The pattern is at fault, not one rank: %s wait for each other in %s. %s.", named, call,
        cause);
}

static void describe_charge(const struct facts *facts, struct finding *found, size_t index,
                            const struct charge *charge)
{
    const struct candidate *waiter = &charge->waiter;
    if (!charge->is_other_end) {
        g_autofree char *wait = describe_wait(facts, waiter);
        g_autofree char *skipped = words_call(facts->job, waiter->skipped);
        if (waiter->skipped)
            rule_reason(found, index, "seems to have left out %s. It now %s.", skipped, wait);
        else
            rule_reason(found, index, "%s.", wait);
    } else if (waiter->edge->kind == EDGE_RECEIVE) {
        g_autofree char *supply = describe_supply(facts, waiter);
        g_autofree char *tag = words_tag(waiter->edge->arguments->receive_tag);
        rule_reason(found, index, "keeps rank %" PRId32 " waiting for %s%s %s.",
                    waiter->state->rank, tag,
                    waiter->edge->supply == SUPPLY_NONE ? ": it" : ", and", supply);
    } else if (waiter->edge->kind == EDGE_LOCK) {
        g_autofree char *activity = activity_describe(facts, waiter->peer);
        g_autofree char *lock = words_call(
            facts->job, locks_held(facts->job, waiter->peer, waiter->edge->arguments)->path);
        rule_reason(found, index,
                    "seems to hold the lock that rank %" PRId32
                    " waits for: it called %s and has not unlocked. It %s.",
                    waiter->state->rank, lock, activity);
    } else {
        g_autofree char *activity = activity_describe(facts, waiter->peer);
        rule_reason(found, index, "does not answer rank %" PRId32 ", and %s.", waiter->state->rank,
                    activity);
    }
}

void deadlock_describe(const struct facts *facts, struct finding *found)
{
    const struct charge *charges = found->details;
    g_autofree char *unknown =
        found->certainty == FINDING_PROVEN ? NULL : unknowns_describe(facts, found->ranks);
    if (found->suspects->len)
        found->caveat = g_steal_pointer(&unknown);
    else
        found->summary = describe_pattern(facts, found, &charges->waiter, unknown);
    for (guint i = 0; i < found->suspects->len; i++)
        describe_charge(facts, found, i, &charges[i]);
}
