#include "graphs/analysis/diagnosis/precedence.h"

#include "graphs/analysis/diagnosis/collectives.h"
#include "graphs/analysis/diagnosis/messages.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/streams.h"

/* ---- MPI functions, whose names are compared once for each path ---- */

enum callee { UNASKED, SEND, SSEND, ISEND, RECV, WAIT, REQUEST_FREE, OBSCURE, OTHER };

struct callees {
    const profile *job;
    struct known_callee {
        uint8_t name, flow;
    } * of_path;
};

static struct known_callee learn_callee(const profile *job, profile_path_id path)
{
    static const char *const names[] = {
        [SEND] = "MPI_Send", [SSEND] = "MPI_Ssend", [ISEND] = "MPI_Isend",
        [RECV] = "MPI_Recv", [WAIT] = "MPI_Wait",   [REQUEST_FREE] = "MPI_Request_free"};
    const char *name = words_callee(job, path);
    enum record_call_class class = path_call_class(job, path);
    struct known_callee known = {OTHER, (uint8_t)collective_flow_of(name)};
    for (size_t i = SEND; i < G_N_ELEMENTS(names); i++)
        known.name = g_str_equal(name, names[i]) ? (uint8_t)i : known.name;
    if (class == RECORD_CALL_START || g_str_equal(name, "MPI_Cancel") ||
        (class == RECORD_CALL_PROBE && strstr(name, "mprobe")) || g_str_equal(name, "MPI_Mprobe"))
        known.name = OBSCURE;
    return known;
}

static struct known_callee callee_of(const struct callees *callees, profile_path_id path)
{
    if (callees->of_path[path].name == UNASKED)
        callees->of_path[path] = learn_callee(callees->job, path);
    return callees->of_path[path];
}

/* ---- Steps ---- */

static bool has_pending(const struct rank_state *state, bool receives)
{
    const struct record_request *requests = state->record->requests;
    for (size_t i = 0; i < state->record->request_count; i++)
        if (requests[i].state == RECORD_REQUEST_PENDING &&
            (requests[i].arguments.source != RECORD_NOBODY) == receives)
            return true;
    return false;
}

/* Calls on files order nothing here, so their errors do not count. */
static bool has_failed_call(const profile *job, const struct rank_state *state)
{
    struct profile_entries all = profile_rank_entries(state->record, RECORD_MISUSES);
    const struct record_misuse *misuses = all.start;
    for (size_t i = 0; i < all.count; i++)
        if (misuses[i].kind == RECORD_MISUSE_ERROR_RETURNED &&
            !g_str_has_prefix(words_callee(job, misuses[i].path), "MPI_File_"))
            return true;
    return false;
}

/* Whether it made its calls one after another, and each did as its arguments say. */
static bool is_plain(const profile *job, const struct rank_state *state)
{
    return !has_pending(state, true) && state->thread && state->record->thread_count == 1 &&
           messages_are_all_counted(state) &&
           profile_rank_entry_count(state->record, RECORD_CHANNELS) && !has_failed_call(job, state);
}

bool steps_may_buffer(const GArray *steps)
{
    for (uint32_t i = 1; i < steps->len; i++)
        if (step_at(steps, i)->may_buffer)
            return true;
    return false;
}

static GArray *steps_new(void)
{
    return g_array_set_size(g_array_new(false, true, sizeof(struct step)), 1);
}

static struct step *add_steps(GArray *steps, size_t count)
{
    guint first = steps->len;
    return step_at(g_array_set_size(steps, first + (guint)count), first);
}

/* A call begins when the step before it is reached. */
static void await_start(GArray *steps, uint32_t waiter, uint32_t other, bool sends)
{
    step_at(steps, waiter)->need = step_previous(steps, other);
    step_at(steps, waiter)->may_buffer = sends;
}

/* ---- The recent calls ---- */

/* The stream that a call sends or receives on, with the peer as a rank of the world. */
struct envelope {
    int32_t peer; /* RECORD_NOBODY if it does not */
    int32_t tag;
};

struct posting {
    struct envelope sends, receives;
};

static const struct posting no_posting = {{RECORD_NOBODY, 0}, {RECORD_NOBODY, 0}};

struct window {
    const struct facts *facts;
    struct callees callees;
    GArray *steps;
    GArray *postings;   /* of the steps that have any; NULL once the messages are linked */
    GByteArray *places; /* for each step, where its posting is among its rank's, from 1; or 0 */
    uint32_t *first_postings; /* of each rank */
    uint32_t *firsts;         /* the first step of each rank, and the end */
};

