/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembers, for each byte and each kind of waste, the site of the access that awaits a verdict.
 *
 * Eight bytes share a cell of 32 bits. It is 0, or a claim: a site and the mask of its bytes. Where
 * several sites have bytes in one word, the cell leads to a list of claims. */
#ifndef ODDRANK_EXACT_WASTE_SHADOW_H
#define ODDRANK_EXACT_WASTE_SHADOW_H

#include "plugin/exact/waste/sites.h"

enum { WORD = 8, CHUNK_BITS = 16, CHUNK_WORDS = (1 << CHUNK_BITS) / WORD, ADDRESS_BITS = 40 };

enum { ARRAY_GRAIN = 4, CHUNK_GRAINS = (1 << CHUNK_BITS) / ARRAY_GRAIN };

#define CELL_IS_LIST 0x80000000U

/* Pages of kinds that are not analysed stay untouched. */
struct chunk {
    uint32_t cells[WASTE_KINDS][CHUNK_WORDS];
    uint64_t loaded_values[CHUNK_WORDS];
    array_id arrays[CHUNK_GRAINS]; /* 0 until it is looked up */
};

extern struct chunk **chunks;

void shadow_start(void);
struct chunk *shadow_add_chunk(Addr address);

/* NULL if nothing there was ever claimed. Valgrind hands out no address past ADDRESS_BITS. */
static inline struct chunk *shadow_chunk(Addr address)
{
    return address >> ADDRESS_BITS ? NULL : chunks[address >> CHUNK_BITS];
}

static inline size_t shadow_index(Addr address)
{
    return address / WORD % CHUNK_WORDS;
}

static inline uint32_t claim_of(site_id site, uint8_t mask)
{
    return site << 8 | mask;
}

/* Gives the bytes of `mask` to `site`, or to none if that is 0. Fills `taken` with the claims that
 * they were part of, and returns their number. */
size_t shadow_exchange(uint32_t *cell, site_id site, uint8_t mask, uint32_t taken[WORD]);

#endif
