#include "graphs/analysis/diagnosis/losses.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/diagnosis/phrases.h"

/* Whose data a member must have before it can return from a collective. */
enum need { NEED_NOBODY, NEED_ROOT, NEED_ALL };

static bool is_from_root(const char *function)
{
    return g_str_equal(function, "MPI_Bcast") || g_str_equal(function, "MPI_Scatter");
}

static enum need need_of(const profile *job, const struct profile_communicator *view,
                         const struct record_call *call)
{
    static const char *const from_all[] = {"MPI_Allreduce", "MPI_Allgather", "MPI_Alltoall", NULL};
    static const char *const to_root[] = {"MPI_Reduce", "MPI_Gather", NULL};
    const char *function = words_callee(job, call->path);
    bool is_root = call->arguments.destination == view->rank;
    if (g_str_equal(function, "MPI_Barrier"))
        return NEED_ALL;
    if (!call->arguments.bytes)
        return NEED_NOBODY;
    if (g_strv_contains(from_all, function) || (is_root && g_strv_contains(to_root, function)))
        return NEED_ALL;
    return !is_root && is_from_root(function) ? NEED_ROOT : NEED_NOBODY;
}

struct departure {
    const struct member *leaver;
    const struct member *latecomer;
    const struct record_call *call;
    uint64_t left_unix_ns;
};

/* The record of a live rank, or a snapshot, may merely be older than the other's. */
static bool had_not_entered(const struct departure *departure)
{
    const struct rank_state *late = departure->latecomer->state;
    bool is_final = late->fate != FATE_ALIVE && !(late->record->header.flags & RECORD_SNAPSHOT);
    return departure->latecomer->view->entered < departure->call->arguments.position &&
           (is_final || late->seen_unix_ns > departure->left_unix_ns + STALL_NS);
}

static const struct member *root_of(const struct members *members, const struct record_call *call)
{
    int32_t root = call->arguments.destination;
    bool is_known =
        (size_t)root < members->list->len && members_at(members, root)->view->rank == root;
    return is_known ? members_at(members, root) : NULL;
}

/* From a mismatch on, one position no longer means one call. */
static uint64_t first_mismatch(const GArray *mismatches, const struct members *members)
{
    for (guint i = 0; i < mismatches->len; i++)
        if (g_array_index(mismatches, struct mismatch, i).members == members)
            return g_array_index(mismatches, struct mismatch, i).last_agreed + 1;
    return UINT64_MAX;
}

static void find_departure(const profile *job, const struct members *members, uint64_t mismatch,
                           struct departure *earliest)
{
    const struct member *hindmost = members_at(members, 0);
    for (size_t i = 1; i < members->list->len; i++)
        if (members_at(members, i)->view->entered < hindmost->view->entered)
            hindmost = members_at(members, i);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct profile_thread *thread = member->state->thread;
        for (size_t c = 0; thread && c < thread->recent_count; c++) {
            const struct record_call *call = &thread->recent[c];
            if (!call->end || !call->arguments.position || call->arguments.position >= mismatch ||
                call->arguments.communicator != members->id)
                continue;
            enum need need = need_of(job, member->view, call);
            struct departure found = {member, need == NEED_ROOT ? root_of(members, call) : hindmost,
                                      call,
                                      member->state->record->header.start_unix_ns + call->end};
            if (need && found.latecomer && had_not_entered(&found) &&
                (!earliest->call || found.left_unix_ns < earliest->left_unix_ns))
                *earliest = found;
        }
    }
}

void losses_accuse_early_leaver(struct facts *facts, const GArray *mismatches)
{
    struct departure earliest = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        if (members_at(members, 0)->view->kind == RECORD_INTRACOMMUNICATOR)
            find_departure(facts->job, members, first_mismatch(mismatches, members), &earliest);
    if (!earliest.call)
        return;
    int32_t rank = earliest.leaver->state->rank;
    g_autofree char *call = words_call(facts->job, earliest.call->path);
    g_autofree char *communicator = words_communicator(facts->job, earliest.leaver->view);
    facts_accuse(facts, rank, earliest.call->path,
                 "Rank %" PRId32 " returned from %s, collective #%" PRIu64 " on %s, which rank "
                 "%" PRId32 " has not entered. That call or an earlier one failed or was lost "
                 "inside MPI.",
                 rank, call, earliest.call->arguments.position, communicator,
                 earliest.latecomer->state->rank);
}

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

