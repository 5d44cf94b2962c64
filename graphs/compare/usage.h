/* How footprints and function profiles changed between two runs of the exact engine. None of it is
 * a finding. */
#ifndef ODDRANK_GRAPHS_COMPARE_USAGE_H
#define ODDRANK_GRAPHS_COMPARE_USAGE_H

#include <jansson.h>

#include "graphs/compare/comparison.h"
#include "graphs/render/page.h"

typedef struct usage_changes usage_changes;

/* Adds to the notes of `compared` what could not be compared. */
usage_changes *usage_compare(comparison *compared);
void usage_free(usage_changes *changes);

/* For g_free(): what changed most, or that nothing did. */
char *usage_summary(const usage_changes *changes);

void usage_write(page *out, const usage_changes *changes);

/* New references; NULL for what was not compared. */
json_t *usage_footprint_json(const usage_changes *changes);
json_t *usage_functions_json(const usage_changes *changes);

#endif
