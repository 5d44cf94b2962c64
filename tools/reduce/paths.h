/* Lets the processes agree on the numbers of names, frames and call paths. A profile numbers them
 * as its ranks first refer to them, so each process needs those of all processes before it. */
#ifndef ODDRANK_TOOLS_REDUCE_PATHS_H
#define ODDRANK_TOOLS_REDUCE_PATHS_H

#include "tools/reduce/blocks.h"

/* Collective. Returns a writer that is ready for the piece of this process, whose blocks are in
 * `parts`. Fails as team_is_well() does. */
merged_writer *paths_agree(const GArray *parts, const char *name, GError **error);

#endif
