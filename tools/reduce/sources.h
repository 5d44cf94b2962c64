/* Divides the sources of oddrank-reduce among its processes, which may see different folders. */
#ifndef ODDRANK_TOOLS_REDUCE_SOURCES_H
#define ODDRANK_TOOLS_REDUCE_SOURCES_H

#include "graphs/io/feed.h"

/* Both are collective over MPI_COMM_WORLD. */

/* Whether no process has an error. Of those that have one, only the first keeps it. */
gboolean reduce_all_are_well(GError **error);

/* Leaves this process's share in `ranks`. It fails everywhere or nowhere, as above. */
gboolean reduce_choose_share(feed *ranks, char **sources, GError **error);

#endif
