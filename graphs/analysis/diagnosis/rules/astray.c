/* A receive waits for good, and a message that differs from it in just the tag, the communicator or
 * the peer lies unreceived. The end is at fault whose call is not what most ranks make at that
 * place in the same round. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/rounds.h"
#include "graphs/analysis/diagnosis/unmet.h"

/* Each vote asks every rank. */
enum { VOTE_LIMIT = 64 };

enum { SURE_MAJORITY = 3 };

enum aspect { ASPECT_TAG, ASPECT_COMMUNICATOR, ASPECT_PEER };

struct end {
    const struct rank_state *state;
    const struct record_call *call; /* NULL if it is not among the recent ones */
    profile_path_id path;
    const struct record_arguments *arguments;
};

struct conflict {
    enum aspect aspect;
    struct end send, receive;
    bool blames_sender;
    size_t majority; /* ranks that do it the other way */
};

struct poll {
    const struct facts *facts;
    unsigned votes;
    struct conflict best;
};

static int64_t value_of(const struct record_arguments *arguments, enum aspect aspect, bool sends)
{
    if (aspect == ASPECT_COMMUNICATOR)
        return (int64_t)arguments->communicator;
    if (aspect == ASPECT_TAG)
        return sends ? arguments->send_tag : arguments->receive_tag;
    return sends ? arguments->destination : arguments->source;
}

/* The same rank, or the one that lies as far away. */
static bool is_like_peer(const struct rank_state *voter, int64_t peer,
                         const struct profile_communicator *own, int64_t wanted)
{
    const struct profile_communicator *view = members_view(voter, own->common->id);
    return view && peer >= 0 && own->common->size > 0 &&
           (peer == wanted || (peer - view->rank - wanted + own->rank) % own->common->size == 0);
}

/* The tag of the end's last two calls before this one to that peer; RECORD_NOBODY if they differ.
 */
static int32_t usual_tag(const struct end *end, bool sends)
{
    int64_t tags[2];
    size_t count = 0;
    for (const struct record_call *call = end->call;
         count < 2 && call && call-- > end->state->thread->recent;)
        if (call->path == end->path && value_of(&call->arguments, ASPECT_PEER, sends) ==
                                           value_of(end->arguments, ASPECT_PEER, sends))
            tags[count++] = value_of(&call->arguments, ASPECT_TAG, sends);
    return count == 2 && tags[0] == tags[1] ? (int32_t)tags[0] : RECORD_NOBODY;
}

/* Whether the two used to agree on one tag, and just that end has left it. */
static bool has_changed_tag(const struct conflict *conflict, bool sends)
{
    const struct end *end = sends ? &conflict->send : &conflict->receive;
    const struct end *other = sends ? &conflict->receive : &conflict->send;
    int32_t usual = conflict->aspect == ASPECT_TAG ? usual_tag(end, sends) : RECORD_NOBODY;
    return usual >= 0 && usual == value_of(other->arguments, ASPECT_TAG, !sends);
}

/* How many ranks have the value that the other end needs; 0 unless they are a majority. */
static size_t count_majority(const struct facts *facts, const struct conflict *conflict)
{
    bool sends = conflict->blames_sender;
    const struct end *odd = sends ? &conflict->send : &conflict->receive;
    const struct end *other = sends ? &conflict->receive : &conflict->send;
    uint64_t id = other->arguments->communicator;
    const struct profile_communicator *own_view = members_view(odd->state, id);
    const struct profile_communicator *other_view = members_view(other->state, id);
    bool is_peer = conflict->aspect == ASPECT_PEER;
    if (!odd->call || !own_view || !other_view)
        return 0;
    int64_t own = value_of(odd->arguments, conflict->aspect, sends);
    int64_t wanted =
        is_peer ? other_view->rank : value_of(other->arguments, conflict->aspect, !sends);
    size_t ayes = 0, noes = 1;
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *voter = &facts->states[i];
        const struct record_call *call =
            voter == odd->state ? NULL : rounds_same_call(facts, odd->state, odd->call, voter);
        if (!call) {
            ayes += voter == other->state && !is_peer;
            continue;
        }
        int64_t value = value_of(&call->arguments, conflict->aspect, sends);
        if (is_peer ? is_like_peer(voter, value, own_view, wanted) : value == wanted)
            ayes++;
        else if (conflict->aspect == ASPECT_TAG || value == own ||
                 (is_peer && value >= 0 && call->arguments.communicator == id))
            noes++;
    }
    return ayes > noes ? ayes : 0;
}

