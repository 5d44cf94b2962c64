#include "graphs/analysis/diagnosis/failures.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/phrases.h"

/* A heartbeat may be this late on a busy host. */
#define LATE_HEARTBEAT_NS (SECOND_NS / 2)
#define NEAR_MEMORY_LIMIT 0.9

static int compare_last_signs(const void *first, const void *second)
{
    const struct rank_state *a = *(const struct rank_state *const *)first;
    const struct rank_state *b = *(const struct rank_state *const *)second;
    return (a->seen_unix_ns > b->seen_unix_ns) - (a->seen_unix_ns < b->seen_unix_ns);
}

static uint64_t failed_at(const struct rank_state *state)
{
    return state->record->header.start_unix_ns + state->record->header.ending.when;
}

static int compare_failures(const void *first, const void *second)
{
    const struct rank_state *a = *(const struct rank_state *const *)first;
    const struct rank_state *b = *(const struct rank_state *const *)second;
    return (failed_at(a) > failed_at(b)) - (failed_at(a) < failed_at(b));
}

static GPtrArray *select_fates(const struct facts *facts, enum fate one, enum fate other)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].fate == one || facts->states[i].fate == other)
            g_ptr_array_add(selected, &facts->states[i]);
    return selected;
}

GPtrArray *failures_find(const struct facts *facts)
{
    GPtrArray *failures = select_fates(facts, FATE_CRASHED, FATE_ABORTED);
    g_autoptr(GPtrArray) gave_up = select_fates(facts, FATE_GAVE_UP, FATE_GAVE_UP);
    /* When the launcher dies, the library ends every rank. */
    if (!failures->len && 2 * (size_t)gave_up->len <= facts->count)
        g_ptr_array_extend(failures, gave_up, NULL, NULL);
    g_ptr_array_sort(failures, compare_failures);
    return failures;
}

static bool have_failed_alike(const struct rank_state *a, const struct rank_state *b)
{
    const struct record_ending *one = &a->record->header.ending;
    const struct record_ending *other = &b->record->header.ending;
    return one->kind == other->kind && one->code == other->code && one->path == other->path;
}

static void conclude_for_many(struct facts *facts, const GPtrArray *failures)
{
    const struct rank_state *first = failures->pdata[0];
    g_autoptr(rankset) alike = rankset_new();
    bool spans_hosts = false;
    for (size_t i = 0; i < facts->count; i++) {
        const struct rank_state *state = &facts->states[i];
        if (have_failed_alike(first, state))
            rankset_add(alike, state->rank);
        spans_hosts |= rank_state_has_failed(state) &&
                       g_strcmp0(state->record->header.host, first->record->header.host) != 0;
    }
    g_autofree char *ranks = words_ranks(alike);
    g_autofree char *ending = phrase_ending(facts->job, first);
    if (rankset_count(alike) > 1)
        facts_conclude(facts, "Each of %s %s; rank %" PRId32 " was the first.", ranks, ending,
                       first->rank);
    if (spans_hosts)
        facts_note(facts, "Ranks on several hosts failed, and their order rests on those "
                          "hosts' clocks.");
}

void failures_accuse(struct facts *facts, const GPtrArray *failures)
{
    if (failures->len > 1)
        conclude_for_many(facts, failures);
    for (guint i = 0; i < MIN(failures->len, SUSPECT_LIMIT); i++) {
        const struct rank_state *failed = failures->pdata[i];
        /* The others' fatal errors say only that the first rank is gone. */
        if (i > 0 && failed->record->header.ending.kind == RECORD_ENDING_MPI_ERROR &&
            !have_failed_alike(failures->pdata[0], failed))
            continue;
        g_autofree char *ending = phrase_ending(facts->job, failed);
        profile_path_id path = failed->record->header.ending.path;
        facts_accuse(facts, failed->rank, path ? path : rank_state_place(failed).path,
                     "Rank %" PRId32 " %s.", failed->rank, ending);
    }
}

