#include "graphs/analysis/diagnosis/spins.h"

#include "graphs/analysis/diagnosis/epochs.h"
#include "graphs/analysis/diagnosis/stalls.h"
#include "graphs/model/timeline.h"

/* A loop of short sleeps takes less of a core. */
#define WORKING_SHARE 0.05

const struct record_epoch *spin_of(const struct profile_rank *rank)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_EPOCHS);
    const struct record_epoch *epochs = entries.start;
    for (size_t i = 0; i < entries.count && !(rank->header.flags & RECORD_FINALIZED); i++)
        if (epochs[i].kind == RECORD_EPOCH_SPIN && epochs[i].flags >= RECORD_SPIN_ALONE &&
            epochs[i].flags <= RECORD_SPIN_READS && epochs[i].path != PROFILE_ROOT &&
            epochs[i].lasted_ns <= 2 * rank->header.heartbeat)
            return &epochs[i];
    return NULL;
}

static bool is_at_work(const struct facts *facts, const struct rank_state *state)
{
    if (state->call || (state->sighting && state->sighting->state != RECORD_SIGHTING_RUNNING))
        return false;
    if (!facts->course || state->held_up)
        return true;
    size_t index = (size_t)(state - facts->states);
    int64_t end = facts->course->run.to;
    struct timeline_sums sums =
        timeline_sum(facts->course, index, (struct span){end - (int64_t)SPIN_ENDLESS_NS, end});
    return sums.computing_ns >= WORKING_SHARE * sums.covered_ns;
}

bool spins_was_passed_by(const struct facts *facts, const struct spins *spins,
                         const struct rank_state *state)
{
    const struct record_epoch *spin = spins->spin;
    const struct record_epoch *latest =
        epochs_find(facts, state, RECORD_EPOCH_LATEST, spin->communicator, 0);
    const struct record_epoch *wanted =
        epochs_find(facts, spins->witness, RECORD_EPOCH_LATEST, spin->communicator, 0);
    return latest && wanted && latest->path == spin->path && latest->peer == wanted->peer &&
           latest->displacement == wanted->displacement && !spin_of(state->record) &&
           !g_str_equal(words_callee(facts->job, spin->path), "MPI_Get");
}

static bool ends_waits(const struct facts *facts, const struct rank_state *state)
{
    for (guint i = 0; i < facts->stalls->len; i++)
        if (stall_at(facts, i)->node == state - facts->states)
            return true;
    return false;
}

/* How likely a rank is to owe the witness its write, from the least. */
enum debt {
    DEBT_NONE,
    DEBT_IN_COLLECTIVE, /* it has gone on, as all do that are done */
    DEBT_WAITING,       /* for something else, in a call or a spin */
    DEBT_OF_STRANGER,   /* it is outside MPI and no member of the window, but is waited for */
    DEBT_OUTSIDE,
};

static enum debt debt_of(const struct facts *facts, const struct spins *spins,
                         const struct rank_state *state)
{
    bool is_spinning = spin_of(state->record);
    if (rankset_contains(spins->ranks, state->rank))
        return DEBT_NONE;
    if (!members_view(state, spins->spin->communicator))
        return !is_spinning && !state->call && ends_waits(facts, state) ? DEBT_OF_STRANGER
                                                                        : DEBT_NONE;
    if (is_spinning)
        return DEBT_WAITING;
    if (!state->call)
        return DEBT_OUTSIDE;
    enum record_call_class class = path_call_class(facts->job, state->call->path);
    return class == RECORD_CALL_COLLECTIVE || class == RECORD_CALL_FINALIZE ? DEBT_IN_COLLECTIVE
                                                                            : DEBT_WAITING;
}

static void find_keepers(const struct facts *facts, struct spins *spins)
{
    int most = 1;
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        int debt = (int)debt_of(facts, spins, state);
        /* One that has passed may hold a lock, or only have seen a flag go by. */
        int weight = debt ? 2 * debt + spins_was_passed_by(facts, spins, state) : 0;
        if (weight > most)
            g_ptr_array_set_size(spins->keepers, 0);
        most = MAX(most, weight);
        if (weight == most)
            g_ptr_array_add(spins->keepers, (void *)state);
    }
    /* Of several that wait in turn, or of ranks that are not all here, none stands out. */
    if (most / 2 <= DEBT_WAITING && (spins->keepers->len > 1 || !facts_are_whole(facts)))
        g_ptr_array_set_size(spins->keepers, 0);
}

/* A loop that needs no other rank to end it, or else the one that has the most ranks. */
static void choose_loop(const struct facts *facts, struct spins *spins)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    size_t most = 0;
    for (const struct rank_state *state = facts->states + facts->count; state-- > facts->states;) {
        const struct record_epoch *spin = spin_of(state->record);
        if (!spin)
            continue;
        void *key = GUINT_TO_POINTER(spin->path);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1;
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(count));
        count += spin_is_on_window(spin) ? 0 : facts->count;
        if (count >= most) {
            most = count;
            spins->witness = state;
            spins->spin = spin;
        }
    }
}

struct spins *spins_find(const struct facts *facts)
{
    struct spins found = {.lasted_ns = UINT64_MAX};
    choose_loop(facts, &found);
    /* A job of one rank reduces alone all its life. */
    if (!found.spin || (found.spin->flags == RECORD_SPIN_ALONE && !facts->stalls->len))
        return NULL;
    struct spins *spins = g_memdup2(&found, sizeof found);
    spins->ranks = rankset_new();
    spins->keepers = g_ptr_array_new();
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        const struct record_epoch *spin = spin_of(state->record);
        if (spin) {
            spins->lasted_ns = MIN(spins->lasted_ns, spin->lasted_ns);
        } else if (state->fate != FATE_FINISHED && state->fate != FATE_STOPPED) {
            spins->lasted_ns = MIN(spins->lasted_ns, state->idle_ns);
            spins->has_outsider |= !state->call && spin_is_on_window(found.spin);
            spins->has_worker |= is_at_work(facts, state);
        }
        if (!spin || spin->path != found.spin->path)
            continue;
        rankset_add(spins->ranks, state->rank);
        if (!spin_is_on_window(spin))
            g_ptr_array_add(spins->keepers, (void *)state);
    }
    record_ticks now = found.witness->record->header.heartbeat;
    spins->since_ns = facts_on_axis(facts, found.witness, now - MIN(now, spins->lasted_ns));
    if (spin_is_on_window(found.spin))
        find_keepers(facts, spins);
    return spins;
}

void spins_free(struct spins *spins)
{
    if (!spins)
        return;
    rankset_free(spins->ranks);
    g_ptr_array_unref(spins->keepers);
    g_free(spins);
}
