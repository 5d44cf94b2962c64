#include "graphs/analysis/diagnosis/mismatches.h"

#include "graphs/analysis/diagnosis/quotes.h"
#include "graphs/analysis/diagnosis/subgroups.h"

/* Sloppy programs get away with some mismatches, such as a broadcast into a larger buffer. */
enum { AGREED_CALLS_TO_OUTLIVE = 16 };
enum { SHIFTED_CALLS_COUNTED = 8 };

/* A search for a subgroup asks every member, and each member may be a party. */
enum { PARTIES_SEARCHED = 8 };

static const uint64_t *hash_at(const struct profile_communicator *view, uint64_t position)
{
    const struct record_collective *collective = members_collective(view, position);
    if (collective)
        return &collective->hash;
    for (size_t i = 0; i < view->common->checkpoint_count; i++)
        if (view->common->checkpoints[i].position == position)
            return &view->common->checkpoints[i].hash;
    return NULL;
}

/* The positions whose hashes a view holds, from the latest back; 0 after the last. */
static uint64_t known_position(const struct profile_communicator *view, size_t index)
{
    if (index < view->common->recent_count)
        return view->common->entered - index;
    index -= view->common->recent_count;
    return index < view->common->checkpoint_count
               ? view->common->checkpoints[view->common->checkpoint_count - 1 - index].position
               : 0;
}

/* Lowers the mismatch's position to the first at which the two are known to differ. */
static void compare_histories(const struct profile_communicator *a,
                              const struct profile_communicator *b, struct mismatch *mismatch)
{
    uint64_t first_different = UINT64_MAX;
    uint64_t position;
    for (size_t i = 0; (position = known_position(a, i)); i++) {
        const uint64_t *theirs = hash_at(b, position);
        if (theirs && *theirs == *hash_at(a, position))
            break;
        if (theirs)
            first_different = MIN(first_different, position);
    }
    if (first_different < mismatch->position) {
        mismatch->position = first_different;
        mismatch->last_agreed = position;
    }
}

static bool are_alike(const profile *job, const struct record_collective *a,
                      const struct record_collective *b)
{
    return a && b && words_callee(job, a->path) == words_callee(job, b->path) &&
           a->root == b->root && a->operation == b->operation && a->agreed_bytes == b->agreed_bytes;
}

static bool have_agreed_since(const profile *job, const struct mismatch *mismatch,
                              const struct profile_communicator *odd)
{
    const struct profile_communicator *usual = mismatch->usual->view;
    uint64_t last = MIN(odd->common->entered, usual->common->entered);
    if (last < mismatch->position + AGREED_CALLS_TO_OUTLIVE)
        return false;
    for (uint64_t back = 0; back < AGREED_CALLS_TO_OUTLIVE; back++)
        if (!are_alike(job, members_collective(odd, last - back),
                       members_collective(usual, last - back)))
            return false;
    return true;
}

/* For how many calls from `position` on the one is a step ahead of the other, as it is if it left
 * that one out. */
static int count_shifted(const profile *job, const struct profile_communicator *one,
                         const struct profile_communicator *other, uint64_t position)
{
    int count = 0;
    while (count < SHIFTED_CALLS_COUNTED &&
           are_alike(job, members_collective(one, position + count),
                     members_collective(other, position + count + 1)))
        count++;
    return count;
}

/* How much speaks for it that `member` strayed and `other` did not. */
static int oddness_of(const struct facts *facts, const struct mismatch *mismatch,
                      const struct member *member, const struct member *other, guint party_count)
{
    enum { PER_SHIFTED_CALL = 100, FOR_SHORTCUT = 150, FOR_OWN_COMMUNICATOR = 50 };
    const uint64_t position = mismatch->position;
    const struct record_collective *expected = members_collective(other->view, position);
    bool took_shortcut =
        expected &&
        call_order_past_collective(facts->call_order, member, position, expected->path).skipped;
    int subgroups = party_count > PARTIES_SEARCHED
                        ? 0
                        : !!subgroups_find_meant(facts, member, position) +
                              !!subgroups_find_callers(facts, member, position);
    return PER_SHIFTED_CALL * count_shifted(facts->job, member->view, other->view, position) +
           (took_shortcut ? FOR_SHORTCUT : 0) + FOR_OWN_COMMUNICATOR * subgroups +
           (int)call_order_new_steps(facts->call_order, member->state);
}