static void judge(struct poll *poll, struct conflict conflict, bool blames_sender)
{
    conflict.blames_sender = blames_sender;
    if (poll->votes++ >= VOTE_LIMIT)
        return;
    conflict.majority = count_majority(poll->facts, &conflict);
    /* Where tags depend on the place, two ranks may agree by chance. */
    if (conflict.majority < SURE_MAJORITY && has_changed_tag(&conflict, !blames_sender))
        conflict.majority = 0;
    if (!conflict.majority && has_changed_tag(&conflict, blames_sender))
        conflict.majority = 1;
    if (conflict.majority > poll->best.majority)
        poll->best = conflict;
}

static struct end receiving_end(const struct unmet *wait)
{
    struct end end = {wait->waiter, NULL, wait->edge->path, wait->edge->arguments};
    const struct profile_thread *thread = wait->waiter->thread;
    for (size_t i = 0; thread && i < thread->recent_count; i++)
        if (thread->recent[i].path == end.path &&
            memcmp(&thread->recent[i].arguments, end.arguments, sizeof *end.arguments) == 0)
            end.call = &thread->recent[i];
    return end;
}

static struct end sending_end(const struct rank_state *state, const struct record_call *call)
{
    return (struct end){state, call, call->path, &call->arguments};
}

/* The awaited rank sent something else to the waiter. */
static void check_envelope(struct poll *poll, const struct unmet *wait)
{
    const struct record_arguments *wanted = wait->edge->arguments;
    const struct rank_state *from =
        wait->peer ? wait->peer
                   : messages_find_supplier(poll->facts, wait->waiter, wanted, &(enum supply){0});
    struct message sent =
        from ? messages_nearest(poll->facts, from, wait->waiter, wanted) : (struct message){0};
    bool is_elsewhere = sent.communicator != wanted->communicator;
    if (!sent.call || is_elsewhere != message_fits(wanted->communicator, sent.tag, wanted))
        return;
    struct conflict conflict = {is_elsewhere ? ASPECT_COMMUNICATOR : ASPECT_TAG,
                                sending_end(from, sent.call), receiving_end(wait), false, 0};
    if (!sent.is_usual)
        judge(poll, conflict, true);
    judge(poll, conflict, false);
}

static const struct rank_state *destination_of(const struct facts *facts,
                                               const struct rank_state *from,
                                               const struct record_call *call)
{
    return facts_find(facts,
                      members_world_rank(facts->communicators, from, call->arguments.communicator,
                                         call->arguments.destination));
}

static bool lies_unreceived(const struct facts *facts, const struct rank_state *from,
                            const struct rank_state *to, const struct record_call *call)
{
    g_autoptr(GArray) list = messages_list(facts, from, to);
    for (guint i = 0; i < list->len; i++)
        if (g_array_index(list, struct message, i).call == call)
            return !messages_is_wanted(facts, from, to, &call->arguments);
    return false;
}

/* The awaited rank sent the message to another, or to nobody. */
static void check_destination(struct poll *poll, const struct unmet *wait)
{
    const struct facts *facts = poll->facts;
    const struct profile_thread *thread = wait->peer->thread;
    for (size_t i = thread ? thread->recent_count : 0; i-- > 0;) {
        const struct record_call *call = &thread->recent[i];
        const struct record_arguments *send = &call->arguments;
        if (!messages_is_send(facts->job, call) ||
            !message_fits(send->communicator, send->send_tag, wait->edge->arguments))
            continue;
        const struct rank_state *to = destination_of(facts, wait->peer, call);
        if (to == wait->waiter)
            return;
        if (to ? lies_unreceived(facts, wait->peer, to, call)
               : peer_is_null(send->destination, send->send_tag))
            judge(poll,
                  (struct conflict){ASPECT_PEER, sending_end(wait->peer, call), receiving_end(wait),
                                    false, 0},
                  true);
    }
}