static const struct rank_state *state_at(const struct window *window, uint32_t index)
{
    return step_state(window->facts, step_at(window->steps, index));
}

/* A rank's steps are its last calls. */
static const struct record_call *call_at(const struct window *window, uint32_t index)
{
    const struct profile_thread *thread = state_at(window, index)->thread;
    uint32_t end = window->firsts[step_at(window->steps, index)->rank];
    return &thread->recent[thread->recent_count - (end - index)];
}

/* For a loop over all steps. */
static void reach_step(const struct window *window, uint32_t index)
{
    if (!step_previous(window->steps, index))
        profile_rank_use(state_at(window, index)->record, RECORD_THREADS);
}

static bool is_call_of(const struct window *window, uint32_t index, enum callee callee)
{
    return callee_of(&window->callees, step_at(window->steps, index)->path).name == callee;
}

static const struct posting *posting_at(const struct window *window, uint32_t index)
{
    uint8_t place = window->places->data[index];
    uint32_t first = window->first_postings[step_at(window->steps, index)->rank - 1];
    return place ? &g_array_index(window->postings, struct posting, first + place - 1)
                 : &no_posting;
}

/* A wildcard is known if all receives of its path took the same. */
static bool resolve(const struct rank_state *state, const struct record_call *call,
                    struct envelope *envelope)
{
    PROFILE_SKIM(state->record);
    const struct record_arguments *receive = &call->arguments;
    struct channels channels;
    struct envelope known = {RECORD_NOBODY, RECORD_NOBODY};
    if (!channels_select(&channels, state, RECORD_RECEIVES,
                         receive->source == RECORD_ANY ? RECORD_ANY : envelope->peer))
        return false;
    for (size_t i = 0; i < channels.count; i++) {
        const struct record_channel *channel = channels.at[i];
        bool is_any_tag = receive->receive_tag == RECORD_ANY;
        struct envelope own = {channel->world_rank,
                               is_any_tag ? channel->tag : receive->receive_tag};
        if (channel->path != call->path || channel->communicator != receive->communicator)
            continue;
        if ((is_any_tag && channel->flags & RECORD_TAGS_VARY) ||
            (known.peer >= 0 && (known.peer != own.peer || known.tag != own.tag)))
            return false;
        known = own;
    }
    *envelope = known;
    return known.peer >= 0;
}

/* False if it cannot be told what the call sent or received. */
static bool read_posting(const struct window *window, const struct rank_state *state,
                         const struct record_call *call, struct posting *posting)
{
    const struct facts *facts = window->facts;
    const struct record_arguments *given = &call->arguments;
    uint32_t flags = path_call_flags(facts->job, call->path);
    enum record_call_class class = flags & RECORD_CALL_CLASS_MASK;
    *posting = no_posting;
    if (callee_of(&window->callees, call->path).name == OBSCURE)
        return false;
    if (flags & RECORD_CALL_PERSISTENT || class < RECORD_CALL_SEND ||
        class > RECORD_CALL_SEND_RECEIVE)
        return true;
    GHashTable *table = facts->communicators;
    posting->sends = (struct envelope){
        members_world_rank(table, state, given->communicator, given->destination), given->send_tag};
    posting->receives = (struct envelope){
        members_world_rank(table, state, given->communicator, given->source), given->receive_tag};
    if (given->source == RECORD_ANY || (given->source >= 0 && given->receive_tag == RECORD_ANY))
        return resolve(state, call, &posting->receives);
    return true;
}

static void add_calls(struct window *window, const struct rank_state *state)
{
    struct posting postings[RECORD_RECENT_CALLS];
    size_t count = state->thread->recent_count, first = count;
    profile_rank_use(state->record, RECORD_THREADS);
    while (first > 0 &&
           read_posting(window, state, &state->thread->recent[first - 1], &postings[first - 1]))
        first--;
    struct step *step = add_steps(window->steps, count - first);
    uint8_t places[RECORD_RECENT_CALLS], used = 0;
    for (size_t i = first; i < count; i++) {
        *step++ = (struct step){.rank = state - window->facts->states + 1,
                                .path = state->thread->recent[i].path};
        places[i] = 0;
        if (memcmp(&postings[i], &no_posting, sizeof no_posting) != 0) {
            postings[used++] = postings[i];
            places[i] = used;
        }
    }
    g_array_append_vals(window->postings, postings, used);
    g_byte_array_append(window->places, places + first, (guint)(count - first));
}

static bool is_on(const struct window *window, uint32_t index, bool sends, uint64_t communicator,
                  struct envelope envelope)
{
    const struct posting *posting = posting_at(window, index);
    const struct envelope *own = sends ? &posting->sends : &posting->receives;
    return own->peer == envelope.peer && own->tag == envelope.tag &&
           call_at(window, index)->arguments.communicator == communicator;
}

