/* Divides the sources of oddrank-reduce among its processes, which may see different folders. */
#ifndef ODDRANK_TOOLS_REDUCE_SOURCES_H
#define ODDRANK_TOOLS_REDUCE_SOURCES_H

#include "graphs/io/feed.h"

/* Collective. Leaves this process's share in `ranks`, and fails as team_is_well() does. */
gboolean reduce_choose_share(feed *ranks, char **sources, GError **error);

#endif
