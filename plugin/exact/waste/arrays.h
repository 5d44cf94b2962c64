/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells which array an address lies in: a global, the heap blocks of one call path, or a stack. */
#ifndef ODDRANK_EXACT_WASTE_ARRAYS_H
#define ODDRANK_EXACT_WASTE_ARRAYS_H

#include "plugin/exact/waste/shadow.h"

/* Looks it up, and notes it in the shadow. */
array_id arrays_find(Addr address);

static inline array_id array_at(Addr address)
{
    const struct chunk *chunk = shadow_chunk(address);
    array_id known = LIKELY(chunk) ? chunk->arrays[address / ARRAY_GRAIN % CHUNK_GRAINS] : 0;
    return LIKELY(known) ? known : arrays_find(address);
}

/* Fills in the part's `memory` and `place`. */
void arrays_describe(array_id array, struct record_waste_part *part);

#endif
