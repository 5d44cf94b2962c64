/* What the views of a function profile say alike. */
#ifndef ODDRANK_FUNCTIONS_WORDING_H
#define ODDRANK_FUNCTIONS_WORDING_H

#include "graphs/analysis/functions/table.h"
#include "graphs/render/page.h"

/* These texts belong to the page. */
const char *wording_name(page *out, const struct function_row *row);
const char *wording_count(page *out, uint64_t count);
const char *wording_size(page *out, uint64_t bytes); /* "256 KiB", as memories are measured */
const char *wording_share(page *out, uint64_t part, uint64_t whole);

/* "write (3), read (1)", of at most `limit` system calls or libraries. */
const char *wording_needs(page *out, function_counts *counts, size_t limit);

/* " on 4 ranks, own code only", or nothing. */
const char *wording_scope(page *out, const function_table *table);

const char *wording_memory(enum record_memory memory);

/* Where a bucket starts, in bytes. */
uint64_t wording_stride_start(size_t bucket);
uint64_t wording_reuse_start(const function_table *table, size_t bucket);

int wording_name_order(const void *a, const void *b);

/* Appends users' text to a quoted label of a DOT file. */
void wording_append_label(GString *dot, const char *text);

#endif