struct party {
    size_t size;
    const struct member *first, *last;
};

/* Whether its members have each printed an error, and so have a reason of their own to stray. */
static bool has_complained(const struct party *party)
{
    g_autofree char *first = quotes_complaint(party->first->state);
    g_autofree char *last = first ? quotes_complaint(party->last->state) : NULL;
    return last != NULL;
}

/* Of two parties, the only one that has not complained; else NULL. */
static const struct party *find_quiet(GHashTable *parties)
{
    g_autoptr(GList) all =
        g_hash_table_size(parties) == 2 ? g_hash_table_get_values(parties) : NULL;
    if (!all || has_complained(all->data) == has_complained(all->next->data))
        return NULL;
    return has_complained(all->data) ? all->next->data : all->data;
}

static const struct member *choose_usual(const struct facts *facts, GHashTable *parties,
                                         struct mismatch *mismatch)
{
    const struct party *usual = find_quiet(parties);
    if (usual)
        return usual->first;
    const guint count = g_hash_table_size(parties);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, parties);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct party *party = value;
        if (!usual || party->size > usual->size) {
            usual = party;
            mismatch->is_tie = false;
        } else if (party->size == usual->size) {
            mismatch->is_tie = true;
            int lead = oddness_of(facts, mismatch, usual->first, party->first, count) -
                       oddness_of(facts, mismatch, party->first, usual->first, count);
            if (lead > 0 || (lead == 0 && party->first < usual->first))
                usual = party;
        }
    }
    return usual ? usual->first : members_at(mismatch->members, 0);
}

static void take_sides(const struct facts *facts, struct mismatch *mismatch)
{
    const struct members *members = mismatch->members;
    g_autoptr(GHashTable) parties =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const uint64_t *hash = hash_at(member->view, mismatch->position);
        struct party *party = hash ? g_hash_table_lookup(parties, hash) : NULL;
        if (hash && !party) {
            party = g_new(struct party, 1);
            *party = (struct party){0, member, member};
            g_hash_table_insert(parties, (void *)hash, party);
        }
        if (party) {
            party->size++;
            party->last = member;
        }
    }
    mismatch->usual = choose_usual(facts, parties, mismatch);
    mismatch->usual_ranks = rankset_new();
    mismatch->odd = g_ptr_array_new();
    mismatch->is_outlived = true;
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        const struct rank_state *state = member->state;
        const uint64_t *hash = hash_at(member->view, mismatch->position);
        if (hash && *hash == *hash_at(mismatch->usual->view, mismatch->position)) {
            rankset_add(mismatch->usual_ranks, state->rank);
        } else if (hash) {
            g_ptr_array_add(mismatch->odd, (void *)member);
            mismatch->is_outlived &= have_agreed_since(facts->job, mismatch, member->view);
        }
        mismatch->holds_up |= state->call && state->idle_ns >= STALL_NS &&
                              state->call->arguments.communicator == members->id &&
                              state->call->arguments.position >= mismatch->position;
    }
}

static void clear_mismatch(void *mismatch)
{
    rankset_free(((struct mismatch *)mismatch)->usual_ranks);
    g_ptr_array_unref(((struct mismatch *)mismatch)->odd);
}

static int compare_mismatches(const void *first, const void *second)
{
    const struct mismatch *a = first, *b = second;
    if (a->is_outlived != b->is_outlived)
        return a->is_outlived - b->is_outlived;
    if (a->is_tie != b->is_tie)
        return a->is_tie - b->is_tie;
    if (a->odd->len != b->odd->len)
        return a->odd->len < b->odd->len ? -1 : 1;
    return (a->members->id > b->members->id) - (a->members->id < b->members->id);
}

GArray *mismatches_find(const struct facts *facts)
{
    GArray *found = g_array_new(false, false, sizeof(struct mismatch));
    g_array_set_clear_func(found, clear_mismatch);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct members *members = value;
        if (members_collide(members))
            continue;
        const struct profile_communicator *furthest = members_furthest(members)->view;
        struct mismatch mismatch = {.members = members, .position = UINT64_MAX};
        for (size_t i = 0; i < members->list->len; i++)
            compare_histories(members_at(members, i)->view, furthest, &mismatch);
        if (mismatch.position != UINT64_MAX) {
            take_sides(facts, &mismatch);
            g_array_append_val(found, mismatch);
        }
    }
    g_array_sort(found, compare_mismatches);
    return found;
}
