#include "graphs/analysis/footprint/footprint.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/analysis/usage.h"

#define LEAST_SHARE_OF_RANK 0.001
enum { LEAST_INSTRUCTIONS = 1000, LEAST_BYTES = 4096 };
enum { INSTRUCTIONS, CALLS, DATA_BYTES, HEAP_BYTES, STACK_BYTES };

static struct usage_method method_of(const struct profile_rank *rank)
{
    if (!rank->common->functions.count)
        return (struct usage_method){0};
    const struct record_function *first = rank->common->functions.entries;
    return (struct usage_method){true, first->own_code, first->block_bits, 0};
}

static void add_function(int64_t *values, const struct record_function *entry)
{
    values_add(&values[INSTRUCTIONS], value_bounded(entry->work.instructions));
    values_add(&values[CALLS], value_bounded(entry->work.calls));
    values_add(&values[DATA_BYTES], value_bounded(entry->data_bytes));
    values_add(&values[HEAP_BYTES], value_bounded(entry->work.heap_bytes));
    values[STACK_BYTES] = MAX(values[STACK_BYTES], value_bounded(entry->stack_bytes));
}

/* By name alone, as addresses and the program's own name may have changed. */
static void compare_rank(struct usage_search *search, const profile *const jobs[SIDES],
                         const struct profile_rank *const ranks[SIDES], GHashTable *rebuilt)
{
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    double totals[SIDES] = {0};
    for (enum side side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < ranks[side]->common->functions.count; i++) {
            const struct record_function *entry = &ranks[side]->common->functions.entries[i];
            const struct profile_frame *frame = profile_path_at(jobs[side], entry->name)->frame;
            if (entry->scope != RECORD_SCOPE_ALONE || entry->name == PROFILE_ROOT ||
                (frame->kind == PROFILE_FRAME_UNNAMED && frame->module &&
                 g_hash_table_contains(rebuilt, frame->module)))
                continue;
            struct usage_change *found = g_hash_table_lookup(functions, frame->routine);
            if (!found) {
                found = g_new0(struct usage_change, 1);
                g_hash_table_insert(functions, (char *)frame->routine, found);
            }
            found->frame = frame;
            found->rank = ranks[side]->header.rank;
            add_function(found->values[side], entry);
            totals[side] += (double)entry->work.instructions;
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (void *found; g_hash_table_iter_next(&each, NULL, &found);)
        usage_consider(search, found, LEAST_SHARE_OF_RANK * MIN(totals[GOOD], totals[BAD]));
}

static const struct usage_subject subject = {
    .key = "functions",
    .noun = "function",
    .heading = "functions, without their callees",
    .figures = {{"instructions", "instructions", RECORD_UNIT_COUNT, LEAST_INSTRUCTIONS},
                {"calls", "calls", RECORD_UNIT_COUNT, USAGE_UNTOLD},
                {"data_bytes", "data", RECORD_UNIT_BYTES, LEAST_BYTES},
                {"heap_bytes", "heap", RECORD_UNIT_BYTES, LEAST_BYTES},
                {"stack_bytes", "stack", RECORD_UNIT_BYTES, LEAST_BYTES}},
    .method = method_of,
    .compare_rank = compare_rank,
};

void *functions_compare(const comparison *compared)
{
    return usage_compare(compared, &subject);
}

void functions_conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    usage_conclude(own, compared, result);
    if (!comparison_has_calls(compared) && !usage_was_compared(result) &&
        !usage_was_compared(comparison_result(compared, &footprint_analysis)))
        summary_add(own->summary, "No calls, footprints or functions could be compared.");
}
