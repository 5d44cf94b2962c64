/* Brings the work of all processes to the first, which writes the profile. Both are collective. */
#ifndef ODDRANK_TOOLS_REDUCE_RESULT_H
#define ODDRANK_TOOLS_REDUCE_RESULT_H

#include "tools/common/merge_tool.h"

/* Replaces the feed, which has ended. The first process gets one with no rank, that tells what all
 * have learnt of the job as a whole. Fails as team_is_well() does. */
gboolean result_gather_facts(struct merge *merge, const char *name, GError **error);

/* The first process fetches one piece at a time, and copies it. `failures` are the notes on the
 * piece's unreadable ranks. */
gboolean result_write(struct merge_tool *tool, const struct merge_piece *own,
                      const GPtrArray *failures, GError **error);

#endif