static uint32_t end_of(const struct window *window, const struct rank_state *state)
{
    return window->firsts[state - window->facts->states + 1];
}

/* The step at the other end of a message, or 0. If all messages between two ranks were received,
 * the last of a stream met the last receive, and so on backwards. */
static uint32_t find_other_end(const struct window *window, uint32_t index, bool sends)
{
    const struct rank_state *state = state_at(window, index);
    const struct posting *posting = posting_at(window, index);
    struct envelope own = sends ? posting->sends : posting->receives;
    uint64_t communicator = call_at(window, index)->arguments.communicator;
    const struct rank_state *peer = facts_find(window->facts, own.peer);
    if (!peer || (sends ? messages_unreceived(state, peer) : messages_unreceived(peer, state)))
        return 0;
    profile_rank_use(peer->record, RECORD_THREADS);
    size_t later = 0;
    for (uint32_t i = index + 1; i < end_of(window, state); i++)
        later += is_on(window, i, sends, communicator, own);
    own.peer = state->rank;
    for (uint32_t i = end_of(window, peer); i-- > window->firsts[peer - window->facts->states];)
        if (is_on(window, i, !sends, communicator, own) && later-- == 0)
            return i;
    return 0;
}

/* Whether the step is an MPI_Wait for the MPI_Isend just before it: it is if the later waits on
 * that stream are needed for its later sends. */
static bool awaits_own_send(const struct window *window, uint32_t index)
{
    const profile *job = window->facts->job;
    const struct rank_state *state = state_at(window, index);
    const struct record_arguments *send = &call_at(window, index)->arguments;
    if (!is_call_of(window, index, WAIT) || !step_previous(window->steps, index) ||
        !is_call_of(window, index - 1, ISEND) ||
        memcmp(send, &call_at(window, index - 1)->arguments, sizeof *send) != 0)
        return false;
    int outstanding = 0;
    for (uint32_t i = index + 1; i < end_of(window, state); i++) {
        const struct record_call *call = call_at(window, i);
        uint32_t flags = path_call_flags(job, call->path), class = flags & RECORD_CALL_CLASS_MASK;
        bool is_same = call->arguments.communicator == send->communicator &&
                       call->arguments.destination == send->destination &&
                       call->arguments.send_tag == send->send_tag;
        if (is_call_of(window, i, WAIT))
            outstanding += is_same;
        else if (class == RECORD_CALL_WAIT_ALL || class == RECORD_CALL_WAIT_ANY ||
                 is_call_of(window, i, REQUEST_FREE))
            return false;
        else if (flags & RECORD_CALL_NONBLOCKING)
            outstanding -= is_same;
    }
    return outstanding == 0 && !has_pending(state, false);
}

static void link_message(struct window *window, uint32_t index)
{
    const profile *job = window->facts->job;
    profile_path_id path = step_at(window->steps, index)->path;
    uint32_t flags = path_call_flags(job, path);
    bool is_wait = awaits_own_send(window, index);
    bool sends = is_wait || is_call_of(window, index, SEND) || is_call_of(window, index, SSEND);
    if (!sends && flags != RECORD_CALL_RECEIVE && flags != RECORD_CALL_SEND_RECEIVE)
        return;
    uint32_t other = find_other_end(window, index - is_wait, sends);
    if (other)
        await_start(window->steps, index, other, sends && !is_call_of(window, index, SSEND));
}

/* Whether the member must have entered before others leave (`gives`), or must wait for them. */
static bool takes_part(const struct window *window, uint32_t index, bool gives)
{
    const struct facts *facts = window->facts;
    const struct record_call *call = call_at(window, index);
    const struct record_arguments *given = &call->arguments;
    if (!given->position || path_call_flags(facts->job, call->path) != RECORD_CALL_COLLECTIVE)
        return false;
    const struct profile_communicator *view =
        members_view(state_at(window, index), given->communicator);
    if (!view || view->common->remote_size)
        return false;
    enum collective_flow flow = callee_of(&window->callees, call->path).flow;
    bool is_root = given->destination == view->rank;
    return flow == FLOW_BARRIER ||
           (given->bytes && (flow == FLOW_TO_ALL || (flow == FLOW_TO_ROOT && gives != is_root) ||
                             (flow == FLOW_FROM_ROOT && gives == is_root)));
}

enum { LINKS_AT_ONCE = 256 };

