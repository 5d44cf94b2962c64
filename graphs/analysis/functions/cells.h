/* The cells that the tables of a function profile share. */
#ifndef ODDRANK_FUNCTIONS_CELLS_H
#define ODDRANK_FUNCTIONS_CELLS_H

#include "graphs/analysis/functions/table.h"
#include "graphs/render/page.h"

/* These texts belong to the page. */
const char *cell_name(page *out, const struct function_row *row);
const char *cell_count(page *out, uint64_t count);
const char *cell_size(page *out, uint64_t bytes); /* "256 KiB", as memories are measured */
const char *cell_share(page *out, uint64_t part, uint64_t whole);

/* "write (3), read (1)", of at most `limit` system calls or libraries. */
const char *cell_needs(page *out, function_counts *counts, size_t limit);

/* " on 4 ranks, own code only", or nothing. */
const char *cell_scope(page *out, const function_table *table);

/* Where a bucket starts, in bytes. */
uint64_t cell_stride_start(size_t bucket);
uint64_t cell_reuse_start(const function_table *table, size_t bucket);

/* A number in a struct function_usage. */
struct figure {
    const char *key; /* in JSON; may be NULL */
    const char *title;
    size_t offset;
    const char *(*word)(page *out, uint64_t value);
    enum { OF_NOTHING, OF_RUN, OF_INSTRUCTIONS, OF_CODE } whole;
};

extern const struct figure usage_figures[]; /* ends in one with no title */

static inline uint64_t figure_value(const struct figure *figure, const struct function_usage *usage)
{
    return G_STRUCT_MEMBER(const uint64_t, usage, figure->offset);
}

#endif
