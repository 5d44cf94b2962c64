/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells which bytes one call has loaded, or stored, already. The C library covers a length with
 * vectors that overlap, and to its caller that is one access to each byte. */
#ifndef ODDRANK_EXACT_WASTE_REPEATS_H
#define ODDRANK_EXACT_WASTE_REPEATS_H

#include "plugin/exact/core.h"

/* A large copy works on its two ends and on four pages at once. */
enum { SPAN_LIMIT = 8 };

struct span {
    Addr start;
    Addr end;
};

/* No two touch. The one that has not grown for longest comes first, and is the first to go. */
struct spans {
    size_t count;
    struct span all[SPAN_LIMIT];
};

/* Fills `repeats` with the parts of `added` that were there before, and returns their number. */
size_t spans_add(struct spans *spans, struct span added, struct span repeats[SPAN_LIMIT]);

#endif
