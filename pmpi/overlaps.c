#include "pmpi/overlaps.h"

#include "pmpi/amounts.h"
#include "pmpi/misuses.h"

/* Work beyond a few comparisons of bounds is paid from a credit, in units of one such comparison.
 * It starts at some milliseconds' worth, and each receive adds a small part of what it costs MPI.
 * So the first rounds of an exchange are checked in full, and later ones from time to time. */
enum {
    FREE_COMPARISONS = 8,
    FULL_CREDIT = 1 << 24,
    LEAST_CREDIT = 1 << 20, /* to resume with, or no long check would ever be finished */
    COST_OF_VISIT = 16,
    COST_OF_PIECE = 64,
    COST_OF_LAYOUT = 4096,
};

HOT struct areas areas = {.credit = FULL_CREDIT};

/* ---- The memory of a receive ---- */

static bool can_spend(void)
{
    static bool is_saving;
    areas.credit = MINIMUM(areas.credit, FULL_CREDIT);
    is_saving = areas.credit < (is_saving ? LEAST_CREDIT : 1);
    return !is_saving;
}

/* The type may be freed while the receive is pending, so its layout is taken now. */
__attribute__((noinline, cold)) static void ask_layout(struct datatype *type, MPI_Datatype handle)
{
    if (!can_spend())
        return;
    type->has_asked_layout = true;
    type->layout = layout_get(handle);
    areas.credit -= COST_OF_LAYOUT;
    areas.credit -= type->layout ? COST_OF_PIECE * (int64_t)type->layout->piece_count : 0;
}

/* The type may be freed while the receive is pending, so its layout is taken now. */
void area_spread(struct area *area, const struct receive_buffer *into)
{
    struct datatype *type = into->type;
    const int64_t count = into->count;
    /* Another thread may even have freed it during the call. */
    if (LOAD(type->key) != HANDLE_KEY((MPI_Datatype)into->handle) || type->span <= 0)
        return;
    if (type->has_gaps || (count > 1 && type->extent != type->span)) {
        if (UNLIKELY(!type->has_asked_layout))
            ask_layout(type, (MPI_Datatype)into->handle);
        if (!type->layout)
            return;
        area->layout = type->layout;
        area->layout->references++;
    }
    area->count = count;
    uintptr_t first = area->address + (uintptr_t)type->lowest;
    uintptr_t last = first + (uintptr_t)(count - 1) * (uintptr_t)type->extent;
    area->start = MINIMUM(first, last);
    area->end = (first > last ? first : last) + (uintptr_t)type->span;
}

/* ---- Whether two have a byte in common ---- */

struct search {
    int64_t low, high;
    const struct area *other; /* that must have some of what is found too; may be NULL */
};

struct repeats {
    int64_t first, end;
};

/* Which of `count` copies of [start, end), `stride` apart, reach into the searched range. */
static struct repeats repeats_within(const struct search *search, int64_t start, int64_t end,
                                     int64_t stride, int64_t count)
{
    int64_t before = search->low - end, until = search->high - start;
    if (stride == 0)
        return (struct repeats){0, count > 0 && before < 0 && until > 0};
    if (stride < 0) {
        before = start - search->high;
        until = end - search->low;
        stride = -stride;
    }
    return (struct repeats){before < 0 ? 0 : before / stride + 1,
                            until <= 0 ? 0 : MINIMUM(count, (until - 1) / stride + 1)};
}

static bool area_has(const struct area *area, struct search search);

static bool run_has(int64_t start, int64_t end, const struct search *search)
{
    struct search common = {start > search->low ? start : search->low, MINIMUM(end, search->high),
                            NULL};
    return common.low < common.high && (!search->other || area_has(search->other, common));
}

/* False also when the credit runs out. */
static bool items_have(const struct layout *layout, int64_t address, int64_t count,
                       const struct search *search)
{
    areas.credit -= COST_OF_VISIT;
    if (!layout->piece_count)
        return run_has(address, address + count * layout->size, search);
    int64_t lowest = address + layout->lowest;
    struct repeats items =
        repeats_within(search, lowest, lowest + layout->span, layout->extent, count);
    for (int64_t i = items.first; i < items.end && areas.credit > 0; i++) {
        for (size_t p = 0; p < layout->piece_count; p++) {
            const struct piece *piece = &layout->pieces[p];
            const struct reach block = layout_reach(piece->item, piece->length);
            const int64_t first = address + i * layout->extent + piece->offset;
            struct repeats blocks = repeats_within(search, first + block.start, first + block.end,
                                                   piece->stride, piece->blocks);
            areas.credit -= COST_OF_VISIT;
            for (int64_t b = blocks.first; b < blocks.end && areas.credit > 0; b++)
                if (items_have(piece->item, first + b * piece->stride, piece->length, search))
                    return true;
        }
    }
    return false;
}

static bool area_has(const struct area *area, struct search search)
{
    return area->layout ? items_have(area->layout, (int64_t)area->address, area->count, &search)
                        : run_has((int64_t)area->start, (int64_t)area->end, &search);
}

__attribute__((noinline)) static bool note_if_shared(const struct area *area,
                                                     const struct area *pending)
{
    if ((area->layout || pending->layout) && !can_spend())
        return false;
    if (!area_has(area, (struct search){(int64_t)pending->start, (int64_t)pending->end, pending}))
        return false;
    bool is_same = area->start == pending->start && area->end == pending->end && !area->layout &&
                   !pending->layout;
    misuse_note(RECORD_MISUSE_OVERLAP, area->path, pending->path,
                (int64_t[RECORD_MISUSE_VALUES]){is_same});
    return true;
}

void area_compare_with_pending(const struct area *area)
{
    uint32_t count = MINIMUM(areas.pending, FREE_COMPARISONS);
    if (areas.pending > FREE_COMPARISONS && can_spend())
        areas.credit -= count = areas.pending;
    for (const struct area *other = areas.newest; count--; other = other->older)
        if (UNLIKELY((area->start < other->end) & (other->start < area->end)) &&
            note_if_shared(area, other))
            return;
}

void overlaps_check_blocking(const struct call *call)
{
    struct area area = {0};
    area_set(&area, call);
    if (area.start < area.end)
        area_check(&area);
    area_clear(&area);
}
