/* Stores an array as the 32-bit words in which it differs from a like one. This is for memory and
 * scratch files: it takes a little more room than difference.h, and a fraction of its time.
 * All sizes are in bytes and multiples of 8, and so are all addresses. */
#ifndef ODDRANK_BASE_PATCH_H
#define ODDRANK_BASE_PATCH_H

#include <stddef.h>

/* The most that the patch of an array can take. */
size_t patch_bound(size_t size);

/* `like` has at least `size` bytes. Returns the patch's size. */
size_t patch_make(void *patch, const void *array, const void *like, size_t size);
void patch_apply(const void *patch, void *array, const void *like, size_t size);

#endif
