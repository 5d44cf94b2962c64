#include "graphs/analysis/diagnosis/failures.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/phrases.h"

/* A heartbeat may be this late on a busy host. */
#define LATE_HEARTBEAT_NS (SECOND_NS / 2)
#define NEAR_MEMORY_LIMIT 0.9

static int compare_last_signs(const void *first, const void *second)
{
    const struct standing *a = *(const struct standing *const *)first;
    const struct standing *b = *(const struct standing *const *)second;
    return (a->seen_unix_ns > b->seen_unix_ns) - (a->seen_unix_ns < b->seen_unix_ns);
}

static uint64_t failed_at(const struct standing *standing)
{
    return standing->record->header.start_unix_ns + standing->record->header.ending.when;
}

static int compare_failures(const void *first, const void *second)
{
    const struct standing *a = *(const struct standing *const *)first;
    const struct standing *b = *(const struct standing *const *)second;
    return (failed_at(a) > failed_at(b)) - (failed_at(a) < failed_at(b));
}

static GPtrArray *select_fates(const struct inquiry *inquiry, enum fate one, enum fate other)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < inquiry->count; i++)
        if (inquiry->standings[i].fate == one || inquiry->standings[i].fate == other)
            g_ptr_array_add(selected, &inquiry->standings[i]);
    return selected;
}

GPtrArray *failures_find(const struct inquiry *inquiry)
{
    GPtrArray *failures = select_fates(inquiry, FATE_CRASHED, FATE_ABORTED);
    g_autoptr(GPtrArray) gave_up = select_fates(inquiry, FATE_GAVE_UP, FATE_GAVE_UP);
    /* When the launcher dies, the library ends every rank. */
    if (!failures->len && 2 * (size_t)gave_up->len <= inquiry->count)
        g_ptr_array_extend(failures, gave_up, NULL, NULL);
    g_ptr_array_sort(failures, compare_failures);
    return failures;
}

static bool have_failed_alike(const struct standing *a, const struct standing *b)
{
    const struct record_ending *one = &a->record->header.ending;
    const struct record_ending *other = &b->record->header.ending;
    return one->kind == other->kind && one->code == other->code && one->path == other->path;
}

static void conclude_for_many(struct inquiry *inquiry, const GPtrArray *failures)
{
    const struct standing *first = failures->pdata[0];
    g_autoptr(rankset) alike = rankset_new();
    bool spans_hosts = false;
    for (size_t i = 0; i < inquiry->count; i++) {
        const struct standing *standing = &inquiry->standings[i];
        if (have_failed_alike(first, standing))
            rankset_add(alike, standing->rank);
        spans_hosts |= standing_has_failed(standing) &&
                       g_strcmp0(standing->record->header.host, first->record->header.host) != 0;
    }
    g_autofree char *ranks = words_ranks(alike);
    g_autofree char *ending = phrase_ending(inquiry->job, first);
    if (rankset_count(alike) > 1)
        inquiry_conclude(inquiry, "Each of %s %s; rank %" PRId32 " was the first.", ranks, ending,
                         first->rank);
    if (spans_hosts)
        inquiry_note(inquiry, "Ranks on several hosts failed, and their order rests on those "
                              "hosts' clocks.");
}

void failures_accuse(struct inquiry *inquiry, const GPtrArray *failures)
{
    if (failures->len > 1)
        conclude_for_many(inquiry, failures);
    for (guint i = 0; i < MIN(failures->len, SUSPECT_LIMIT); i++) {
        const struct standing *failed = failures->pdata[i];
        /* The others' fatal errors say only that the first rank is gone. */
        if (i > 0 && failed->record->header.ending.kind == RECORD_ENDING_MPI_ERROR &&
            !have_failed_alike(failures->pdata[0], failed))
            continue;
        g_autofree char *ending = phrase_ending(inquiry->job, failed);
        profile_path_id path = failed->record->header.ending.path;
        inquiry_accuse(inquiry, failed->rank, path ? path : standing_place(failed).path,
                       "Rank %" PRId32 " %s.", failed->rank, ending);
    }
}

static bool is_near_memory_limit(const struct record_header *header)
{
    return header->memory_limit_bytes && (double)header->memory_used_bytes >=
                                             NEAR_MEMORY_LIMIT * (double)header->memory_limit_bytes;
}

static void accuse_vanished(struct inquiry *inquiry, const struct standing *gone, const char *when)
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
    inquiry_accuse(inquiry, gone->rank, standing_place(gone).path,
                   "Rank %" PRId32 " vanished%s. %s.", gone->rank, when, cause);
}

static void conclude_for_host(struct inquiry *inquiry, const GPtrArray *vanished)
{
    const struct standing *first = vanished->pdata[0];
    const char *host = first->record->header.host;
    g_autoptr(rankset) ranks = rankset_new();
    for (size_t i = 0; i < inquiry->count; i++)
        if (g_str_equal(inquiry->standings[i].record->header.host, host))
            rankset_add(ranks, inquiry->standings[i].rank);
    for (guint i = 0; i < vanished->len; i++)
        if (!rankset_contains(ranks, ((const struct standing *)vanished->pdata[i])->rank))
            return;
    g_autofree char *named = words_ranks(ranks);
    if (vanished->len > 1 && vanished->len == rankset_count(ranks) &&
        !is_near_memory_limit(&first->record->header))
        inquiry_conclude(inquiry,
                         "Host %s went silent, and with it %s; it has probably failed or "
                         "lost its network.",
                         host, named);
}

static const struct standing *largest_at_limit(const GPtrArray *gone)
{
    const struct standing *largest = NULL;
    for (guint i = 0; i < gone->len; i++) {
        const struct standing *standing = gone->pdata[i];
        const struct record_header *header = &standing->record->header;
        if (is_near_memory_limit(header) &&
            (!largest || header->resident_bytes > largest->record->header.resident_bytes))
            largest = standing;
    }
    return largest;
}

bool failures_accuse_vanished(struct inquiry *inquiry)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < inquiry->count; i++)
        g_ptr_array_add(all, &inquiry->standings[i]);
    g_ptr_array_sort(all, compare_last_signs);
    uint64_t others_seen = ((const struct standing *)all->pdata[all->len / 2])->seen_unix_ns;

    g_autoptr(GPtrArray) gone = select_fates(inquiry, FATE_GONE, FATE_GONE);
    g_autoptr(GPtrArray) early = g_ptr_array_new();
    g_ptr_array_sort(gone, compare_last_signs);
    for (guint i = 0; i < gone->len; i++) {
        const struct standing *standing = gone->pdata[i];
        uint64_t interval_ns = standing->record->header.heartbeat_interval_ms * UINT64_C(1000000);
        if (standing->seen_unix_ns + interval_ns + LATE_HEARTBEAT_NS < others_seen)
            g_ptr_array_add(early, gone->pdata[i]);
    }
    if (early->len)
        conclude_for_host(inquiry, early);
    for (guint i = 0; i < MIN(early->len, SUSPECT_LIMIT); i++)
        accuse_vanished(inquiry, early->pdata[i], " while the others still ran");
    /* A launcher or a control group may kill all ranks in the same instant. */
    const struct standing *largest = early->len ? NULL : largest_at_limit(gone);
    if (largest)
        accuse_vanished(inquiry, largest, ", and was the largest of those that did");
    return early->len || largest;
}
