/* Finds changes that single out some ranks at each site, but none when the sites are taken
 * together.
 */
#ifndef ODDRANK_CHANGES_PATTERNS_H
#define ODDRANK_CHANGES_PATTERNS_H

#include "graphs/analysis/changes/changes.h"

/* Takes the changes of all `rank_count` ranks. Maps a struct paired_site to the enum change_scope
 * that its odd changes really have. `is_steered` is chance_steers() of the good run. */
GHashTable *patterns_find(const struct paired_sites *paired, const GPtrArray *all,
                          size_t rank_count, bool is_steered);

#endif
