#include "graphs/analysis/diagnosis/piles.h"

#include <string.h>

#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/resources.h"
#include "graphs/analysis/diagnosis/rules.h"

/* MPICH has about 2,000 ids for communicators, windows and files together, and 262,144 requests.
 * A process may usually open 1,024 files. */
enum { MANY_COMMUNICATORS = 900, MANY_FILES = 240, MANY_OTHERS = 100000 };

/* The most that the recorder itself takes for a pile. */
enum { RECORDER_BYTES = 8000000, RECORDER_BYTES_EACH = 100 };

static const struct kind {
    const char *noun;
    uint64_t fatal_count;
    uint64_t most_bytes; /* that one is likely to take */
} kinds[RECORD_HELD_KINDS] = {
    [RECORD_HELD_REQUESTS] = {"request", MANY_OTHERS, 4096},
    [RECORD_HELD_PERSISTENT] = {"persistent request", MANY_OTHERS, 4096},
    [RECORD_HELD_COMMUNICATORS] = {"communicator", MANY_COMMUNICATORS, 65536},
    [RECORD_HELD_WINDOWS] = {"window", MANY_COMMUNICATORS, 1 << 20},
    [RECORD_HELD_FILES] = {"file", MANY_FILES, 1 << 20},
    [RECORD_HELD_DATATYPES] = {"datatype", MANY_OTHERS, 4096},
    [RECORD_HELD_GROUPS] = {"group", MANY_OTHERS, 4096},
    [RECORD_HELD_OPERATIONS] = {"operation", MANY_OTHERS, 4096},
    [RECORD_HELD_INFOS] = {"info object", MANY_OTHERS, 4096},
};

static bool is_pile(const struct record_handles *held)
{
    return held->kind < RECORD_HELD_KINDS && kinds[held->kind].noun && held->count &&
           held->count <= INT64_MAX / RECORD_SIZE_LIMIT;
}

static gint64 *key_new(const profile *job, const struct record_handles *held)
{
    gint64 key = misuses_line_of(job, held->path) * RECORD_HELD_KINDS + held->kind;
    return g_memdup2(&key, sizeof key);
}

static void add_part(struct record_handles *sum, const struct record_handles *part)
{
    struct record_handles before = *sum;
    if (part->count > before.count)
        *sum = *part;
    sum->count = before.count + part->count;
    sum->rounds = before.rounds + part->rounds;
    sum->grown_at = MAX(before.grown_at, part->grown_at);
    sum->is_short = before.is_short || part->is_short;
}

static GArray *piles_of(const profile *job, const struct rank_state *state)
{
    uint64_t totals[RECORD_HELD_KINDS] = {0};
    GArray *piles = g_array_new(false, true, sizeof(struct pile));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct profile_entries all = profile_rank_entries(state->record, RECORD_HANDLES);
    for (size_t i = 0; i < all.count; i++) {
        const struct record_handles *held = (const struct record_handles *)all.start + i;
        if (!is_pile(held))
            continue;
        gint64 *key = key_new(job, held);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        if (!place)
            place = g_array_append_vals(piles, &(struct pile){.state = state}, 1)->len;
        g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
        add_part(&g_array_index(piles, struct pile, place - 1).sum, held);
        totals[held->kind] += held->count;
    }
    for (guint i = 0; i < piles->len; i++) {
        struct pile *pile = &g_array_index(piles, struct pile, i);
        pile->of_kind = totals[pile->sum.kind];
    }
    return piles;
}

static int by_count(const void *first, const void *second)
{
    int64_t a = finding_get(*(struct finding *const *)first, "count");
    int64_t b = finding_get(*(struct finding *const *)second, "count");
    return (a < b) - (a > b);
}

static void add_pile(struct finding *found, const struct pile *pile)
{
    struct piles_found *piles = found->details;
    piles->least = MIN(piles->least, pile->sum.count);
    if (pile->sum.count > piles->largest.sum.count) {
        piles->largest = *pile;
        found->path = pile->sum.path;
        finding_set(found, "count", (int64_t)pile->sum.count);
    }
    rankset_add(found->ranks, pile->state->rank);
}

void piles_find(const struct facts *facts, pile_test *is_wanted, GPtrArray *findings)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < facts->count; i++) {
        g_autoptr(GArray) piles = piles_of(facts->job, &facts->states[i]);
        for (guint p = 0; p < piles->len; p++) {
            const struct pile *pile = &g_array_index(piles, struct pile, p);
            if (!is_wanted(facts, pile))
                continue;
            gint64 *key = key_new(facts->job, &pile->sum);
            struct finding *found = g_hash_table_lookup(lines, key);
            if (!found) {
                found = rule_found(findings, FINDING_PROVEN);
                found->details = g_memdup2(&(struct piles_found){.least = UINT64_MAX},
                                           sizeof(struct piles_found));
            }
            g_hash_table_insert(lines, key, found);
            add_pile(found, pile);
        }
    }
    g_ptr_array_sort(findings, by_count);
}

bool pile_is_final(const struct facts *facts, const struct pile *pile)
{
    const struct rank_state *state = pile->state;
    return state->record->header.flags & RECORD_FINALIZED ||
           (state->call &&
            g_str_equal(words_callee(facts->job, state->call->path), "MPI_Finalize"));
}

/* ---- Piles that a job fails of ---- */

/* NULL if no rank failed or vanished. */
static const struct rank_state *first_lost(const struct facts *facts)
{
    return facts->failures->len   ? failures_first(facts)
           : facts->vanished->len ? facts->vanished->pdata[0]
                                  : NULL;
}

