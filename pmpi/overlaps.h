/* Finds receives into memory that a pending receive has. It reads no buffer.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_OVERLAPS_H
#define ODDRANK_PMPI_OVERLAPS_H

#include "pmpi/call.h"
#include "pmpi/layouts.h"

/* The memory of one receive. It must not move while it is pending. */
struct area {
    uintptr_t start, end;       /* equal if it is not followed */
    struct area *older, **link; /* while it is pending, what points to it; else NULL */
    uintptr_t address;
    int64_t count;
    struct layout *layout; /* NULL if it has no gaps */
    record_ref path;
};

/* For the credit that overlaps.c describes. */
enum { AREA_INCOME = 2, AREA_BYTES_PER_INCOME = 256 };

extern struct areas {
    uint32_t pending;
    struct area *newest;
    struct bounds {
        uintptr_t start, end;
    } hull; /* holds all that are pending */
    int64_t credit;
} areas;

/* The less usual parts of area_set() and area_check(). */
void area_spread(struct area *area, const struct receive_buffer *into);
void area_compare_with_pending(const struct area *area);

/* After a call with a source has succeeded. */
static inline void area_set(struct area *area, const struct call *call)
{
    const struct receive_buffer *into = &call->into;
    area->address = into->address;
    area->path = call->site.path;
    areas.credit += AREA_INCOME + (int64_t)(call->receiving.bytes / AREA_BYTES_PER_INCOME);
    if (LIKELY(into->is_dense)) {
        area->start = into->address;
        area->end = into->address + call->receiving.bytes;
    } else if (!call_has(call, ROLE_PARTITIONS)) {
        area_spread(area, into);
    }
}

static inline void area_check(const struct area *area)
{
    if (UNLIKELY((area->start < areas.hull.end) & (area->end > areas.hull.start)))
        area_compare_with_pending(area);
}

/* Compares it with the pending ones, and makes it one of them. */
static inline void area_open(struct area *area)
{
    if (UNLIKELY(area->start >= area->end) || UNLIKELY(area->link))
        return;
    struct area *older = areas.newest;
    if (LIKELY(older)) {
        area_check(area);
        areas.hull.start = MINIMUM(areas.hull.start, area->start);
        areas.hull.end = MAXIMUM(areas.hull.end, area->end);
        older->link = &area->older;
    } else {
        areas.hull = (struct bounds){area->start, area->end};
    }
    area->older = older;
    area->link = &areas.newest;
    areas.newest = area;
    areas.pending++;
}

static inline void area_close(struct area *area)
{
    if (!area->link)
        return;
    *area->link = area->older;
    if (area->older)
        area->older->link = area->link;
    area->link = NULL;
    /* A receive that is always pending would keep the hull of all that there ever were. */
    if (UNLIKELY(--areas.pending == 1))
        areas.hull = (struct bounds){areas.newest->start, areas.newest->end};
}

static inline void area_clear(struct area *area)
{
    area_close(area);
    if (UNLIKELY(area->layout)) {
        layout_release(area->layout);
        area->layout = NULL;
    }
    area->start = area->end = 0;
}

/* After a blocking receive, if any are pending. */
void overlaps_check_blocking(const struct call *call);

#endif
