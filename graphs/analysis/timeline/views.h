/* The course of a run as text, as JSON and for the page. `result` is a struct course. */
#ifndef ODDRANK_TIMELINE_VIEWS_H
#define ODDRANK_TIMELINE_VIEWS_H

#include "graphs/analysis/timeline/heavy_paths.h"

void course_write_text(page *out, const report *found, const void *result);
void course_add_json(json_t *whole, const report *found, const void *result);
void course_add_page_data(const struct page_data *data, const report *found, const void *result);

/* What the last two have in common: the edges, the step, and the paths of all shown ranks. */
json_t *course_json(const struct course *course, heavy_paths *heavy);

#endif
