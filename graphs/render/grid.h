/* A matrix of any size as text, with runs of rows and columns summed so that it fits the page. */
#ifndef ODDRANK_RENDER_GRID_H
#define ODDRANK_RENDER_GRID_H

#include "graphs/render/sections.h"

enum { GRID_SIZE = 8 };

struct grid {
    int64_t size;
    int64_t step; /* rows or columns in a cell */
    int64_t cells[GRID_SIZE][GRID_SIZE];
};

struct grid grid_for(const page *out, int64_t size);
void grid_add(struct grid *grid, int64_t row, int64_t column, int64_t value);
void grid_write(page *out, const struct grid *grid, const char *corner, enum record_unit unit);

#endif
