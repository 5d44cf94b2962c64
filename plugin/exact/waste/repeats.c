/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/waste/repeats.h"

size_t spans_add(struct spans *spans, struct span added, struct span repeats[SPAN_LIMIT])
{
    struct span joined = added;
    size_t kept = 0, count = 0;
    for (size_t i = 0; i < spans->count; i++) {
        const struct span old = spans->all[i];
        const struct span common = {VG_MAX(old.start, added.start), VG_MIN(old.end, added.end)};
        if (common.start < common.end)
            repeats[count++] = common;
        if (common.start <= common.end)
            joined = (struct span){VG_MIN(old.start, joined.start), VG_MAX(old.end, joined.end)};
        else
            spans->all[kept++] = old;
    }
    if (kept == SPAN_LIMIT)
        VG_(memmove)(spans->all, spans->all + 1, --kept * sizeof *spans->all);
    spans->all[kept] = joined;
    spans->count = kept + 1;
    return count;
}