/* Whether a call of that function takes from what a pile of that kind has used up. */
static bool needs_kind(const profile *job, profile_path_id path, uint32_t kind)
{
    const char *name = words_callee(job, path);
    enum record_call_class class = path_call_class(job, path);
    if (kind == RECORD_HELD_REQUESTS || kind == RECORD_HELD_PERSISTENT)
        return class >= RECORD_CALL_SEND && class <= RECORD_CALL_FILE;
    return kind <= RECORD_HELD_FILES && class == RECORD_CALL_COLLECTIVE &&
           g_regex_match_simple(
               "^MPI_((Comm|Cart|Graph|Dist|Intercomm|Win)_(?!free|fence)|File_open)", name, 0, 0);
}

static bool blames_argument(const char *error)
{
    return strcasestr(error, "invalid") || strcasestr(error, "truncat") ||
           strcasestr(error, "no such") || strcasestr(error, "not exist");
}

static bool failed_in_need(const profile *job, const struct rank_state *state, uint32_t kind)
{
    const struct profile_ending *ending = &state->record->header.ending;
    if (!rank_state_has_failed(state))
        return false;
    if (state->call && needs_kind(job, state->call->path, kind))
        return !blames_argument(ending->text);
    const struct record_misuse *error = misuses_latest(state, RECORD_MISUSE_ERROR_RETURNED);
    return error && needs_kind(job, error->path, kind) && !blames_argument(error->text);
}

/* A set that was complete early in the run, and served since, is not what ran out. */
static bool is_large_and_growing(const struct pile *pile)
{
    return pile->of_kind >= kinds[pile->sum.kind].fatal_count &&
           pile->sum.count >= pile->of_kind / 10 && pile->sum.grown_at >= pile->state->progress / 2;
}

bool pile_has_exhausted_mpi(const struct facts *facts, const struct pile *pile)
{
    const struct rank_state *lost = first_lost(facts);
    return lost && is_large_and_growing(pile) && failed_in_need(facts->job, lost, pile->sum.kind);
}

bool piles_were_refused(const struct facts *facts)
{
    const struct rank_state *lost = first_lost(facts);
    return lost->record->header.ending.kind == RECORD_ENDING_MPI_ERROR ||
           misuses_latest(lost, RECORD_MISUSE_ERROR_RETURNED);
}

static bool holds_many(const struct rank_state *state, uint32_t kind)
{
    struct profile_entries all = profile_rank_entries(state->record, RECORD_HANDLES);
    uint64_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const struct record_handles *held = (const struct record_handles *)all.start + i;
        count += held->kind == kind ? held->count : 0;
    }
    return count >= kinds[kind].fatal_count;
}

bool pile_is_fatal(const struct facts *facts, const struct pile *pile)
{
    const struct rank_state *lost = first_lost(facts);
    if (!lost || !is_large_and_growing(pile))
        return false;
    bool may_fill_memory =
        pile->sum.is_short || pile->sum.count * kinds[pile->sum.kind].most_bytes >=
                                  pile->state->record->header.resident_bytes / 2;
    if (may_fill_memory && failures_is_near_memory_limit(lost) &&
        failures_is_near_memory_limit(pile->state))
        return true;
    if (may_fill_memory && pile->state == lost && resources_ended_at_ulimit(lost->record))
        return true;
    /* Members agree on a communicator's id, so that any of them can have used them up. */
    bool is_shared = pile->sum.kind >= RECORD_HELD_COMMUNICATORS;
    return (is_shared || holds_many(lost, pile->sum.kind)) && pile_has_exhausted_mpi(facts, pile);
}

/* ---- Words ---- */

char *piles_describe_count(const struct finding *found)
{
    const struct piles_found *piles = found->details;
    const struct record_handles *sum = &piles->largest.sum;
    g_autofree char *count = words_count(sum->count, kinds[sum->kind].noun);
    return g_strconcat(sum->is_short               ? "more than "
                       : piles->least < sum->count ? "up to "
                                                   : "",
                       count, NULL);
}

static uint64_t peak_bytes(const struct rank_state *state)
{
    struct profile_entries all = profile_rank_entries(state->record, RECORD_HANDLES);
    uint64_t peak = state->record->header.resident_bytes;
    for (size_t i = 0; i < all.count; i++) {
        const struct record_handles *held = (const struct record_handles *)all.start + i;
        if (held->kind == RECORD_HELD_MEMORY)
            peak = MAX(peak, held->count);
    }
    return peak;
}

char *piles_describe_memory(const struct facts *facts, const struct finding *found)
{
    const struct pile *pile = &((const struct piles_found *)found->details)->largest;
    uint64_t own = peak_bytes(pile->state), peers = 0;
    /* Fewer cannot be why it is larger. */
    if (pile->sum.count * kinds[pile->sum.kind].most_bytes < RECORDER_BYTES)
        return g_strdup("");
    for (size_t i = 0; i < facts->count; i++)
        if (!rankset_contains(found->ranks, facts->states[i].rank))
            peers = MAX(peers, peak_bytes(&facts->states[i]));
    if (!peers || own < peers + RECORDER_BYTES + RECORDER_BYTES_EACH * pile->sum.count)
        return g_strdup("");
    g_autofree char *amount = words_amount(RECORD_UNIT_BYTES, (int64_t)MIN(own, INT64_MAX));
    g_autofree char *usual = words_amount(RECORD_UNIT_BYTES, (int64_t)MIN(peers, INT64_MAX));
    return g_strdup_printf(", and %s memory grew with them to %s, against at most %s on the others",
                           words_verb(found->ranks, "its", "their"), amount, usual);
}
