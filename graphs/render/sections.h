/* What the sections of a report's or a comparison's text have in common. */
#ifndef ODDRANK_RENDER_SECTIONS_H
#define ODDRANK_RENDER_SECTIONS_H

#include "graphs/render/page.h"
#include "graphs/render/words.h"

/* These texts belong to the page, and are whole on an endless one. */
const char *section_ranks(page *out, const rankset *ranks);
const char *section_function(page *out, const struct profile_frame *frame);
const char *section_routine(page *out, const struct profile_frame *frame);
const char *section_access(page *out, const profile *job, profile_path_id path); /* with callers */
const char *section_count(page *out, int64_t count, const char *thing);
const char *section_amount(page *out, enum record_unit unit, int64_t value);
const char *section_range(page *out, enum record_unit unit, int64_t least, int64_t most);

/* A table of about `usual` frames, the innermost first. */
void section_stack(page *out, int indent, const profile *job, profile_path_id path, size_t usual);

/* Says how many of `count` things were left out, if more than `limit` were to be shown. */
void section_rest(page *out, size_t count, size_t limit, const char *thing);

#endif