struct chain {
    uint64_t communicator, position;
    bool is_sound; /* the communicator's id is that of no other */
    uint32_t last;
    struct chain *follower; /* the one that was asked for next, last time */
};

static guint hash_chain(const void *key)
{
    const struct chain *chain = key;
    return g_int64_hash(&chain->communicator) ^ (guint)chain->position;
}

static gboolean is_same_chain(const void *first, const void *second)
{
    const struct chain *a = first, *b = second;
    return a->communicator == b->communicator && a->position == b->position;
}

/* Ranks mostly make the same collectives in the same order, which saves the look-up. */
static struct chain *find_chain(const struct window *window, GHashTable *chains,
                                struct chain *before, uint32_t index)
{
    const struct record_arguments *given = &call_at(window, index)->arguments;
    struct chain wanted = {.communicator = given->communicator, .position = given->position};
    if (before->follower && is_same_chain(before->follower, &wanted))
        return before->follower;
    struct chain *chain = g_hash_table_lookup(chains, &wanted);
    if (!chain) {
        wanted.is_sound =
            !members_collide(members_find(window->facts->communicators, wanted.communicator));
        g_hash_table_add(chains, chain = g_memdup2(&wanted, sizeof wanted));
    }
    return before->follower = chain;
}

/* A chain of steps gathers those that give, so that no step needs more than two others. */
static void link_collectives(struct window *window)
{
    g_autoptr(GHashTable) chains = g_hash_table_new_full(hash_chain, is_same_chain, g_free, NULL);
    struct chain start = {0}, *chain = &start;
    uint32_t count = window->steps->len, link = count;
    for (uint32_t i = 1; i < count; i++) {
        reach_step(window, i);
        if (!takes_part(window, i, true) ||
            !(chain = find_chain(window, chains, chain, i))->is_sound)
            continue;
        if (link == window->steps->len)
            add_steps(window->steps, LINKS_AT_ONCE);
        *step_at(window->steps, link) =
            (struct step){.gathered = chain->last, .need = step_previous(window->steps, i)};
        chain->last = link++;
    }
    g_array_set_size(window->steps, link);
    for (uint32_t i = 1; i < count; i++) {
        reach_step(window, i);
        if (takes_part(window, i, false) &&
            (chain = find_chain(window, chains, chain, i))->is_sound)
            step_at(window->steps, i)->need = chain->last;
    }
}

GArray *precedence_of_recent_calls(const struct facts *facts)
{
    GArray *postings = g_array_new(false, false, sizeof(struct posting));
    g_autoptr(GByteArray) places = g_byte_array_set_size(g_byte_array_new(), 1);
    g_autofree uint32_t *first_postings = g_new(uint32_t, facts->count);
    g_autofree struct known_callee *known =
        g_new0(struct known_callee, profile_path_count(facts->job));
    g_autofree uint32_t *firsts = g_new(uint32_t, facts->count + 1);
    struct window window = {facts,  {facts->job, known}, steps_new(), postings,
                            places, first_postings,      firsts};
    for (size_t i = 0; i < facts->count; i++) {
        firsts[i] = window.steps->len;
        first_postings[i] = postings->len;
        if (is_plain(facts->job, &facts->states[i]))
            add_calls(&window, &facts->states[i]);
    }
    firsts[facts->count] = window.steps->len;
    for (uint32_t i = 1; i < places->len; i++) {
        reach_step(&window, i);
        link_message(&window, i);
    }
    g_clear_pointer(&window.postings, g_array_unref);
    if (!facts->mismatches->len && steps_may_buffer(window.steps))
        link_collectives(&window);
    return window.steps;
}

/* ---- The first message of each channel ---- */

struct openings {
    const struct facts *facts;
    struct callees callees;
    GArray *steps;
    GByteArray *channels; /* for each step, the index of its channel among its rank's */
    uint32_t *firsts;     /* the first step of each rank, and the end */
};

G_STATIC_ASSERT(CHANNEL_LIMIT <= UINT8_MAX);

static const struct record_channel *channels_of(const struct rank_state *state)
{
    return profile_rank_entries(state->record, RECORD_CHANNELS).start;
}