void losses_accuse_message(struct facts *facts, const GArray *graph)
{
    for (uint32_t i = 0; i < facts->count && facts->verdict->suspects->len < SUSPECT_LIMIT; i++) {
        const struct rank_state *waiter = &facts->states[i];
        guint overdue = count_overdue(facts, waiter, waits_node(graph, i));
        if (!overdue)
            continue;
        /* Receives come before sends. */
        const struct edge *edge = waits_edge(waits_node(graph, i), 0);
        const struct rank_state *sender = &facts->states[edge->to];
        g_autofree char *call = words_call(facts->job, waiter->call->path);
        g_autofree char *tag = words_tag(edge->arguments->receive_tag);
        facts_accuse(facts, waiter->rank, waiter->call->path,
                     "Rank %" PRId32 " waits in %s for %s from rank %" PRId32
                     ", which has sent it%s. A message seems to be lost inside MPI or the "
                     "network.",
                     waiter->rank, call, tag, sender->rank,
                     overdue > 1 ? ", as have its other senders" : "");
        facts_accuse(facts, sender->rank, messages_last_unreceived(sender, waiter)->last_path,
                     "Rank %" PRId32 " sent rank %" PRId32 " a message that it has not received.",
                     sender->rank, waiter->rank);
    }
}

static bool is_truncation(const struct rank_state *failed)
{
    const struct record_ending *ending = &failed->record->header.ending;
    return ending->kind == RECORD_ENDING_MPI_ERROR && failed->call &&
           strcasestr(ending->text, "truncat");
}

static bool has_sent_larger(const profile *job, const struct profile_communicator *view,
                            uint64_t bytes, uint64_t since)
{
    for (uint64_t back = 0; back < view->recent_count && view->entered - back > since; back++) {
        const struct record_collective *call = members_collective(view, view->entered - back);
        bool sends = call->root == view->rank || !is_from_root(words_callee(job, call->path));
        if (sends && call->agreed_bytes > bytes && call->agreed_bytes != RECORD_SIZES_DIFFER)
            return true;
    }
    return false;
}

void losses_accuse_out_of_turn(struct facts *facts, const struct rank_state *failed)
{
    if (!is_truncation(failed))
        return;
    const struct record_arguments *arguments = &failed->call->arguments;
    uint64_t position = arguments->position;
    const struct profile_communicator *view = members_view(failed, arguments->communicator);
    const struct record_collective *own = view ? members_collective(view, position) : NULL;
    if (!own)
        return;
    const struct members *members = members_find(facts->communicators, view->id);
    const struct member *ahead = NULL;
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct record_collective *theirs = members_collective(member->view, position);
        if (theirs && theirs->hash != own->hash)
            return;
        if (!has_sent_larger(facts->job, member->view, own->agreed_bytes, position))
            continue;
        /* With several, the records do not tell which. */
        if (ahead)
            return;
        ahead = member;
    }
    if (!ahead)
        return;
    g_autofree char *call = words_call(facts->job, own->path);
    g_autofree char *communicator = words_communicator(facts->job, view);
    facts_accuse(facts, ahead->state->rank, rank_state_place(ahead->state).path,
                 "Rank %" PRId32 " may be out of step inside MPI: rank %" PRId32
                 " was handed too much data in %s, collective #%" PRIu64 " on %s, and only rank "
                 "%" PRId32 " had gone on to send in a larger one.",
                 ahead->state->rank, failed->rank, call, position, communicator,
                 ahead->state->rank);
}

void losses_accuse_sender(struct facts *facts, const struct rank_state *failed)
{
    if (!is_truncation(failed))
        return;
    const struct record_arguments *receive = &failed->call->arguments;
    const struct rank_state *sender =
        facts_find(facts, members_world_rank(facts->communicators, failed, receive->communicator,
                                             receive->source));
    if (!sender)
        return;
    const struct record_traffic *sent = messages_last_unreceived(sender, failed);
    facts_accuse(facts, sender->rank, sent ? sent->last_path : rank_state_place(sender).path,
                 "Rank %" PRId32 " sent the message that was too long for rank %" PRId32 ".",
                 sender->rank, failed->rank);
}
