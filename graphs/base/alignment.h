/* Pairs the items of two lists without changing their order: the call sites of two builds. */
#ifndef ODDRANK_BASE_ALIGNMENT_H
#define ODDRANK_BASE_ALIGNMENT_H

#include <glib.h>

/* Lists that give more pairs than this are aligned in pieces, which may miss the best. */
enum { ALIGNMENT_MOST_PAIRS = 1 << 22 };

/* Calls `pair` for each pair of the common subsequence with the highest sum of scores. Items that
 * score 0 are never paired. */
void alignment_find(const GPtrArray *first, const GPtrArray *second,
                    double (*score)(const void *first, const void *second),
                    void (*pair)(void *first, void *second));

#endif