/* The message has come from another rank than the waiter names. `waits` has each rank's first. */
static void check_sources(struct poll *poll, const struct unmet *const *waits)
{
    const struct facts *facts = poll->facts;
    for (size_t r = 0; r < facts->count; r++) {
        const struct rank_state *from = &facts->states[r];
        for (size_t i = 0; from->thread && i < from->thread->recent_count; i++) {
            const struct record_call *call = &from->thread->recent[i];
            const struct rank_state *to =
                messages_is_send(facts->job, call) ? destination_of(facts, from, call) : NULL;
            const struct unmet *wait = to ? waits[to - facts->states] : NULL;
            if (wait && wait->peer != from &&
                message_fits(call->arguments.communicator, call->arguments.send_tag,
                             wait->edge->arguments) &&
                lies_unreceived(facts, from, to, call))
                judge(poll,
                      (struct conflict){ASPECT_PEER, sending_end(from, call), receiving_end(wait),
                                        false, 0},
                      false);
        }
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GArray) unmet = unmet_find(facts);
    g_autofree const struct unmet **waits = g_new0(const struct unmet *, facts->count);
    struct poll poll = {.facts = facts};
    for (guint i = 0; i < unmet->len; i++) {
        const struct unmet *wait = &g_array_index(unmet, struct unmet, i);
        if (wait->edge->kind != EDGE_RECEIVE || wait->edge->supply > SUPPLY_OTHER)
            continue;
        if (wait->edge->supply == SUPPLY_OTHER)
            check_envelope(&poll, wait);
        if (wait->peer)
            check_destination(&poll, wait);
        if (wait->peer && !waits[wait->waiter - facts->states])
            waits[wait->waiter - facts->states] = wait;
    }
    if (unmet->len)
        check_sources(&poll, waits);
    /* Without channels, it is only a guess which messages lie unreceived. */
    if (!poll.best.majority ||
        !profile_rank_entry_count(poll.best.send.state->record, RECORD_CHANNELS))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    *(struct conflict *)(found->details = g_new(struct conflict, 1)) = poll.best;
    const struct end *ends[] = {&poll.best.receive, &poll.best.send, &poll.best.receive};
    for (int i = poll.best.blames_sender; i < poll.best.blames_sender + 2; i++)
        rule_blame(found, ends[i]->state->rank, ends[i]->path);
    finding_set(found, "majority", (int64_t)poll.best.majority);
}

/* "tag 7 to rank 2 by MPI_Send in halo (heat.c:40)", or the like for a receive. */
static char *describe_end(const struct facts *facts, const struct conflict *conflict, bool sends)
{
    const struct end *end = sends ? &conflict->send : &conflict->receive;
    const struct record_arguments *arguments = end->arguments;
    int32_t peer = (int32_t)value_of(arguments, ASPECT_PEER, sends);
    g_autofree char *tag = words_tag((int32_t)value_of(arguments, ASPECT_TAG, sends));
    g_autofree char *call = words_call(facts->job, end->path);
    g_autofree char *communicator =
        words_communicator(facts->job, members_view(end->state, arguments->communicator));
    g_autofree char *whom =
        peer < 0
            ? g_strdup(peer == RECORD_ANY ? "any rank" : "MPI_PROC_NULL")
            : g_strdup_printf("rank %" PRId32, members_world_rank(facts->communicators, end->state,
                                                                  arguments->communicator, peer));
    bool names_it = conflict->aspect == ASPECT_COMMUNICATOR;
    const char *on = names_it ? " on " : "", *name = names_it ? communicator : "";
    return sends ? g_strdup_printf("sent %s to %s%s%s, by %s", tag, whom, on, name, call)
                 : g_strdup_printf("waits for %s from %s%s%s, in %s", tag, whom, on, name, call);
}

static void describe(const struct facts *facts, struct finding *found)
{
    static const char *const faults[] = {"tag", "communicator", "peer"};
    const struct conflict *conflict = found->details;
    bool sends = conflict->blames_sender;
    g_autofree char *own = describe_end(facts, conflict, sends);
    g_autofree char *other = describe_end(facts, conflict, !sends);
    g_autofree char *sign =
        conflict->majority > 1
            ? g_strdup_printf("is out of step with %zu other ranks", conflict->majority)
            : g_strdup("has left the one that it used before");
    rule_reason(found, 0, "seems to have the wrong %s, and %s: it %s, while rank %" PRId32 " %s.",
                faults[conflict->aspect], sign, own,
                (sends ? conflict->receive : conflict->send).state->rank, other);
    if (found->suspects->len > 1)
        rule_reason(found, 1, "%s.", other);
}

const struct rule astray_rule = {find, describe};
