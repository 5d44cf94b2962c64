/* The sections of the text report, each in a file text_*.c, and what they share. */
#ifndef ODDRANK_GRAPHS_REPORT_SECTIONS_H
#define ODDRANK_GRAPHS_REPORT_SECTIONS_H

#include "graphs/render/page.h"
#include "graphs/render/words.h"
#include "graphs/report/report.h"

void section_verdict(page *out, const profile *job, const struct verdict *verdict);

/* Each writes nothing if it has nothing to say. */
void section_records(page *out, const report *found);
void section_stacks(page *out, const report *found);
void section_threads(page *out, const report *found);
void section_classes(page *out, const report *found);
void section_outliers(page *out, const report *found);
void section_costs(page *out, const report *found);
void section_samples(page *out, const report *found);
void section_accounts(page *out, const report *found);
void section_footprint(page *out, const report *found);
void section_functions(page *out, const report *found);
void section_values(page *out, const report *found);
void section_waste(page *out, const report *found);
void section_sharing(page *out, const report *found);
void section_traffic(page *out, const report *found);

/* Whether to show where the time went: on request, or if there `is_enough` to tell and no failure
 * needs the screen. */
bool section_wants_speed(const page *out, const report *found, bool is_enough);

/* These texts belong to the page, and are whole on an endless one. */
const char *section_ranks(page *out, const rankset *ranks);
const char *section_function(page *out, const struct profile_frame *frame);
const char *section_amount(page *out, enum record_unit unit, int64_t value);
const char *section_range(page *out, enum record_unit unit, int64_t least, int64_t most);

/* A table of about `usual` frames, the innermost first. */
void section_stack(page *out, int indent, const profile *job, profile_path_id path, size_t usual);

/* Says how many of `count` things were left out, if more than `limit` were to be shown. */
void section_rest(page *out, size_t count, size_t limit, const char *thing);

#endif