/* In the order of their first messages, which is nearly the order that they have. */
static void add_channels(struct openings *all, const struct rank_state *state)
{
    PROFILE_SKIM(state->record);
    struct channels own;
    channels_select(&own, state, RECORD_SENDS | RECORD_RECEIVES, RECORD_ANY);
    for (size_t c = 1; c < own.count; c++) {
        const struct record_channel *channel = own.at[c];
        size_t at = c;
        for (; at && own.at[at - 1]->first > channel->first; at--)
            own.at[at] = own.at[at - 1];
        own.at[at] = channel;
    }
    const struct record_channel *start = channels_of(state);
    struct step *steps = add_steps(all->steps, own.count);
    uint8_t indices[CHANNEL_LIMIT];
    for (size_t c = 0; c < own.count; c++) {
        steps[c] = (struct step){.rank = state - all->facts->states + 1, .path = own.at[c]->path};
        indices[c] = (uint8_t)(own.at[c] - start);
    }
    g_byte_array_append(all->channels, indices, (guint)own.count);
}

/* The channel whose first call met the first message of `own`, or came before the one that did. */
static const struct record_channel *
find_earliest_end(const profile *job, const struct record_channel *own, bool is_in_order,
                  const struct rank_state *peer, const struct channels *others)
{
    struct channels fitting;
    fitting.count = 0;
    const struct record_channel *earliest = NULL, *same = NULL;
    for (size_t i = 0; i < others->count; i++) {
        const struct record_channel *other = others->at[i];
        if (!channel_may_hold(other, own->communicator, own->tag))
            continue;
        fitting.at[fitting.count++] = other;
        if (!earliest || other->first < earliest->first)
            earliest = other;
        if (own->ordinal && other->ordinal == own->ordinal && other->tag == own->tag)
            same = other;
    }
    return same && is_in_order && channels_are_in_order(job, peer, &fitting) ? same : earliest;
}

static bool waits_for_peer(const struct openings *all, uint32_t index)
{
    enum callee callee = callee_of(&all->callees, step_at(all->steps, index)->path).name;
    return callee == SEND || callee == RECV;
}

/* Links step `first`, and its rank's later ones that have the same peer and direction. */
static void link_alike(struct openings *all, uint32_t first, bool *is_linked)
{
    const struct facts *facts = all->facts;
    const struct rank_state *state = step_state(facts, step_at(all->steps, first));
    const uint8_t *indices = all->channels->data;
    const struct record_channel *start = channels_of(state), *model = start + indices[first];
    const struct rank_state *peer = facts_find(facts, model->world_rank);
    bool sends = model->flags & RECORD_SENDS;
    struct channels others, alike;
    if (!peer ||
        !channels_select(&others, peer, sends ? RECORD_RECEIVES : RECORD_SENDS, state->rank))
        return;
    channels_select(&alike, state, sends ? RECORD_SENDS : RECORD_RECEIVES, peer->rank);
    bool is_in_order = channels_are_in_order(facts->job, state, &alike);
    const struct record_channel *their_start = channels_of(peer);
    const uint32_t *theirs = &all->firsts[peer - facts->states];
    for (uint32_t i = first; i < all->firsts[state - facts->states + 1]; i++) {
        const struct record_channel *own = start + indices[i];
        if (own->world_rank != model->world_rank || (own->flags ^ model->flags) & RECORD_SENDS ||
            !waits_for_peer(all, i))
            continue;
        is_linked[indices[i]] = true;
        const struct record_channel *other =
            find_earliest_end(facts->job, own, is_in_order, peer, &others);
        const uint8_t *found =
            other ? memchr(indices + theirs[0], (int)(other - their_start), theirs[1] - theirs[0])
                  : NULL;
        if (found)
            await_start(all->steps, i, (uint32_t)(found - indices),
                        callee_of(&all->callees, own->path).name == SEND);
    }
}

static void link_channels(struct openings *all, size_t rank)
{
    PROFILE_SKIM(all->facts->states[rank].record);
    bool is_linked[CHANNEL_LIMIT] = {false};
    for (uint32_t i = all->firsts[rank]; i < all->firsts[rank + 1]; i++)
        if (!is_linked[all->channels->data[i]] && waits_for_peer(all, i))
            link_alike(all, i, is_linked);
}

GArray *precedence_of_first_messages(const struct facts *facts)
{
    g_autoptr(GByteArray) channels = g_byte_array_set_size(g_byte_array_new(), 1);
    g_autofree struct known_callee *known =
        g_new0(struct known_callee, profile_path_count(facts->job));
    g_autofree uint32_t *firsts = g_new(uint32_t, facts->count + 1);
    struct openings all = {facts, {facts->job, known}, steps_new(), channels, firsts};
    for (size_t i = 0; i < facts->count; i++) {
        firsts[i] = all.steps->len;
        if (is_plain(facts->job, &facts->states[i]))
            add_channels(&all, &facts->states[i]);
    }
    firsts[facts->count] = all.steps->len;
    for (size_t i = 0; i < facts->count; i++)
        link_channels(&all, i);
    return all.steps;
}
