/* How wide a picture draws its edges. */
#ifndef ODDRANK_RENDER_WIDTHS_H
#define ODDRANK_RENDER_WIDTHS_H

#include <stddef.h>
#include <stdint.h>

/* In hundredths of a point, as far as an SVG tells widths apart. */
enum { THINNEST_LINE = 80 };

/* A width for each of `sizes`, for g_free(). Size 0 gets the thinnest line, and a larger size
 * always a wider one, unless there are hundreds. */
int *widths_find(const uint64_t *sizes, size_t count);

#endif