static bool is_near_memory_limit(const struct record_header *header)
{
    return header->memory_limit_bytes && (double)header->memory_used_bytes >=
                                             NEAR_MEMORY_LIMIT * (double)header->memory_limit_bytes;
}

static void accuse_vanished(struct facts *facts, const struct rank_state *gone, const char *when)
{
    const struct record_header *header = &gone->record->header;
    g_autofree char *resident = g_format_size(header->resident_bytes);
    g_autofree char *used = g_format_size(header->memory_used_bytes);
    g_autofree char *limit = g_format_size(header->memory_limit_bytes);
    g_autofree char *cause =
        is_near_memory_limit(header)
            ? g_strdup_printf("It was probably killed for want of memory: it held %s, and %s of a "
                              "limit of %s were in use",
                              resident, used, limit)
            : g_strdup("It was probably sent SIGKILL");
    facts_accuse(facts, gone->rank, rank_state_place(gone).path, "Rank %" PRId32 " vanished%s. %s.",
                 gone->rank, when, cause);
}

static void conclude_for_host(struct facts *facts, const GPtrArray *vanished)
{
    const struct rank_state *first = vanished->pdata[0];
    const char *host = first->record->header.host;
    g_autoptr(rankset) ranks = rankset_new();
    for (size_t i = 0; i < facts->count; i++)
        if (g_str_equal(facts->states[i].record->header.host, host))
            rankset_add(ranks, facts->states[i].rank);
    for (guint i = 0; i < vanished->len; i++)
        if (!rankset_contains(ranks, ((const struct rank_state *)vanished->pdata[i])->rank))
            return;
    g_autofree char *named = words_ranks(ranks);
    if (vanished->len > 1 && vanished->len == rankset_count(ranks) &&
        !is_near_memory_limit(&first->record->header))
        facts_conclude(facts,
                       "Host %s went silent, and with it %s; it has probably failed or "
                       "lost its network.",
                       host, named);
}

static const struct rank_state *largest_at_limit(const GPtrArray *gone)
{
    const struct rank_state *largest = NULL;
    for (guint i = 0; i < gone->len; i++) {
        const struct rank_state *state = gone->pdata[i];
        const struct record_header *header = &state->record->header;
        if (is_near_memory_limit(header) &&
            (!largest || header->resident_bytes > largest->record->header.resident_bytes))
            largest = state;
    }
    return largest;
}

bool failures_accuse_vanished(struct facts *facts)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < facts->count; i++)
        g_ptr_array_add(all, &facts->states[i]);
    g_ptr_array_sort(all, compare_last_signs);
    uint64_t others_seen = ((const struct rank_state *)all->pdata[all->len / 2])->seen_unix_ns;

    g_autoptr(GPtrArray) gone = select_fates(facts, FATE_GONE, FATE_GONE);
    g_autoptr(GPtrArray) early = g_ptr_array_new();
    g_ptr_array_sort(gone, compare_last_signs);
    for (guint i = 0; i < gone->len; i++) {
        const struct rank_state *state = gone->pdata[i];
        uint64_t interval_ns = state->record->header.heartbeat_interval_ms * UINT64_C(1000000);
        if (state->seen_unix_ns + interval_ns + LATE_HEARTBEAT_NS < others_seen)
            g_ptr_array_add(early, gone->pdata[i]);
    }
    if (early->len)
        conclude_for_host(facts, early);
    for (guint i = 0; i < MIN(early->len, SUSPECT_LIMIT); i++)
        accuse_vanished(facts, early->pdata[i], " while the others still ran");
    /* A launcher or a control group may kill all ranks in the same instant. */
    const struct rank_state *largest = early->len ? NULL : largest_at_limit(gone);
    if (largest)
        accuse_vanished(facts, largest, ", and was the largest of those that did");
    return early->len || largest;
}
