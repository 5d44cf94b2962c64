/* The paths that were heavy in each window, for JSON and the page. They name a stack by its place
 * in one list. */
#ifndef ODDRANK_TIMELINE_HEAVY_PATHS_H
#define ODDRANK_TIMELINE_HEAVY_PATHS_H

#include "graphs/analysis/timeline/course.h"

typedef struct heavy_paths heavy_paths;

heavy_paths *heavy_paths_new(const timeline *axis);
void heavy_paths_free(heavy_paths *heavy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heavy_paths, heavy_paths_free)

/* As many as one rank's window holds, and a few of its neighbour's. */
enum { HEAVY_PATHS_OF_ONE_RANK = RECORD_SAMPLED_SHARES + 2, HEAVY_PATHS_OF_ALL_RANKS = 40 };

/* Gives `object` the series "sampled", "waiting" and "growing", for the mean of `count` ranks.
 * An item is "STACK:AMOUNT,..." with up to `most` paths, the heaviest first, or else "null". An
 * amount is in thousandths of the window, or in bytes of growth. */
void heavy_paths_put(heavy_paths *heavy, json_t *object, const size_t *ranks, size_t count,
                     size_t most);

/* The place of a path's stack in the list, which gains it if need be. */
guint heavy_paths_number(heavy_paths *heavy, profile_path_id path);

/* The list so far. */
json_t *heavy_paths_stacks(const heavy_paths *heavy);

#endif
