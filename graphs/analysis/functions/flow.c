#include "graphs/analysis/functions/flow.h"

struct change {
    uint64_t address;
    uint64_t count; /* from there on; at first only the difference */
};

static int by_address(const void *a, const void *b)
{
    const struct change *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static GArray *sum_up(const struct function_row *row, enum record_fact_kind kind)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    for (guint i = 0; i < row->code->len; i++) {
        const struct record_fact *fact = row->code->pdata[i];
        uint64_t count = kind == RECORD_FACT_ARC ? fact->count : 1;
        const struct change ends[] = {{fact->start, count}, {fact->end, -count}};
        if (fact->kind == kind)
            g_array_append_vals(changes, ends, 2);
    }
    g_array_sort(changes, by_address);
    for (guint i = 1; i < changes->len; i++)
        g_array_index(changes, struct change, i).count +=
            g_array_index(changes, struct change, i - 1).count;
    return changes;
}

GArray *flow_counts(const struct function_row *row)
{
    return sum_up(row, RECORD_FACT_ARC);
}

uint64_t flow_count(const GArray *counts, uint64_t address)
{
    guint low = 0;
    for (guint high = counts->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(counts, struct change, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(counts, struct change, low - 1).count : 0;
}

GArray *flow_steps(const struct function_row *row, const machine_code *code)
{
    g_autoptr(GArray) counts = flow_counts(row), parts = sum_up(row, RECORD_FACT_CODE);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct counted_step));
    struct counted_step each = {.step.kind = STEP_STOP};
    bool is_reached = false;
    for (guint i = 0; i + 1 < parts->len; i++) {
        const struct change *part = &g_array_index(parts, struct change, i);
        for (uint64_t at = MAX(part->address, each.step.next);
             part->count && at < part[1].address && machine_code_decode(code, at, &each.step, NULL);
             at = each.step.next) {
            each.count = flow_count(counts, at);
            if (each.step.kind == STEP_PADDING && !each.count && !is_reached)
                continue;
            is_reached = step_falls_through(&each.step);
            g_array_append_val(steps, each);
        }
    }
    return steps;
}
