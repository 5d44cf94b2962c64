#include "plugin/watch/sharing/parts.h"

/* Stores further from the line than this are taken to go to other data. */
enum { FURTHEST = 1024 };

struct part part_near(const struct lookahead *look, uintptr_t line)
{
    struct part part = {0};
    unsigned at_start = 0, at_end = 0;
    for (const struct access *access = look->accesses; access < look->accesses + look->count;
         access++) {
        intptr_t start = (intptr_t)(access->address - line);
        if (!(access->flags & ACCESS_STORES) || access->flags & ACCESS_IS_PLUMBING ||
            start < -FURTHEST || start >= LINE_SIZE + FURTHEST)
            continue;
        intptr_t end = start + access->size;
        if (!at_start || start < part.start) {
            part.start = (int16_t)start;
            part.code = (uint32_t)access->instruction;
            at_start = 0;
        }
        if (!at_end || end > part.end) {
            part.end = (int16_t)end;
            at_end = 0;
        }
        at_start += start == part.start;
        at_end += end == part.end;
    }
    part.is_whole = at_start > 1 && at_end > 1;
    return part;
}

struct record_layout parts_compare(const struct touch *store, const struct touch *access)
{
    const struct part *a = &store->part, *b = &access->part;
    int in_line = (int)(store->address % LINE_SIZE);
    int width = MINIMUM(a->end - a->start, b->end - b->start);
    int distance = a->start < b->start ? b->start - a->start : a->start - b->start;
    bool are_alike = a->is_whole && b->is_whole && a->code == b->code &&
                     a->end - a->start == b->end - b->start && distance >= width;
    return (struct record_layout){.is_known = true,
                                  .in_line = (uint8_t)in_line,
                                  .in_part = (uint16_t)(are_alike ? in_line - a->start : 0),
                                  .width = (uint16_t)width,
                                  .stride = (uint16_t)(are_alike ? distance : 0)};
}
