#include "graphs/analysis/diagnosis/failures.h"

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/positions.h"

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

uint64_t failures_time(const struct facts *facts, const struct rank_state *state)
{
    const struct record_exception *exception = exception_of_ending(facts->job, state->record);
    if (exception)
        return state->record->header.start_unix_ns + exception->thrown;
    return state->record->header.ending.kind ? failed_at(state) : state->seen_unix_ns;
}

static GPtrArray *select_fates(const struct facts *facts, enum fate one, enum fate other)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].fate == one || facts->states[i].fate == other)
            g_ptr_array_add(selected, (void *)&facts->states[i]);
    return selected;
}

bool failures_are_alike(const struct rank_state *a, const struct rank_state *b)
{
    const struct profile_ending *one = &a->record->header.ending;
    const struct profile_ending *other = &b->record->header.ending;
    bool is_same_place = one->path == other->path || (!(one->path && other->path) &&
                                                      one->fault_address == other->fault_address);
    return a->fate == b->fate && one->kind == other->kind && one->code == other->code &&
           is_same_place && exceptions_are_alike(a->record, b->record);
}

/* The launcher may kill a rank before it has taken its stack. One that has then speaks for it. */
static void prefer_placed(GPtrArray *failures)
{
    const struct rank_state *first = failures->len ? failures->pdata[0] : NULL;
    for (guint i = 1; first && !first->record->header.ending.path && i < failures->len; i++) {
        const struct rank_state *other = failures->pdata[i];
        if (other->record->header.ending.path && failures_are_alike(first, other)) {
            g_ptr_array_insert(failures, 0, g_ptr_array_steal_index(failures, i));
            return;
        }
    }
}

static int compare_times(const void *first, const void *second, void *facts)
{
    uint64_t a = failures_time(facts, *(const struct rank_state *const *)first);
    uint64_t b = failures_time(facts, *(const struct rank_state *const *)second);
    return (a > b) - (a < b);
}

static GPtrArray *select_positions(const struct facts *facts, enum position_kind kind)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; facts->positions && i < facts->count; i++)
        if (facts->positions->of_ranks[i].kind == kind)
            g_ptr_array_add(selected, (void *)&facts->states[i]);
    return selected;
}

/* A rank closes its sockets on its way out, so those that miss it may end before it does. */
static GPtrArray *find_outside_mpi(const struct facts *facts)
{
    const struct positions *positions = facts->positions;
    GPtrArray *failures = select_positions(facts, POSITION_FAILED);
    g_ptr_array_sort_with_data(failures, compare_times, (void *)facts);
    prefer_placed(failures);
    if (positions->first_error && !positions->counts[POSITION_KILLED])
        g_ptr_array_add(failures, (void *)positions->first_error->state);
    return failures;
}

GPtrArray *failures_find(const struct facts *facts)
{
    if (facts->positions)
        return find_outside_mpi(facts);
    GPtrArray *failures = select_fates(facts, FATE_CRASHED, FATE_ABORTED);
    g_autoptr(GPtrArray) gave_up = select_fates(facts, FATE_GAVE_UP, FATE_GAVE_UP);
    /* When the launcher dies, the library ends every rank. */
    if (!failures->len && 2 * (size_t)gave_up->len <= facts->count)
        g_ptr_array_extend(failures, gave_up, NULL, NULL);
    g_ptr_array_sort(failures, compare_failures);
    prefer_placed(failures);
    return failures;
}

bool failures_is_near_memory_limit(const struct rank_state *state)
{
    const struct profile_header *header = &state->record->header;
    return header->memory_limit_bytes && (double)header->memory_used_bytes >=
                                             NEAR_MEMORY_LIMIT * (double)header->memory_limit_bytes;
}

static const struct rank_state *largest_at_limit(const GPtrArray *gone)
{
    const struct rank_state *largest = NULL;
    for (guint i = 0; i < gone->len; i++) {
        const struct rank_state *state = gone->pdata[i];
        const struct profile_header *header = &state->record->header;
        if (failures_is_near_memory_limit(state) &&
            (!largest || header->resident_bytes > largest->record->header.resident_bytes))
            largest = state;
    }
    return largest;
}

GPtrArray *failures_find_vanished(const struct facts *facts, bool *is_early)
{
    g_autoptr(GPtrArray) missed = select_positions(facts, POSITION_KILLED);
    *is_early = missed->len && ((const struct rank_state *)missed->pdata[0])->fate == FATE_GONE;
    if (*is_early)
        return g_steal_pointer(&missed);

    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < facts->count; i++)
        g_ptr_array_add(all, (void *)&facts->states[i]);
    g_ptr_array_sort(all, compare_last_signs);
    uint64_t others_seen = ((const struct rank_state *)all->pdata[all->len / 2])->seen_unix_ns;

    g_autoptr(GPtrArray) gone = select_fates(facts, FATE_GONE, FATE_GONE);
    GPtrArray *vanished = g_ptr_array_new();
    g_ptr_array_sort(gone, compare_last_signs);
    for (guint i = 0; i < gone->len; i++) {
        const struct rank_state *state = gone->pdata[i];
        uint64_t interval_ns = state->record->header.heartbeat_interval_ms * UINT64_C(1000000);
        if (state->seen_unix_ns + interval_ns + LATE_HEARTBEAT_NS < others_seen)
            g_ptr_array_add(vanished, gone->pdata[i]);
    }
    *is_early = vanished->len > 0;
    /* A launcher or a control group may kill all ranks in the same instant. */
    const struct rank_state *largest = *is_early ? NULL : largest_at_limit(gone);
    if (largest)
        g_ptr_array_add(vanished, (void *)largest);
    return vanished;
}
